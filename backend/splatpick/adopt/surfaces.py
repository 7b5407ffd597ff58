"""What the splats' own shape says about a scene: where it is flat, and which way is up."""

import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Bools, Floats, Ints
from ..core.splats import Splats

POINTS, NEIGHBOURS = 12_000, 24
FLAT = 0.12  # a patch's variance across it, as a share of the least along it
FLAT_WORTH = 0.2  # of a floor or a wall, beside a thing
PARALLEL = 0.97  # cosine
GROUND = 0.03  # share of the points that must lie level for a scene to have a ground
USUAL_UP = np.array([0.0, -1.0, 0.0])  # of a PLY


def sample(splats: Splats, count: int) -> Ints:
    """Rows drawn by opacity. Training put splats where the photos had detail, so these follow what was of interest."""
    keys = np.random.default_rng(0).exponential(size=len(splats)) / np.maximum(splats.opacities, 1e-9)
    return np.sort(np.argsort(keys)[:count])


class Surfaces:
    """A sample of the splats, each with the plane through its neighbours."""

    def __init__(self, splats: Splats) -> None:
        rows = sample(splats, min(POINTS, (len(splats) + 1) // 2))
        self.points = splats.means[rows].astype(float)
        self.sizes = np.log(np.sort(splats.scales[rows], 1)[:, 1:] + 1e-20).mean(1)
        self.neighbours = KDTree(self.points).query(self.points, range(1, min(NEIGHBOURS, len(rows)) + 1))[1]
        self.offsets = self.points[self.neighbours] - self.points[self.neighbours].mean(1, keepdims=True)
        variances, axes = np.linalg.eigh(self.offsets.mT @ self.offsets)
        self.normals: Floats = axes[:, :, 0]
        self.flat: Bools = variances[:, 0] < FLAT * variances[:, 1]

    def worths(self) -> Floats:
        """From 0 to 1, how much each point deserves a look. Splats are finest where the photographer came closest."""
        sizes = self.sizes[self.neighbours].mean(1)
        fineness = np.exp(2 * np.minimum(0, np.quantile(sizes, 0.15) - sizes))
        return fineness * np.where(self.flat[self.neighbours].mean(1) > 0.3, FLAT_WORTH, 1)

    def ground(self) -> Floats | None:
        """The commonest plane's upward normal, as files agree on no axis. None for a thing that stands on nothing."""
        normals = self.normals[self.flat]
        if len(normals) < NEIGHBOURS:
            return None
        tried = normals[:: 1 + len(normals) // 400]
        axis = tried[(np.abs(tried @ normals.T) > PARALLEL).sum(1).argmax()]
        for _ in range(3):
            alike = normals[np.abs(normals @ axis) > PARALLEL]
            axis = np.linalg.eigh(alike.T @ alike)[1][:, 2]
        level = self.flat & (np.abs(self.normals @ axis) > PARALLEL)
        if self._standing_on(level, axis) + 3 * self._finer_on_top(level, axis) < 0:
            axis = -axis
        return axis if level.mean() > GROUND or axis @ USUAL_UP > 0.7 else None

    def _standing_on(self, level: Bools, axis: Floats) -> float:
        """From -1 to 1: whether things rise from amid the level surfaces. Legs and edges hang from their borders."""
        others = self.points[np.abs(self.normals @ axis) < 0.8]
        if not len(others) or level.sum() < NEIGHBOURS:
            return 0
        offsets = others[:, None] - self.points[level][KDTree(self.points[level]).query(others, NEIGHBOURS)[1]]
        heights = offsets @ axis
        amid = 1 - np.linalg.norm(_unit(offsets - heights[..., None] * axis).mean(1), axis=1)
        votes = amid * (_unit(offsets) @ axis).mean(1)
        return votes.sum() / (np.abs(votes).sum() + 1e-9)

    def _finer_on_top(self, level: Bools, axis: Floats) -> float:
        """A correlation. On the side that the photos saw, small splats lie over large ones."""
        heights, sizes = _unit(self.offsets[level] @ axis), self.sizes[self.neighbours[level]]
        return float(-_unit(heights.ravel()) @ _unit((sizes - sizes.mean(1, keepdims=True)).ravel()))


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30)
