"""A splat's colour from one camera position, and its gradient. `basis` is room for 16 floats."""

import math

from numpy import float32 as F

from ...core.arrays import Bools, Floats
from ...core.splats import SH_DC
from ..jit import inlined
from . import HALF, ONE, ZERO


@inlined
def _basis(means: Floats, i: int, eye: tuple[float, float, float], count: int, out: Floats) -> None:
    """The first `count` real spherical harmonics in the direction of splat i."""
    x, y, z = means[i, 0] - eye[0], means[i, 1] - eye[1], means[i, 2] - eye[2]
    unit = ONE / math.sqrt(x * x + y * y + z * z)
    x, y, z = x * unit, y * unit, z * unit
    xx, yy, zz = x * x, y * y, z * z
    out[0], out[1], out[2], out[3] = F(SH_DC), F(-0.48860251) * y, F(0.48860251) * z, F(-0.48860251) * x
    if count > 4:
        out[4], out[5], out[7] = F(1.09254843) * x * y, F(-1.09254843) * y * z, F(-1.09254843) * x * z
        out[6], out[8] = F(0.31539157) * (F(3) * zz - ONE), F(0.54627422) * (xx - yy)
    if count > 9:
        out[9], out[15] = F(-0.59004359) * y * (F(3) * xx - yy), F(-0.59004359) * x * (xx - F(3) * yy)
        out[10], out[14] = F(2.89061144) * x * y * z, F(1.44530572) * z * (xx - yy)
        out[11], out[13] = F(-0.45704580) * y * (F(5) * zz - ONE), F(-0.45704580) * x * (F(5) * zz - ONE)
        out[12] = F(0.37317633) * z * (F(5) * zz - F(3))


@inlined
def shade(i: int, basis: Floats, eye: tuple, means: Floats, sh: Floats, visible: Bools, colours: Floats) -> None:
    red = green = blue = ZERO
    if visible[i]:
        _basis(means, i, eye, sh.shape[1], basis)
        red = green = blue = HALF
        for k in range(sh.shape[1]):
            red += basis[k] * sh[i, k, 0]
            green += basis[k] * sh[i, k, 1]
            blue += basis[k] * sh[i, k, 2]
    colours[i, 0], colours[i, 1], colours[i, 2] = max(red, ZERO), max(green, ZERO), max(blue, ZERO)


@inlined
def shade_backward(
    i: int, basis: Floats, eye: tuple, means: Floats, colours: Floats, d_colours: Floats, d_sh: Floats
) -> None:
    """`basis` must hold finite numbers."""
    red, green = d_colours[i, 0] * F(colours[i, 0] > 0), d_colours[i, 1] * F(colours[i, 1] > 0)
    blue = d_colours[i, 2] * F(colours[i, 2] > 0)
    if red != 0 or green != 0 or blue != 0:
        _basis(means, i, eye, d_sh.shape[1], basis)
    for k in range(d_sh.shape[1]):
        d_sh[i, k, 0], d_sh[i, k, 1], d_sh[i, k, 2] = basis[k] * red, basis[k] * green, basis[k] * blue
