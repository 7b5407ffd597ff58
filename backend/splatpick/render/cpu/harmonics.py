"""Each splat's colour from one camera position, and its gradient."""

import numpy as np
from numba import prange

from ...core.arrays import Bools, Floats
from ..jit import threaded
from ..maths import harmonics as maths

CHUNK = 1024  # splats that share one scratch array


@threaded
def shade(eye: tuple, means: Floats, sh: Floats, visible: Bools, colours: Floats) -> None:
    for chunk in prange((len(means) + CHUNK - 1) // CHUNK):
        basis = np.empty(16, np.float32)
        for i in range(chunk * CHUNK, min(len(means), (chunk + 1) * CHUNK)):
            maths.shade(i, basis, eye, means, sh, visible, colours)


@threaded
def shade_backward(eye: tuple, means: Floats, colours: Floats, d_colours: Floats, d_sh: Floats) -> None:
    for chunk in prange((len(means) + CHUNK - 1) // CHUNK):
        basis = np.zeros(16, np.float32)
        for i in range(chunk * CHUNK, min(len(means), (chunk + 1) * CHUNK)):
            maths.shade_backward(i, basis, eye, means, colours, d_colours, d_sh)
