"""The photo loss, 0.8 L1 + 0.2 D-SSIM, at one pixel. The numbers may be floats, or the CPU's lanes of them."""

from typing import Any

import numpy as np

from ..jit import inlined
from . import ONE, TWO, ZERO

SSIM_SHARE = np.float32(0.2)
C1, C2 = np.float32(0.01**2), np.float32(0.03**2)
REACH = 5  # px to each side of the window's centre
_BELL = np.exp(-(np.arange(-REACH, REACH + 1) ** 2) / (2 * 1.5**2))
WINDOW = (_BELL / _BELL.sum()).astype(np.float32)


@inlined
def window_slopes(mean_x: Any, mean_y: Any, squares: Any, products: Any) -> tuple[Any, Any, Any]:
    """How a window's SSIM changes with its means of x, of x² + y², and of xy."""
    alike, apart = mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    light, structure = TWO * alike + C1, TWO * (products - alike) + C2
    per_light, per_structure = ONE / (apart + C1), ONE / (squares - apart + C2)
    scale = per_light * per_structure
    ssim = light * structure * scale
    by_mean = TWO * (mean_y * (structure - light) * scale + mean_x * ssim * (per_structure - per_light))
    return by_mean, ZERO - ssim * per_structure, TWO * light * scale


@inlined
def pixel_slope(x: Any, y: Any, sign: Any, by_mean: Any, by_squares: Any, by_products: Any) -> Any:
    """The loss's gradient for x, from the sign of x - y and the slopes of the windows that hold the pixel."""
    return (ONE - SSIM_SHARE) * sign - SSIM_SHARE * (by_mean + TWO * x * by_squares + y * by_products)
