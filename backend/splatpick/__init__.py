"""Splatpick's engine: photos in, named Gaussian-splat objects out."""

import os

# Idle threads must sleep. If they spin, torch's and Numba's pools fight each other and Blender for the cores, and
# training takes five times as long. OpenMP reads this once, when it is loaded.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
