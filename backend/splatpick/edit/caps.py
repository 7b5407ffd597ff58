"""Closing an object's base, which no photo saw."""

import numpy as np
from scipy.ndimage import binary_erosion
from scipy.spatial import ConvexHull, KDTree

from ..core.cameras import Camera
from ..core.splats import Splats
from .atlas import OVERHEAD, Atlas
from .drawing import alpha_at, cropped


def cap(atlas: Atlas, body: Splats, cameras: list[Camera]) -> Splats:
    """A skin stretched across the body's underside, wherever the body hides it from the cameras."""
    solid = body[body.opacities >= np.quantile(body.opacities, 0.3)]
    local = atlas.surface.local(solid.means)
    local[:, 2] = local[:, 2].clip(min=0)
    chosen = binary_erosion(atlas.covered(body, OVERHEAD, 256) > 0.8)
    facets = ConvexHull(local, qhull_options="QJ").equations
    facets = facets[facets[:, 2] < -1e-3]
    places = atlas.local[chosen.ravel()]
    places[:, 2] = ((places[:, :2] @ facets[:, :2].T + facets[:, 3]) / -facets[:, 2]).max(1, initial=0) + atlas.step
    points = atlas.surface.world(places)
    views = [view for camera in cameras if (view := cropped(camera, solid.means, 128))]
    hidden = np.mean([alpha_at(body, view, points) > 0.85 for view in views], 0) > 0.9 if views else places[:, 2] < 0
    tree = KDTree(solid.means)
    kept = hidden & (places[:, 2] < np.median(local[:, 2]))
    chosen[chosen] = kept
    sh = np.zeros((kept.sum(), *body.sh.shape[1:]), np.float32)
    sh[:, 0] = solid.sh[tree.query(points[kept], min(24, len(solid)))[1], 0].mean(1)
    return atlas.discs(chosen, places[kept, 2], np.full(len(sh), 0.95), sh)
