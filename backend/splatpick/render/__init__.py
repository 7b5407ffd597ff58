"""One differentiable splat renderer, with gsplat on CUDA and Numba on the CPU behind it."""
