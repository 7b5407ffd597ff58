"""Adam's step for one number."""

import math

import numpy as np

from ...core.arrays import Floats
from ..jit import inlined

KEEP_MEAN, KEEP_SQUARE, EPSILON = 0.9, 0.995, 1e-9


@inlined
def descend(i: int, rate: float, value: Floats, gradient: Floats, means: Floats, squares: Floats) -> None:
    tiny = np.float32(1e-30)  # moments that decay below this would turn slow denormals
    mean = means[i] + np.float32(1 - KEEP_MEAN) * (gradient[i] - means[i]) + tiny
    square = squares[i] + np.float32(1 - KEEP_SQUARE) * (gradient[i] * gradient[i] - squares[i]) + tiny
    means[i], squares[i] = mean, square
    value[i] -= rate * mean / (math.sqrt(square) + np.float32(EPSILON))
