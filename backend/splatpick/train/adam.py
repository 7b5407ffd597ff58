"""Adam for the rows of a parameter that one view sees: in torch for any device, and fused for the CPU."""

import numpy as np
from numba import prange
from torch import Tensor

from ..core.arrays import Bools, Floats
from ..render.cpu.jit import threaded

KEEP_MEAN, KEEP_SQUARE, EPSILON = 0.9, 0.995, 1e-9
RUN = 256  # rows that one thread takes at a time


def adam_step(value: Tensor, gradient: Tensor, moments: Tensor, rates: Tensor, seen: Tensor) -> None:
    """Step `value`, (N, D), and its `moments`, (2, N, D), in place in the rows `seen`, with `rates`, (D,)."""
    if value.is_cpu:
        flat = (tensor.numpy().ravel() for tensor in (value, gradient, moments[0], moments[1], rates.repeat(RUN)))
        _step_runs(seen.numpy(), *flat)
    else:
        torch_step(value, gradient, moments, rates, seen)


def torch_step(value: Tensor, gradient: Tensor, moments: Tensor, rates: Tensor, seen: Tensor) -> None:
    on = seen[:, None].float()
    moments[0].lerp_(gradient, on * (1 - KEEP_MEAN))
    moments[1].lerp_(gradient * gradient, on * (1 - KEEP_SQUARE))
    value -= on * rates * moments[0] / (moments[1].sqrt() + EPSILON)


@threaded
def _step_runs(seen: Bools, value: Floats, gradient: Floats, means: Floats, squares: Floats, rates: Floats) -> None:
    """Splats are stored near their neighbours, so the rows seen come in runs, each of which is one vectorised loop."""
    size, tiny = len(rates) // RUN, np.float32(1e-30)  # moments that decay below this would turn slow denormals
    for part in prange((len(seen) + RUN - 1) // RUN):
        row, last = int(part * RUN), min(len(seen), int((part + 1) * RUN))
        while row < last:
            end = row
            while end < last and seen[end]:
                end += 1
            for k in range((end - row) * size):
                i = np.uint64(row * size + k)
                mean = means[i] + np.float32(1 - KEEP_MEAN) * (gradient[i] - means[i]) + tiny
                square = squares[i] + np.float32(1 - KEEP_SQUARE) * (gradient[i] * gradient[i] - squares[i]) + tiny
                means[i], squares[i] = mean, square
                value[i] -= rates[np.uint64(k)] * mean / (np.sqrt(square) + np.float32(EPSILON))
            row = end + 1
