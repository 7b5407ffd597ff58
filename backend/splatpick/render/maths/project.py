"""Projection of a 3D Gaussian onto a picture, and its gradient, at the precision of the camera's numbers."""

import math

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.cameras import Camera
from ..constants import BLUR, GUARD, MIN_ALPHA, NEAR
from ..jit import inlined
from . import ONE, TWO

type Vector = tuple[float, float, float]


def pack_camera(camera: Camera) -> tuple[float, ...]:
    return tuple(map(float, (*camera.pose, camera.fx, camera.fy, camera.cx, camera.cy, camera.width, camera.height)))


@inlined
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _mix(s: float, a: Vector, t: float, b: Vector) -> Vector:
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@inlined
def _times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _row(array: Floats, i: int, k: int = 0) -> Vector:
    return array[i, k], array[i, k + 1], array[i, k + 2]


@inlined
def _rotate(w: float, axis: Vector, v: Vector) -> Vector:
    """Rotate by the quaternion (w, axis), of any length."""
    turn = _cross(axis, v)
    return _mix(ONE, v, TWO / (w * w + _dot(axis, axis)), _mix(w, turn, ONE, _cross(axis, turn)))


@inlined
def _locate(camera: tuple, mean: Vector) -> tuple[float, float, float]:
    """A point's slopes x/z and y/z in the camera, and its depth."""
    depth = _dot(camera[8:11], mean) + camera[11]
    return (_dot(camera[0:3], mean) + camera[3]) / depth, (_dot(camera[4:7], mean) + camera[7]) / depth, depth


@inlined
def _jacobian(camera: tuple, x: float, y: float, depth: float) -> tuple[Vector, Vector, float, float]:
    """How a pixel's x and y change with a world position, and the clamped slopes at which that holds."""
    fx, fy, cx, cy, width, height = camera[12:]
    x = min(max(x, (np.float32(-GUARD) * width - cx) / fx), (np.float32(1 + GUARD) * width - cx) / fx)
    y = min(max(y, (np.float32(-GUARD) * height - cy) / fy), (np.float32(1 + GUARD) * height - cy) / fy)
    across = _mix(fx / depth, camera[0:3], -x * fx / depth, camera[8:11])
    return across, _mix(fy / depth, camera[4:7], -y * fy / depth, camera[8:11]), x, y


@inlined
def project(
    i: int,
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
    """Fill row i of the last four arrays, which come zeroed, if the splat reaches the picture."""
    fx, fy, cx, cy, width, height = camera[12:]
    x, y, depth = _locate(camera, _row(means, i))
    if not (depth >= np.float32(NEAR) and opacities[i] >= np.float32(MIN_ALPHA)):
        return
    across, down, _, _ = _jacobian(camera, x, y, depth)
    w, axis, scale = quats[i, 0], _row(quats, i, 1), _row(scales, i)
    u, v = _times(_rotate(-w, axis, across), scale), _times(_rotate(-w, axis, down), scale)
    a, b, c = _dot(u, u) + np.float32(BLUR), _dot(u, v), _dot(v, v) + np.float32(BLUR)
    reach = TWO * math.log(opacities[i] * np.float32(1 / MIN_ALPHA))  # in variances, where alpha falls to MIN_ALPHA
    px, py, rx, ry = fx * x + cx, fy * y + cy, math.sqrt(reach * a), math.sqrt(reach * c)
    if px + rx > 0 and px - rx < width and py + ry > 0 and py - ry < height and rx + ry < 1e9:
        normal, blur = _cross(u, v), np.float32(BLUR)
        inverse = ONE / (_dot(normal, normal) + blur * (a + c - blur))  # a·c - b² would cancel for a needle
        means2d[i, 0], means2d[i, 1], depths[i] = px, py, depth
        conics[i, 0], conics[i, 1], conics[i, 2] = c * inverse, -b * inverse, a * inverse
        radii[i, 0], radii[i, 1] = int(rx) + 1, int(ry) + 1


@inlined
def project_backward(
    i: int,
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
    """Fill row i of the last three arrays, which come zeroed."""
    da, db, dc = _row(d_conics, i)
    if conics[i, 0] == 0 or (da == 0 and db == 0 and dc == 0 and d_means2d[i, 0] == 0 and d_means2d[i, 1] == 0):
        return
    x, y, depth = _locate(camera, _row(means, i))
    across, down, held_x, held_y = _jacobian(camera, x, y, depth)
    w, axis, scale = quats[i, 0], _row(quats, i, 1), _row(scales, i)
    own_across, own_down = _rotate(-w, axis, across), _rotate(-w, axis, down)  # in the splat's axes
    u, v = _times(own_across, scale), _times(own_down, scale)

    # The conic is the inverse of the covariance (u·u, u·v, v·v).
    a, b, c = _row(conics, i)
    d_uu = -(da * a * a + db * a * b + dc * b * b)
    d_uv = -(TWO * da * a * b + db * (a * c + b * b) + TWO * dc * b * c)
    d_vv = -(da * b * b + db * b * c + dc * c * c)
    d_u, d_v = _mix(TWO * d_uu, u, d_uv, v), _mix(d_uv, u, TWO * d_vv, v)
    d_scales[i, 0], d_scales[i, 1], d_scales[i, 2] = _mix(ONE, _times(d_u, own_across), ONE, _times(d_v, own_down))

    # A quaternion's gradient is the torque on the splat, in its own axes, carried to the tangent at (w, axis).
    d_u, d_v = _times(d_u, scale), _times(d_v, scale)
    torque, gain = _mix(ONE, _cross(d_u, own_across), ONE, _cross(d_v, own_down)), TWO / (w * w + _dot(axis, axis))
    d_quats[i, 0] = -gain * _dot(axis, torque)
    d_quats[i, 1], d_quats[i, 2], d_quats[i, 3] = _mix(gain * w, torque, gain, _cross(axis, torque))

    d_across, d_down = _rotate(w, axis, d_u), _rotate(w, axis, d_v)
    d_x = camera[12] * (d_means2d[i, 0] - np.float32(held_x == x) * _dot(d_across, camera[8:11]) / depth)
    d_y = camera[13] * (d_means2d[i, 1] - np.float32(held_y == y) * _dot(d_down, camera[8:11]) / depth)
    d_depth = -(_dot(d_across, across) + _dot(d_down, down) + d_x * x + d_y * y) / depth
    sideways = _mix(d_x / depth, camera[0:3], d_y / depth, camera[4:7])
    d_means[i, 0], d_means[i, 1], d_means[i, 2] = _mix(ONE, sideways, d_depth, camera[8:11])
