"""The photo loss's gradient, fused: a block of threads blurs one square of one plane through shared memory."""

import numpy as np
from numba import cuda

from ...core.arrays import Floats
from ..jit import inlined
from ..maths import ZERO
from ..maths.ssim import REACH, WINDOW, pixel_slope, window_slopes

SIDE = 16
SPAN = SIDE + 2 * REACH  # the square with its margin
TAPS = 2 * REACH + 1


@inlined
def _place(cell: int, side: int) -> tuple[int, int, int, int]:
    """The row and column of a cell in the square, or in the square with its margin, and its pixel's y and x."""
    row, column, margin = cell // side, cell % side, (side - SIDE) // 2
    return row, column, cuda.blockIdx.y * SIDE + row - margin, cuda.blockIdx.x * SIDE + column - margin


@inlined
def _blur(squares: Floats, across: Floats, count: int, out: Floats) -> None:
    """Each of `count` planes' window at this thread's pixel."""
    cuda.syncthreads()
    for cell in range(cuda.threadIdx.x, SPAN * SIDE, SIDE * SIDE):
        row, column = cell // SIDE, cell % SIDE
        for k in range(count):
            total = ZERO
            for tap in range(TAPS):
                total += WINDOW[tap] * squares[k, row, column + tap]
            across[k, row, column] = total
    cuda.syncthreads()
    row, column = cuda.threadIdx.x // SIDE, cuda.threadIdx.x % SIDE
    for k in range(count):
        out[k] = ZERO
        for tap in range(TAPS):
            out[k] += WINDOW[tap] * across[k, row + tap, column]


def measure_windows(picture: Floats, photo: Floats, slopes: Floats) -> None:
    """Fill `slopes`, (3, 3, H, W)."""
    squares = cuda.shared.array((4, SPAN, SPAN), np.float32)
    across = cuda.shared.array((4, SPAN, SIDE), np.float32)
    means, plane, (_, height, width) = cuda.local.array(4, np.float32), cuda.blockIdx.z, picture.shape
    for cell in range(cuda.threadIdx.x, SPAN * SPAN, SIDE * SIDE):
        row, column, y, x = _place(cell, SPAN)
        a = b = ZERO
        if 0 <= y < height and 0 <= x < width:
            a, b = picture[plane, y, x], photo[plane, y, x]
        squares[0, row, column], squares[1, row, column] = a, b
        squares[2, row, column], squares[3, row, column] = a * a + b * b, a * b
    _blur(squares, across, 4, means)
    _, _, y, x = _place(cuda.threadIdx.x, SIDE)
    if y < height and x < width:
        found = window_slopes(means[0], means[1], means[2], means[3])
        slopes[0, plane, y, x], slopes[1, plane, y, x], slopes[2, plane, y, x] = found


def spread_slopes(picture: Floats, photo: Floats, slopes: Floats, out: Floats) -> None:
    squares = cuda.shared.array((3, SPAN, SPAN), np.float32)
    across = cuda.shared.array((3, SPAN, SIDE), np.float32)
    sums, plane, (_, height, width) = cuda.local.array(3, np.float32), cuda.blockIdx.z, picture.shape
    for cell in range(cuda.threadIdx.x, SPAN * SPAN, SIDE * SIDE):
        row, column, y, x = _place(cell, SPAN)
        for k in range(3):
            squares[k, row, column] = slopes[k, plane, y, x] if 0 <= y < height and 0 <= x < width else ZERO
    _blur(squares, across, 3, sums)
    _, _, y, x = _place(cuda.threadIdx.x, SIDE)
    if y < height and x < width:
        a, b = picture[plane, y, x], photo[plane, y, x]
        out[plane, y, x] = pixel_slope(a, b, np.float32(a > b) - np.float32(a < b), sums[0], sums[1], sums[2])
