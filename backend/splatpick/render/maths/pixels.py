"""A splat's share in a pixel. The numbers may be floats, or the CPU's lanes of them."""

from typing import Any

import numpy as np

from ..constants import MIN_ALPHA
from ..jit import inlined
from . import ONE

LOG_MIN_ALPHA = np.float32(np.log2(MIN_ALPHA))
HALF_LOG2_E = np.float32(np.log2(np.e) / 2)
GEOMETRY = 8  # columns of a gradient before the channels': x, y, |x|, |y|, the conic's a, b and c, log opacity


@inlined
def falloff(a: Any, b: Any, c: Any, level: Any, dx: Any, dy: Any) -> tuple[Any, Any, Any]:
    """log2 of alpha at an offset from the centre, where it is `level`, and the conic times that offset."""
    u, v = a * dx + b * dy, b * dx + c * dy
    return level - HALF_LOG2_E * (dx * u + dy * v), u, v


@inlined
def log_alpha_slope(alpha: Any, own: Any, behind: Any) -> Any:
    """The loss's gradient for log alpha: the splat's own share of the loss grows, and that of those behind shrinks."""
    return own - behind * (alpha / (ONE - alpha))
