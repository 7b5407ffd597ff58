"""Finding the surface that an object rests on or hangs against."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats

TRIALS = 600
SECTORS = 12
LEVEL = 0.98  # the cosine with up from which a surface is level, as most that things rest on are


@dataclass(frozen=True)
class Surface:
    """A plane, or a gentle bowl or dome over one."""

    origin: Floats  # (3,) beneath the object's middle
    axes: Floats  # (3, 3) whose rows are two directions along it, and its normal, which faces the object
    bend: Floats  # (6,) its height over the plane, as a quadratic
    roughness: float  # how far its splats lie from it

    def local(self, points: Floats) -> Floats:
        """(N, 3) places along the surface, and heights over it."""
        local = (points - self.origin) @ self.axes.T
        local[:, 2] -= _terms(local) @ self.bend
        return local

    def world(self, local: Floats) -> Floats:
        return self.origin + local @ self.axes + (_terms(local) @ self.bend)[:, None] * self.axes[2]

    def frames(self, local: Floats) -> Floats:
        """(N, 3, 3) rotations whose last column is the normal at each place."""
        _, bx, by, bxx, bxy, byy = self.bend
        x, y, one = local[:, 0], local[:, 1], np.ones(len(local))
        first = np.column_stack([one, 0 * one, bx + 2 * bxx * x + bxy * y])
        normal = np.cross(first, np.column_stack([0 * one, one, by + 2 * byy * y + bxy * x]))
        frames = np.stack([first, np.cross(normal, first), normal], 2)
        return self.axes.T @ (frames / np.linalg.norm(frames, axis=1, keepdims=True))


def find_support(body: Floats, points: Floats, weights: Floats, up: Floats, size: float) -> Surface | None:
    """The surface among the weighted points round a body that touches it, and has all of it on one side."""
    if np.count_nonzero(weights) < 20:
        return None
    random = np.random.default_rng(0)
    points = points[random.choice(len(points), 3000, p=weights / weights.sum())].astype(float)
    body = body[random.choice(len(body), 500)].astype(float)
    centre, band = np.median(body, 0), 0.015 * size
    a, b, c = points[random.integers(len(points), size=(3, TRIALS))]
    normals = np.cross(b - a, c - a)
    normals[::3] = up
    normals *= np.sign(((centre - a) * normals).sum(1, keepdims=True))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    levels = (a * normals).sum(1)
    gaps = np.quantile(body @ normals.T - levels, 0.03, axis=0)
    scores = (np.abs(points @ normals.T - levels) < band).mean(0) * np.where(normals @ up > LEVEL, 2.5, 1)
    scores *= (-0.08 * size < gaps) & (gaps < 0.2 * size) & normals.any(1)
    scores /= 1 + (gaps / (0.08 * size)) ** 2
    if not scores.any():
        return None
    normal, level = normals[scores.argmax()], levels[scores.argmax()]
    for width in np.geomspace(1, 0.4, 8) * band:
        near = _closeness(points @ normal - level, width)
        middle = np.average(points, 0, near)
        fitted = np.linalg.eigh(np.cov(points.T, aweights=near, ddof=0))[1][:, 0]
        normal = fitted * np.sign(fitted @ normal)
        level = middle @ normal
    flat = centre - (centre @ normal - level) * normal
    first = np.linalg.svd((body - flat) - np.outer((body - flat) @ normal, normal), full_matrices=False)[2][0]
    first = np.cross(normal, first if abs(first @ normal) < 0.5 else np.eye(3)[np.abs(normal).argmin()])
    first /= np.linalg.norm(first)
    plane = Surface(flat, np.stack([first, np.cross(normal, first), normal]), np.zeros(6), band)
    curved = _curved(plane, points, band)
    fits = [_closeness(each.local(points)[:, 2], band).sum() for each in (plane, curved)]
    hollow = curved.bend[3] + curved.bend[5] > 0  # a dome is more often a step, such as a plinth on a rock
    surface = curved if fits[1] > (1.2 if hollow else 1.8) * fits[0] else plane
    local = surface.local(points)
    on = local[np.abs(local[:, 2]) < 3 * band]
    sectors = np.histogram(np.arctan2(on[:, 1], on[:, 0]), SECTORS, (-np.pi, np.pi))[0]
    if len(on) < 0.15 * len(points) or (sectors > 0.01 * len(on)).sum() < SECTORS / 2:
        return None
    return replace(surface, roughness=1.5 * float(np.median(np.abs(on[:, 2]))))


def _curved(plane: Surface, points: Floats, band: float) -> Surface:
    local, bend = plane.local(points), plane.bend
    terms = _terms(local)
    for width in np.geomspace(4, 1, 20) * band:
        near = np.sqrt(_closeness(local[:, 2] - terms @ bend, width))
        bend = np.linalg.lstsq(terms * near[:, None], local[:, 2] * near)[0]
    return replace(plane, bend=bend)


def _closeness(distances: Floats, band: float) -> Floats:
    return 1 / (1 + (distances / band) ** 2) ** 2


def _terms(local: Floats) -> Floats:
    x, y = local[:, 0], local[:, 1]
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
