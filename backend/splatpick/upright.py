"""Standing a scene on the ground, since a solve's axes and scale are arbitrary."""

import numpy as np

from .core.arrays import Floats
from .core.cameras import Camera
from .core.splats import Splats

VIEWING_DISTANCE = 2.0  # what the typical distance from a camera to its subject becomes
TURNING = 0.15  # mean square of the cameras' rightward axes, across their main direction, from which they alone decide
POINTS, TRIES = 3000, 1500  # of the search for a floor
THICKNESS = 0.01  # of a floor, in viewing distances
FLOOR_SHARE = 0.1  # of the points, at least
STEEPEST, ROLL = np.radians(50), np.radians(3)  # how far a floor may contradict the cameras' up, and their being level


def upright(cameras: list[Camera], splats: Splats, depth: float) -> Floats:
    """The similarity (4, 4) to Z up, with the subject over the origin and the ground at Z = 0."""
    rights, downs, forwards = np.array([camera.rotation for camera in cameras]).transpose(1, 0, 2)
    # People hold a camera level, so up is square to its rightward axes. Where those agree, the photos' own up decides.
    mean_up = -downs.mean(0)
    up = np.linalg.solve(rights.T @ rights / len(cameras) + 0.01 * np.eye(3), mean_up + 1e-6 * -downs[0])
    up /= np.linalg.norm(up)
    positions, solid = np.array([camera.position for camera in cameras]), splats.means[splats.opacities > 0.3]
    subject = np.mean(positions + depth * forwards, 0)
    near = solid[np.linalg.norm(np.cross(solid - subject, up), axis=1) < 2 * depth]
    up = _levelled(up, rights, (near - positions.mean(0)) / depth)
    across = np.cross(up, rights[0] + 1e-3 * forwards[0])
    rotation = np.stack([np.cross(across, up), across, up * np.linalg.norm(across)]) / np.linalg.norm(across)

    subject, heights = rotation @ subject, near @ up
    subject[2] = np.quantile(heights, 0.05) if len(heights) else subject[2]
    matrix = np.eye(4)
    matrix[:3] = VIEWING_DISTANCE / depth * np.column_stack([rotation, -subject])
    return matrix


def _levelled(up: Floats, rights: Floats, points: Floats) -> Floats:
    """The normal of the largest floor or table top that the cameras allow, or else `up`. They are around the origin.

    Cameras that all face one way cannot tell their own pitch. Those that circle a slope can, and it stays a slope.
    """
    if len(points) < 100 or np.linalg.eigvalsh(rights.T @ rights / len(rights))[1] > TURNING:
        return up
    rng = np.random.default_rng(0)
    points = points[rng.integers(len(points), size=POINTS)]
    first, second, third = points[rng.integers(POINTS, size=(3, TRIES))]
    normals = np.cross(second - first, third - first)
    normals *= (np.sign(normals @ up) / (np.linalg.norm(normals, axis=1) + 1e-12))[:, None]
    heights = np.einsum("ij,ij->i", normals, first)
    rolls = np.sqrt(np.mean((np.vstack([up, normals]) @ rights.T) ** 2, axis=1))
    allowed = (normals @ up > np.cos(STEEPEST)) & (heights < 0) & (rolls[1:] < np.hypot(rolls[0], ROLL))
    on = np.abs(normals[allowed] @ points.T - heights[allowed, None]) < THICKNESS
    if on.mean(1).max(initial=0) < FLOOR_SHARE:
        return up
    floor = points[on[on.sum(1).argmax()]]
    normal = np.linalg.eigh(np.cov(floor.T)).eigenvectors[:, 0]
    return normal * np.sign(normal @ up)
