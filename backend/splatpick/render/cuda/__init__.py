"""CUDA kernels in Python. numba-cuda compiles them with what pip installs, so a driver is all that a user needs."""

import numpy as np

# numba-cuda 0.30 looks up this alias, which numpy 2.5 removed.
vars(np).setdefault("row_stack", np.vstack)
