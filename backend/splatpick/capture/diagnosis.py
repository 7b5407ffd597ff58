"""Telling a solve that is not worth training on, and the likely reason."""

from itertools import islice
from pathlib import Path

import numpy as np
import pycolmap

from splatpick.core.capture import Capture

FEWEST_PHOTOS = 3
_FEWEST_SHARE = 1 / 3  # of the photos
_PLENTY = 20  # photos, from which someone else's solve is taken as meant, whatever its share
_PANS = "the camera only turns on the spot: walk around the subject"
_LEAST_PARALLAX = 2.0  # degrees; less is what noise gives a camera that stays in one place
_FLAT = {pycolmap.TwoViewGeometryConfiguration.PANORAMIC, pycolmap.TwoViewGeometryConfiguration.PLANAR_OR_PANORAMIC}


def fault(reconstruction: pycolmap.Reconstruction, database: Path, total: int) -> str | None:
    """The cause and the way out, as the end of a sentence. None if the solve is sound."""
    placed = reconstruction.num_reg_images()
    enough = placed >= max(FEWEST_PHOTOS, total * _FEWEST_SHARE)
    still, flat = _pair_shares(database)
    if still > 0.8:  # a pause in a video gives some still pairs too
        return "the background stays still, as with a turntable: move the camera, or make the background transparent"
    if enough and _parallax(reconstruction) >= _LEAST_PARALLAX:
        return None
    if enough or flat > 0.7:
        return _PANS
    return f"only {placed} fit together: move in smaller steps, and keep the photos sharp and full of detail"


def imported_fault(capture: Capture, listed: int, total: int) -> str | None:
    """The same for a solve made elsewhere, which lists so many of the capture's photos."""
    if listed < min(_PLENTY, total * _FEWEST_SHARE):
        return f"its solve holds only {listed}: solve it again, or build from the photos' own folder"
    positions = np.array([view.camera.position for view in capture.views])
    baseline = np.linalg.norm(np.ptp(positions, axis=0))
    if len(capture.points):
        near = np.quantile(np.linalg.norm(capture.points - positions[0], axis=1), 0.25)
        return _PANS if baseline < near * np.radians(_LEAST_PARALLAX) else None
    return _PANS if baseline <= 1e-5 * np.abs(positions).max() else None


def _pair_shares(database: Path) -> tuple[float, float]:
    """Among matched pairs, the share where much stays in the same pixels, and the share with no sign of depth."""
    still, flat = [], []
    with pycolmap.Database.open(database) as opened:
        pairs, counts = opened.read_two_view_geometry_num_inliers()
        matched = [pair for pair, count in zip(pairs, counts) if count]
        for pair in matched[:: 1 + len(matched) // 200]:
            a, b = pycolmap.pair_id_to_image_pair(pair)
            geometry = opened.read_two_view_geometry(a, b)
            in_a, in_b = geometry.inlier_matches.T
            shifts = opened.read_keypoints(a)[in_a, :2] - opened.read_keypoints(b)[in_b, :2]
            still.append(np.mean(np.linalg.norm(shifts, axis=1) < 1) > 0.5)
            flat.append(geometry.config in _FLAT)
    return sum(still) / max(1, len(still)), sum(flat) / max(1, len(flat))


def _parallax(reconstruction: pycolmap.Reconstruction) -> float:
    """The widest angle between the rays to a point, in degrees, that a quarter of the points reach."""
    centres = {key: reconstruction.images[key].projection_center() for key in reconstruction.reg_image_ids()}
    angles = [0.0]
    for point in islice(reconstruction.points3D.values(), 0, None, 1 + reconstruction.num_points3D() // 1000):
        rays = np.array([centres[element.image_id] for element in point.track.elements]) - point.xyz
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        angles.append(np.degrees(np.arccos((rays @ rays.T).min().clip(-1, 1))))
    return float(np.quantile(angles, 0.75))
