"""Projection of all the splats, and its gradient. Each takes the arrays of its namesake in `maths`."""

from numba import prange

from ...core.arrays import Floats, Ints
from ..jit import threaded
from ..maths import project as maths


@threaded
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
    for i in prange(len(means)):
        maths.project(i, camera, means, quats, scales, opacities, means2d, conics, depths, radii)


@threaded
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
    for i in prange(len(means)):
        maths.project_backward(i, camera, means, quats, scales, conics, d_means2d, d_conics, d_means, d_quats, d_scales)
