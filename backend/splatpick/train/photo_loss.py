"""The gradient of 0.8 L1 + 0.2 D-SSIM, summed over the pixels: in torch for any device, and fused for the CPU."""

import numpy as np
import torch
from numba import prange
from torch import Tensor
from torch.nn.functional import conv2d

from ..core.arrays import Floats
from ..render.cpu.jit import inlined, threaded
from ..render.cpu.lanes import WIDTH, Lanes, fill, load, store, where_less

SSIM_SHARE = 0.2
C1, C2 = 0.01**2, 0.03**2
REACH = 5  # px to each side of the window's centre
_BELL = np.exp(-(np.arange(-REACH, REACH + 1) ** 2) / (2 * 1.5**2))
WINDOW = (_BELL / _BELL.sum()).astype(np.float32)
BAND = 16  # rows that share one scratch array


def photo_gradient(picture: Tensor, photo: Tensor, out: Tensor) -> None:
    """Write the gradient for `picture` into `out`. All are (3, H, W), and `out` is contiguous."""
    if picture.is_cpu and picture.shape[2] >= WIDTH:
        x, y = picture.detach().contiguous().numpy(), photo.contiguous().numpy()
        slopes = np.empty((3, *x.shape), np.float32)
        _window_slopes(x, y, slopes)
        _spread_slopes(x, y, slopes, out.numpy())
    else:
        out.copy_(autograd_gradient(picture, photo))


def autograd_gradient(picture: Tensor, photo: Tensor) -> Tensor:
    x, y = picture.detach().requires_grad_(), photo
    window = torch.as_tensor(WINDOW, device=x.device).expand(12, 1, 1, -1)
    rows = conv2d(torch.cat([x, y, x * x + y * y, x * y]), window, padding=(0, REACH), groups=12)
    mean_x, mean_y, squares, products = conv2d(rows, window.mT, padding=(REACH, 0), groups=12).split(3)
    alike, apart = mean_x * mean_y, mean_x**2 + mean_y**2
    ssim = (2 * alike + C1) * (2 * (products - alike) + C2) / ((apart + C1) * (squares - apart + C2))
    return torch.autograd.grad(((1 - SSIM_SHARE) * (x - y).abs() - SSIM_SHARE * ssim).sum(), x)[0]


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
                alike, apart = mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
                light, structure = 2 * alike + C1, 2 * (_blur_across(rows, left + 3 * stride) - alike) + C2
                per_light, per_structure = 1 / (apart + C1), 1 / (_blur_across(rows, left + 2 * stride) - apart + C2)
                scale = per_light * per_structure
                ssim = light * structure * scale
                at = line * width + left
                store(
                    slopes, at, 2 * (mean_y * (structure - light) * scale + mean_x * ssim * (per_structure - per_light))
                )
                store(slopes, at + x.size, 0 - ssim * per_structure)
                store(slopes, at + 2 * x.size, 2 * light * scale)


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
                ssim = _blur_across(rows, left) + 2 * a * _blur_across(rows, left + stride)
                ssim += b * _blur_across(rows, left + 2 * stride)
                sign = where_less(a, b, -1, where_less(b, a, 1, 0))
                store(out, at, (1 - SSIM_SHARE) * sign - SSIM_SHARE * ssim)
