"""Adam, fused. Splats are stored near their neighbours, so the rows seen come in runs, each one vectorised loop."""

import numpy as np
from numba import prange

from ...core.arrays import Bools, Floats
from ..jit import threaded
from ..maths.adam import descend

RUN = 256  # rows that one thread takes at a time


@threaded
def step_runs(seen: Bools, value: Floats, gradient: Floats, means: Floats, squares: Floats, rates: Floats) -> None:
    """All are flat, and `rates` is repeated for a whole run."""
    size = len(rates) // RUN
    for part in prange((len(seen) + RUN - 1) // RUN):
        row, last = int(part * RUN), min(len(seen), int((part + 1) * RUN))
        while row < last:
            end = row
            while end < last and seen[end]:
                end += 1
            for k in range((end - row) * size):
                descend(np.uint64(row * size + k), rates[np.uint64(k)], value, gradient, means, squares)
            row = end + 1
