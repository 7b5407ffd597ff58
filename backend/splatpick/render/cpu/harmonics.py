"""Each splat's colour from one camera position, and its gradient."""

import math

import numpy as np
from numba import prange

from ...core.arrays import Bools, Floats
from ...core.splats import SH_DC
from .jit import inlined, threaded

CHUNK = 1024  # splats that share one scratch array


@inlined
def _basis(means: Floats, i: int, eye: tuple[float, float, float], count: int, out: Floats) -> None:
    """The first `count` real spherical harmonics in the direction of splat i."""
    x, y, z = means[i, 0] - eye[0], means[i, 1] - eye[1], means[i, 2] - eye[2]
    unit = 1 / math.sqrt(x * x + y * y + z * z)
    x, y, z = x * unit, y * unit, z * unit
    xx, yy, zz = x * x, y * y, z * z
    out[0], out[1], out[2], out[3] = SH_DC, -0.48860251 * y, 0.48860251 * z, -0.48860251 * x
    if count > 4:
        out[4], out[5], out[7] = 1.09254843 * x * y, -1.09254843 * y * z, -1.09254843 * x * z
        out[6], out[8] = 0.31539157 * (3 * zz - 1), 0.54627422 * (xx - yy)
    if count > 9:
        out[9], out[15] = -0.59004359 * y * (3 * xx - yy), -0.59004359 * x * (xx - 3 * yy)
        out[10], out[14] = 2.89061144 * x * y * z, 1.44530572 * z * (xx - yy)
        out[11], out[13] = -0.45704580 * y * (5 * zz - 1), -0.45704580 * x * (5 * zz - 1)
        out[12] = 0.37317633 * z * (5 * zz - 3)


@threaded
def shade(eye: tuple[float, float, float], means: Floats, sh: Floats, visible: Bools, colours: Floats) -> None:
    """Fill `colours`, which comes zeroed, for the visible splats."""
    for chunk in prange((len(means) + CHUNK - 1) // CHUNK):
        basis = np.empty(16, np.float32)
        for i in range(chunk * CHUNK, min(len(means), (chunk + 1) * CHUNK)):
            if visible[i]:
                _basis(means, i, eye, sh.shape[1], basis)
                red = green = blue = np.float32(0.5)
                for k in range(sh.shape[1]):
                    red, green, blue = (
                        red + basis[k] * sh[i, k, 0],
                        green + basis[k] * sh[i, k, 1],
                        blue + basis[k] * sh[i, k, 2],
                    )
                colours[i, 0], colours[i, 1], colours[i, 2] = np.fmax(red, 0), np.fmax(green, 0), np.fmax(blue, 0)


@threaded
def shade_backward(
    eye: tuple[float, float, float], means: Floats, colours: Floats, d_colours: Floats, d_sh: Floats
) -> None:
    for chunk in prange((len(means) + CHUNK - 1) // CHUNK):
        basis = np.zeros(16, np.float32)
        for i in range(chunk * CHUNK, min(len(means), (chunk + 1) * CHUNK)):
            red, green = d_colours[i, 0] * (colours[i, 0] > 0), d_colours[i, 1] * (colours[i, 1] > 0)
            blue = d_colours[i, 2] * (colours[i, 2] > 0)
            if red != 0 or green != 0 or blue != 0:
                _basis(means, i, eye, d_sh.shape[1], basis)
            for k in range(d_sh.shape[1]):
                d_sh[i, k, 0], d_sh[i, k, 1], d_sh[i, k, 2] = basis[k] * red, basis[k] * green, basis[k] * blue
