"""The arithmetic for one splat or one pixel, which Numba compiles into both the CPU's kernels and CUDA's.

A plain Python number would widen a float32 to float64, which most graphics cards run 64 times slower.
"""

import numpy as np

ZERO, HALF, ONE, TWO = map(np.float32, (0, 0.5, 1, 2))
