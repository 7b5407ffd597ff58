"""Alpha blending of any number of channels, and its gradient.

One warp takes a 16×8 tile, four pixels to a thread. It reads its block's splats 32 at a time, and keeps those whose
ellipse meets the tile. The backward pass walks from the front too, as on the CPU. A splat's gradient is summed over the
tile through shared memory, a thread for each column, and leaves it as one atomic addition.
"""

import math
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from numba import cuda

from ...core.arrays import Floats, Ints
from ..constants import MAX_ALPHA, MIN_CLEAR
from ..jit import inlined
from ..maths import HALF, ONE, ZERO
from ..maths.pixels import GEOMETRY, LOG_MIN_ALPHA, falloff, log_alpha_slope
from .bins import BLOCK
from .launch import Kernel

WARP, PIXELS = 32, 4
WIDTH, HEIGHT = 16, 8
PADDED = WARP + 1  # rows of this length put a column in different banks
SHAPE = 6  # columns of the batch before the channels
MISSED = np.float32(1)  # in place of log2 opacity, which is never positive
CAP = cast(float, np.float32(MAX_ALPHA))


@inlined
def _pixel(p: int) -> tuple[int, int]:
    """This thread's pth pixel. The warp's pth pixels form an 8×4 patch, which a small splat often misses whole."""
    lane = cuda.threadIdx.x
    return cuda.blockIdx.x * WIDTH + (p & 1) * 8 + (lane & 7), cuda.blockIdx.y * HEIGHT + (p >> 1) * 4 + (lane >> 3)


@inlined
def _entries(starts: Ints, width: int) -> tuple[int, int]:
    block = cuda.blockIdx.y * HEIGHT // BLOCK * ((width + BLOCK - 1) // BLOCK) + cuda.blockIdx.x * WIDTH // BLOCK
    return starts[block], starts[block + 1]


@inlined
def _fetch(entry: int, end: int, splats: Ints, shapes: Floats, channels: Floats, count: int, batch: Floats) -> int:
    """Put an entry in this thread's row of the batch, with its centre measured from the tile's first pixel."""
    lane = cuda.threadIdx.x
    batch[lane, 5] = MISSED
    if entry >= end:
        return 0
    i = splats[entry]
    x = shapes[i, 0] - (np.float32(cuda.blockIdx.x * WIDTH) + HALF)
    y = shapes[i, 1] - (np.float32(cuda.blockIdx.y * HEIGHT) + HALF)
    a, b, c, level = shapes[i, 2], shapes[i, 3], shapes[i, 4], shapes[i, 5]
    # Within the tile, alpha peaks on the column or the row that is nearest to the centre.
    right, bottom = np.float32(WIDTH - 1) - x, np.float32(HEIGHT - 1) - y
    dx, dy = min(max(ZERO, -x), right), min(max(ZERO, -y), bottom)
    on_column = falloff(a, b, c, level, dx, min(max(-b * dx / c, -y), bottom))[0]
    on_row = falloff(a, b, c, level, min(max(-b * dy / a, -x), right), dy)[0]
    if max(on_column, on_row) >= LOG_MIN_ALPHA:
        batch[lane, 0], batch[lane, 1], batch[lane, 2], batch[lane, 3], batch[lane, 4] = x, y, a, b, c
        batch[lane, 5] = level
        for k in range(count):
            batch[lane, SHAPE + k] = channels[i, k]
    return i


@inlined
def _falloff_at(batch: Floats, row: int, p: int) -> tuple[float, float, float, float, float]:
    lane = cuda.threadIdx.x
    dx = np.float32(lane & 7) - batch[row, 0] + np.float32((p & 1) * 8)
    dy = np.float32(lane >> 3) - batch[row, 1] + np.float32((p >> 1) * 4)
    power, u, v = falloff(batch[row, 2], batch[row, 3], batch[row, 4], batch[row, 5], dx, dy)
    return power, dx, dy, u, v


@inlined
def _finished(clear: Floats) -> bool:
    """Whether the whole tile is opaque. Every thread must ask."""
    clearest = max(max(clear[0], clear[1]), max(clear[2], clear[3]))
    return cuda.syncthreads_and(np.int32(clearest < np.float32(MIN_CLEAR)))


class Kernels(NamedTuple):
    forward: Kernel
    backward: Kernel


@cache
def kernels(count: int) -> Kernels:
    """The kernels for this many channels, a constant so that their arrays stay in registers."""
    stride, columns, planes = SHAPE + count, GEOMETRY + count, count + 1
    assert columns <= WARP

    def forward(shapes: Floats, starts: Ints, splats: Ints, channels: Floats, picture: Floats) -> None:
        _, height, width = picture.shape
        batch = cuda.shared.array((WARP, stride), np.float32)
        clear, sums = cuda.local.array(PIXELS, np.float32), cuda.local.array((PIXELS, count), np.float32)
        for p in range(PIXELS):
            x, y = _pixel(p)
            clear[p] = np.float32(x < width and y < height)
            for k in range(count):
                sums[p, k] = ZERO
        first, end = _entries(starts, width)
        while first < end and not _finished(clear):
            _fetch(first + cuda.threadIdx.x, end, splats, shapes, channels, count, batch)
            first += WARP
            cuda.syncthreads()
            for row in range(WARP):
                if batch[row, 5] == MISSED:
                    continue
                for p in range(PIXELS):
                    power = _falloff_at(batch, row, p)[0]
                    if power >= LOG_MIN_ALPHA and clear[p] >= np.float32(MIN_CLEAR):
                        weight = min(math.exp2(power), CAP) * clear[p]
                        clear[p] -= weight
                        for k in range(count):
                            sums[p, k] += weight * batch[row, SHAPE + k]
        for p in range(PIXELS):
            x, y = _pixel(p)
            if x < width and y < height:
                picture[count, y, x] = ONE - clear[p]
                for k in range(count):
                    picture[k, y, x] = sums[p, k]

    def backward(
        shapes: Floats,
        starts: Ints,
        splats: Ints,
        channels: Floats,
        picture: Floats,
        d_picture: Floats,
        d_splats: Floats,
    ) -> None:
        """Add to `d_splats`, (N, GEOMETRY + count)."""
        _, height, width = picture.shape
        lane = cuda.threadIdx.x
        batch = cuda.shared.array((WARP, stride), np.float32)
        owners = cuda.shared.array(WARP, np.int32)
        table = cuda.shared.array((columns, PADDED), np.float32)
        clear, behind = cuda.local.array(PIXELS, np.float32), cuda.local.array(PIXELS, np.float32)
        slopes, d = cuda.local.array((PIXELS, planes), np.float32), cuda.local.array(columns, np.float32)
        for p in range(PIXELS):
            x, y = _pixel(p)
            clear[p], behind[p] = np.float32(x < width and y < height), ZERO
            x, y = min(x, width - 1), min(y, height - 1)
            for k in range(planes):
                slopes[p, k] = d_picture[k, y, x]
                behind[p] += slopes[p, k] * picture[k, y, x]
        first, end = _entries(starts, width)
        while first < end and not _finished(clear):
            owners[lane] = _fetch(first + lane, end, splats, shapes, channels, count, batch)
            first += WARP
            cuda.syncthreads()
            for row in range(WARP):
                if batch[row, 5] == MISSED:
                    continue
                for k in range(columns):
                    d[k] = ZERO
                touched = False
                for p in range(PIXELS):
                    power, dx, dy, u, v = _falloff_at(batch, row, p)
                    if power >= LOG_MIN_ALPHA and clear[p] >= np.float32(MIN_CLEAR):
                        touched, alpha = True, min(math.exp2(power), CAP)
                        weight, worth = alpha * clear[p], slopes[p, count]  # the loss per unit of this splat's weight
                        for k in range(count):
                            worth += slopes[p, k] * batch[row, SHAPE + k]
                            d[GEOMETRY + k] += slopes[p, k] * weight
                        clear[p] -= weight
                        behind[p] -= weight * worth
                        d_log = log_alpha_slope(alpha, weight * worth, behind[p]) if alpha < CAP else ZERO
                        d[0], d[1], d[7] = d[0] + d_log * u, d[1] + d_log * v, d[7] + d_log
                        d[2], d[3] = d[2] + abs(d_log * u), d[3] + abs(d_log * v)
                        d[4], d[5] = d[4] - HALF * d_log * dx * dx, d[5] - d_log * dx * dy
                        d[6] -= HALF * d_log * dy * dy
                if cuda.syncthreads_or(np.int32(touched)):
                    for k in range(columns):
                        table[k, lane] = d[k]
                    cuda.syncthreads()
                    if lane < columns:
                        total = ZERO
                        for other in range(WARP):
                            total += table[lane, other]
                        cuda.atomic.add(d_splats, (owners[row], lane), total)

    for kernel in forward, backward:  # compiled code is stored by name
        kernel.__qualname__ = f"{kernel.__name__}_{count}"
    return Kernels(forward, backward)
