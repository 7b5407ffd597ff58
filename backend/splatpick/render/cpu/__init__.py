"""Numba kernels. They take and return numpy arrays; `renderer` joins them to torch's autograd."""
