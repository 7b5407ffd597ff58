"""Kernels with a thread for each splat, or for each of its numbers."""

import numpy as np
from numba import cuda

from ...core.arrays import Bools, Floats, Ints
from ..maths import ZERO, adam, harmonics
from ..maths import project as projection


def project(
    camera: tuple,
    means: Floats,
    quats: Floats,
    scales: Floats,
    opacities: Floats,
    means2d: Floats,
    conics: Floats,
    depths: Floats,
    radii: Ints,
) -> None:
    i = cuda.grid(1)
    if i < len(means):
        projection.project(i, camera, means, quats, scales, opacities, means2d, conics, depths, radii)


def project_backward(
    camera: tuple,
    means: Floats,
    quats: Floats,
    scales: Floats,
    conics: Floats,
    d_means2d: Floats,
    d_conics: Floats,
    d_means: Floats,
    d_quats: Floats,
    d_scales: Floats,
) -> None:
    i = cuda.grid(1)
    if i < len(means):
        projection.project_backward(
            i, camera, means, quats, scales, conics, d_means2d, d_conics, d_means, d_quats, d_scales
        )


def shade(eye: tuple, means: Floats, sh: Floats, visible: Bools, colours: Floats) -> None:
    basis = cuda.local.array(16, np.float32)
    i = cuda.grid(1)
    if i < len(means):
        harmonics.shade(i, basis, eye, means, sh, visible, colours)


def shade_backward(eye: tuple, means: Floats, colours: Floats, d_colours: Floats, d_sh: Floats) -> None:
    basis = cuda.local.array(16, np.float32)
    for k in range(16):
        basis[k] = ZERO
    i = cuda.grid(1)
    if i < len(means):
        harmonics.shade_backward(i, basis, eye, means, colours, d_colours, d_sh)


def adam_step(
    scale: tuple, value: Floats, gradient: Floats, means: Floats, squares: Floats, rates: Floats, seen: Bools
) -> None:
    i = cuda.grid(1)
    if i < len(value):
        row = np.uint64(i) // np.uint64(len(rates))
        if seen[row]:
            adam.descend(
                i, scale[0] * rates[np.uint64(i) - row * np.uint64(len(rates))], value, gradient, means, squares
            )
