"""The photo loss's gradient, fused. A picture is at least one vector wide."""

import numpy as np
from numba import prange

from ...core.arrays import Floats
from ..jit import inlined, threaded
from ..maths.ssim import REACH, WINDOW, pixel_slope, window_slopes
from .lanes import WIDTH, Lanes, fill, load, store, where_less

BAND = 16  # rows that share one scratch array


def photo_gradient(x: Floats, y: Floats, out: Floats) -> None:
    slopes = np.empty((3, *x.shape), np.float32)
    _window_slopes(x, y, slopes)
    _spread_slopes(x, y, slopes, out)


@inlined
def _blur_across(row: Floats, start: int) -> Lanes:
    result = fill(0)
    for tap in range(2 * REACH + 1):
        result += WINDOW[tap] * load(row, start + tap)
    return result


@threaded
def _window_slopes(x: Floats, y: Floats, slopes: Floats) -> None:
    """How each window's SSIM changes with its means of x, of x² + y², and of xy."""
    _, height, width = x.shape
    stride = width + 2 * REACH
    for band in prange((3 * height + BAND - 1) // BAND):
        rows = np.zeros(4 * stride, np.float32)
        for line in range(band * BAND, min(3 * height, (band + 1) * BAND)):
            first, end = max(0, REACH - line % height), min(2 * REACH + 1, REACH + height - line % height)
            for step in range(0, width, WIDTH):
                left = min(step, width - WIDTH)  # the last vector overlaps the one before
                sum_x = sum_y = squares = products = fill(0)
                for tap in range(first, end):
                    at = (line + tap - REACH) * width + left
                    a, b, weight = load(x, at), load(y, at), WINDOW[np.uint64(tap)]
                    sum_x, sum_y = sum_x + weight * a, sum_y + weight * b
                    squares, products = squares + weight * (a * a + b * b), products + weight * a * b
                store(rows, REACH + left, sum_x)
                store(rows, REACH + left + stride, sum_y)
                store(rows, REACH + left + 2 * stride, squares)
                store(rows, REACH + left + 3 * stride, products)
            for step in range(0, width, WIDTH):
                left = min(step, width - WIDTH)
                mean_x, mean_y = _blur_across(rows, left), _blur_across(rows, left + stride)
                squares, products = _blur_across(rows, left + 2 * stride), _blur_across(rows, left + 3 * stride)
                by_mean, by_squares, by_products = window_slopes(mean_x, mean_y, squares, products)
                at = line * width + left
                store(slopes, at, by_mean)
                store(slopes, at + x.size, by_squares)
                store(slopes, at + 2 * x.size, by_products)


@threaded
def _spread_slopes(x: Floats, y: Floats, slopes: Floats, out: Floats) -> None:
    """Hand each window's slopes back to its pixels, and add the L1 term."""
    _, height, width = x.shape
    stride = width + 2 * REACH
    for band in prange((3 * height + BAND - 1) // BAND):
        rows = np.zeros(3 * stride, np.float32)
        for line in range(band * BAND, min(3 * height, (band + 1) * BAND)):
            first, end = max(0, REACH - line % height), min(2 * REACH + 1, REACH + height - line % height)
            for step in range(0, width, WIDTH):
                left = min(step, width - WIDTH)
                means = squares = products = fill(0)
                for tap in range(first, end):
                    at, weight = (line + tap - REACH) * width + left, WINDOW[np.uint64(tap)]
                    means += weight * load(slopes, at)
                    squares += weight * load(slopes, at + x.size)
                    products += weight * load(slopes, at + 2 * x.size)
                store(rows, REACH + left, means)
                store(rows, REACH + left + stride, squares)
                store(rows, REACH + left + 2 * stride, products)
            for step in range(0, width, WIDTH):
                left = min(step, width - WIDTH)
                at = line * width + left
                a, b = load(x, at), load(y, at)
                by_squares, by_products = _blur_across(rows, left + stride), _blur_across(rows, left + 2 * stride)
                sign = where_less(a, b, -1, where_less(b, a, 1, 0))
                store(out, at, pixel_slope(a, b, sign, _blur_across(rows, left), by_squares, by_products))
