"""Smooth surfaces as grids of points, (rows, columns, 3), whose rows are closed rings. Lengths are in metres."""

from collections.abc import Sequence

import numpy as np

AROUND = np.linspace(0, 2 * np.pi, 80, endpoint=False)


def smooth(corners: Sequence[Sequence[float]], rounds: int = 4) -> np.ndarray:
    """A curve that keeps its ends and cuts its corners (Chaikin's method)."""
    points = np.array(corners, float)
    for _ in range(rounds):
        cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.concatenate([points[:1], cuts.reshape(-1, points.shape[1]), points[-1:]])
    return points


def lathe(profile: Sequence[Sequence[float]]) -> np.ndarray:
    """Turn a profile of (radius, height) about the z axis."""
    radius, height = smooth(profile).T[..., None]
    return np.stack([radius * np.cos(AROUND), radius * np.sin(AROUND), height + 0 * AROUND], axis=2)


def tube(path: Sequence[Sequence[float]], ridges: float = 0) -> np.ndarray:
    """Sweep a ring along a path of (x, z, radius). `ridges`, from 0 to 1, makes the ring a pentagon."""
    x, z, radius = smooth(path).T
    centres = np.column_stack([x, 0 * x, z])
    normals = np.cross(np.gradient(centres, axis=0), (0, 1, 0))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    pentagon = np.cos(np.pi / 5) / np.cos(AROUND % (2 * np.pi / 5) - np.pi / 5)
    ring = (1 - ridges + ridges * pentagon)[:, None]
    spokes = normals[:, None] * np.cos(AROUND)[:, None] + np.outer(np.sin(AROUND), (0, 1, 0))
    return centres[:, None] + radius[:, None, None] * ring * spokes
