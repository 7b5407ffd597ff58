"""Moving splats as a whole: positions, shapes and harmonics together, under any invertible matrix."""

import numpy as np

from .arrays import Floats
from .splats import SH_DC, Splats
from .stacking import in_parts

BLOCK = 336  # rows in one product: with more, BLAS starts threads of its own, which fight ours
SWEEPS = 4  # of Jacobi rotations, which is enough for float32
THINNEST = 1e-6  # of a splat's longest axis, below which a square would vanish


def transformed(splats: Splats, matrix: Floats) -> Splats:
    copy = Splats(*(np.array(values, np.float32, order="C") for values in vars(splats).values()))
    transform(copy, matrix)
    return copy


def transform(splats: Splats, matrix: Floats) -> None:
    """Apply an affine matrix (4, 4) in place. It may mirror, stretch and shear."""
    linear, shift = matrix[:3, :3].astype(np.float32), matrix[:3, 3].astype(np.float32)
    left, sizes, right = np.linalg.svd(matrix[:3, :3])
    similar, turn = sizes[0] - sizes[2] < 1e-6 * sizes[0], left @ right
    turning = not np.allclose(turn, np.eye(3), atol=1e-7)
    # An ellipsoid mirrored through its centre is the same, so a mirror is a turn like any other.
    w, x, y, z = quaternions((turn * np.linalg.det(turn))[None])[0]
    product = np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]], np.float32)
    mix = _harmonics_matrix(matrix[:3, :3], splats.sh.shape[1]).astype(np.float32)

    def move(part: Splats) -> None:
        part.means[:] = part.means @ linear.T + shift
        if similar:
            part.quats[:] = part.quats @ product
            part.scales[:] *= np.float32(sizes[0])
        else:
            part.quats[:], part.scales[:] = _stretched(part.quats, part.scales, linear)
        if turning or not similar:
            for start in range(0, len(part), BLOCK):
                bands = part.sh[start : start + BLOCK].transpose(1, 0, 2)
                bands[:] = (mix @ bands.reshape(len(mix), -1)).reshape(bands.shape)

    list(in_parts([splats], move))


def fit_affine(source: Floats, target: Floats) -> Floats:
    """The matrix (4, 4) that takes most of the source points to their targets, though some were moved on their own."""
    centre = source.mean(0, dtype=float)
    rows = np.column_stack([source - centre, np.ones(len(source))])
    kept = np.ones(len(source), bool)
    for _ in range(8):
        solution = np.linalg.lstsq(rows[kept], target[kept], rcond=1e-6)[0]
        errors = np.linalg.norm(rows @ solution - target, axis=1)
        kept = errors <= 2 * np.median(errors)
    return np.vstack([np.column_stack([solution[:3].T, solution[3] - centre @ solution[:3]]), [0, 0, 0, 1]])


def harmonics(directions: Floats, count: int) -> Floats:
    """The first `count` real spherical harmonics (..., count) of directions (..., 3) from an eye to a splat."""
    x, y, z = np.moveaxis(directions / np.linalg.norm(directions, axis=-1, keepdims=True), -1, 0)
    xx, yy, zz = x * x, y * y, z * z
    terms = [np.full_like(x, SH_DC), -0.48860251 * y, 0.48860251 * z, -0.48860251 * x]
    terms += [1.09254843 * x * y, -1.09254843 * y * z, 0.31539157 * (3 * zz - 1), -1.09254843 * x * z]
    terms += [0.54627422 * (xx - yy), -0.59004359 * y * (3 * xx - yy), 2.89061144 * x * y * z]
    terms += [-0.45704580 * y * (5 * zz - 1), 0.37317633 * z * (5 * zz - 3), -0.45704580 * x * (5 * zz - 1)]
    terms += [1.44530572 * z * (xx - yy), -0.59004359 * x * (xx - 3 * yy)]
    return np.stack(terms[:count], -1)


def sphere(count: int) -> Floats:
    """Evenly spread directions (count, 3), from the top down."""
    z, angle = 1 - (2 * np.arange(count) + 1) / count, np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.column_stack([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z])


def quaternions(rotations: Floats) -> Floats:
    """(N, 4) wxyz of rotation matrices (N, 3, 3)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    a, b, c, d, e, f = zy - yz, xz - zx, yx - xy, xy + yx, xz + zx, yz + zy
    diagonal = np.array([1 + xx + yy + zz, 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz])
    # Each row is the quaternion times one of its parts, and the longest is the most exact.
    rows = np.array([[diagonal[0], a, b, c], [a, diagonal[1], d, e], [b, d, diagonal[2], f], [c, e, f, diagonal[3]]])
    longest = diagonal == diagonal.max(0)
    best = np.where(longest[0], rows[0], np.where(longest[1], rows[1], np.where(longest[2], rows[2], rows[3])))
    return (best / np.sqrt((best * best).sum(0))).T


def _harmonics_matrix(linear: Floats, count: int) -> Floats:
    """Exact for turns and mirrors. A stretch bends the directions, and then this is the nearest fit."""
    directions = sphere(256)
    return np.linalg.lstsq(harmonics(directions, count), harmonics(directions @ np.linalg.inv(linear).T, count))[0]


def _stretched(quats: Floats, scales: Floats, linear: Floats) -> tuple[Floats, Floats]:
    """Stretch each splat's axes, then turn them against each other until they are square again.

    This is a one-sided Jacobi SVD across the splats. LAPACK's, one matrix at a time, takes ten times as long.
    """
    w, x, y, z = np.ascontiguousarray(quats.T)
    half = (w * w + x * x + y * y + z * z) / 2
    axes = np.array(
        [
            [half - y * y - z * z, x * y + w * z, x * z - w * y],
            [x * y - w * z, half - x * x - z * z, y * z + w * x],
            [x * z + w * y, y * z - w * x, half - x * x - y * y],
        ]
    )  # (axis, xyz, N)
    sizes, gain = np.ascontiguousarray(scales.T), np.abs(linear).max()
    longest = sizes.max(0).clip(min=1e-30)
    axes = (linear / gain) @ (axes * ((sizes / longest).clip(min=THINNEST) / half)[:, None])
    for i, j in [(0, 1), (0, 2), (1, 2)] * SWEEPS:
        a, b = axes[i], axes[j]
        angle = np.arctan(2 * _dot(a, b) / (_dot(a, a) - _dot(b, b) + np.float32(1e-30))) / 2
        cos, sin = np.cos(angle), np.sin(angle)
        axes[i], axes[j] = cos * a + sin * b, cos * b - sin * a
    lengths = np.sqrt(np.array([_dot(axis, axis) for axis in axes]))
    axes /= lengths[:, None]
    axes[2] = np.cross(axes[0], axes[1], axis=0)
    return quaternions(axes.transpose(2, 1, 0)), (lengths * (longest * gain)).T


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("in,in->n", a, b)
