"""Standing a scene on the ground, since a solve's axes and scale are arbitrary."""

import numpy as np

from .core.arrays import Floats
from .core.cameras import Camera
from .core.splats import Splats

VIEWING_DISTANCE = 2.0  # what the typical distance from a camera to its subject becomes


def upright(cameras: list[Camera], splats: Splats, depth: float) -> Floats:
    """The similarity (4, 4) to Z up, with the subject over the origin and the ground at Z = 0."""
    rights, downs, forwards = np.array([camera.rotation for camera in cameras]).transpose(1, 0, 2)
    # People hold a camera level, so up is square to its rightward axes. Where those agree, the photos' own up decides.
    mean_up = -downs.mean(0)
    up = np.linalg.solve(rights.T @ rights / len(cameras) + 0.01 * np.eye(3), mean_up + 1e-6 * -downs[0])
    up /= np.linalg.norm(up)
    across = np.cross(up, rights[0] + 1e-3 * forwards[0])
    rotation = np.stack([np.cross(across, up), across, up * np.linalg.norm(across)]) / np.linalg.norm(across)

    subject = rotation @ np.mean(np.array([camera.position for camera in cameras]) + depth * forwards, 0)
    points = splats.means[splats.opacities > 0.3] @ rotation.T
    heights = points[np.linalg.norm(points[:, :2] - subject[:2], axis=1) < 2 * depth, 2]
    subject[2] = np.quantile(heights, 0.05) if len(heights) else subject[2]
    matrix = np.eye(4)
    matrix[:3] = VIEWING_DISTANCE / depth * np.column_stack([rotation, -subject])
    return matrix
