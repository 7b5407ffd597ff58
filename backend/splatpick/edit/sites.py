"""Sorting the splats round an object by what they are to it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Bools, Floats, Ints
from ..core.cameras import Camera
from ..core.objects import NONE
from ..core.scene import Scene
from ..core.splats import Splats
from ..render.cpu.shares import pixel_shares
from .atlas import Atlas
from .drawing import alpha_at, cropped, plain, spread
from .support import find_support

PHOTOS = 36  # that a surface is painted from
FEWEST_SPLATS = 20


@dataclass(frozen=True)
class Site:
    """Where an object stands. The arrays hold rows of the build."""

    atlas: Atlas
    views: list[int]
    cameras: list[Camera]
    support: int  # the object that most of the surface belongs to
    body: Ints  # the object, with the bits of it that others held
    buried: Ints  # such bits within the surface
    skin: Ints  # the surface
    slab: Ints  # the surface and what lies under it, since a gloss is drawn by splats deep down
    over: Ints  # what stays on it
    earlier: Ints  # what else has left it


def survey(scene: Scene, rows: Ints, gone: Bools) -> Site | None:
    """None if the object rests on no surface that the photos show."""
    if len(rows) < FEWEST_SPLATS:
        return None
    splats, ids = plain(scene.splats), scene.object_ids
    body = splats[rows]
    core = body.means[body.opacities >= np.median(body.opacities)]
    low, high = np.quantile(core, [0.02, 0.98], axis=0)
    centre, size = (low + high) / 2, float(np.linalg.norm(high - low))
    views = _best_views(scene, core, centre)
    if not views or not size:
        return None
    cameras = [scene.views[view].camera for view in views]
    distances = np.linalg.norm(splats.means - centre, axis=1)
    near = ~gone & (distances < size)
    shown = _shown(splats, np.flatnonzero(near), cameras[:10])
    up = scene.upright[2, :3] / np.linalg.norm(scene.upright[2, :3])
    closeness = 1 / (1 + (KDTree(core).query(splats.means[near], eps=0.5)[0] / (0.15 * size)) ** 2)
    surface = find_support(core, splats.means[near], shown * closeness, up, size)
    if surface is None:
        return None
    pixel = np.median([np.linalg.norm(camera.position - centre) / camera.fx for camera in cameras])
    atlas = Atlas.around(surface, core, float(pixel))
    heights, thickness = surface.local(splats.means)[:, 2], 3 * surface.roughness + atlas.step
    above = heights > -thickness

    # The surface's own splats go by their objects, since a knife may be no thicker than a table is rough.
    owners = _owners(scene, ids[near], shown, heights[near], thickness)
    own = ~gone & np.isin(ids, [*owners, NONE])
    remains = _remains(splats, ids, own, near & above, body, cameras)
    remains |= _stranded(
        splats.means, ids, own, near & (heights > 2 * thickness + 0.03 * size), near & above, body, size
    )
    skin = own & (distances < 2 * atlas.radius) & (np.abs(heights) < 3 * thickness)
    whole = remains & (heights > thickness)
    whole[rows] = True
    slab = ~gone & (heights > -0.6 * size) & (skin | ((heights < 0) & np.isin(ids, owners)))
    outside = surface.bend.any() & (heights < 0)  # the other side of a bowl shows too
    parts = (
        whole,
        remains & ~whole,
        skin & ~whole & ~outside,
        slab,
        ~gone & ~remains & ~skin & (heights > np.where(own, 0, -thickness)),
        gone & ~whole & above,
    )
    return Site(atlas, views, cameras, owners[0], *map(np.flatnonzero, parts))


def _best_views(scene: Scene, points: Floats, centre: Floats) -> list[int]:
    """Views that hold the points, from as many sides as there are."""
    points = points[:: max(1, len(points) // 200)]
    cameras = [view.camera for view in scene.views]
    views = [i for i, camera in enumerate(cameras) if camera.contains(camera.project(points)[0]).mean() > 0.3]
    if not views:
        return []
    rays = np.array([cameras[view].position - centre for view in views])
    return [views[i] for i in spread(rays / np.linalg.norm(rays, axis=1, keepdims=True), PHOTOS)]


def _shown(splats: Splats, rows: Ints, cameras: list[Camera]) -> Floats:
    """How many pixels each of these splats draws."""
    views = [view for camera in cameras if (view := cropped(camera, splats.means[rows], 128))]
    return sum((pixel_shares(splats, view).sum(0)[rows] for view in views), np.zeros(len(rows)))


def _owners(scene: Scene, ids: Ints, shown: Floats, heights: Floats, thickness: float) -> list[int]:
    """The objects that the surface is made of, the largest first."""
    parts = np.abs(heights) < thickness, heights > -0.4 * thickness, 1
    lying, level, total = (np.bincount(ids - NONE, shown * part, len(scene.tree) + 1) for part in parts)
    things, largest = scene.bags.traits.things, int(lying.argmax()) + NONE
    # An inlay is part of its table, however small.
    wholes = [] if largest == NONE else [node for node in scene.tree.lineages[largest] if things[node]]
    joining = np.append(True, ~things | scene.tree.members(wholes)[:-1])
    owning = (lying > 0.15 * lying.sum()) | (joining & (lying > 0.5 * total))
    owning &= level > 0.1 * total  # the step below is another surface
    return [int(i) + NONE for i in np.argsort(-lying) if owning[i]] or [largest]


def _remains(splats: Splats, ids: Ints, own: Bools, near: Bools, body: Splats, cameras: list[Camera]) -> Bools:
    """Splats within the body's outline from every side: bits of it that went to the surface or to a neighbour."""
    points = splats.means[near]
    views = [view for camera in cameras[:12] if (view := cropped(camera, body.means, 128))]
    inside = np.zeros(len(splats), bool)
    if len(views) > 2:
        inside[near] = np.mean([alpha_at(body, view, points) > 0.2 for view in views], 0) > 0.8
    shares = np.bincount(ids - NONE, inside) / np.bincount(ids - NONE).clip(1)
    return inside & (own | (shares[ids - NONE] < 0.03))  # but not the fruit in a bowl


def _stranded(means: Floats, ids: Ints, own: Bools, aloft: Bools, above: Bools, body: Splats, size: float) -> Bools:
    """Scraps that cling to the body and would be left in mid-air, such as a handle that became an object of its own."""
    close = aloft.copy()
    close[aloft] = np.isfinite(KDTree(body.means).query(means[aloft], distance_upper_bound=0.12 * size)[0])
    counts = np.bincount(ids - NONE)
    clinging, hanging, resting = (
        np.bincount(ids - NONE, part) / counts.clip(1) for part in (close, aloft, above & ~aloft)
    )
    scraps = (counts < 0.15 * len(body)) & (clinging > 0.5) & (resting < 0.2 * hanging)
    # Nor may it take the side of a neighbour, whose own splats would then be the nearer.
    loose = close & (own | (hanging < 0.03)[ids - NONE])
    others = aloft & ~loose & ~scraps[ids - NONE]
    loose[loose] = KDTree(means[others]).query(means[loose])[0] > 0.12 * size
    return loose | (aloft & scraps[ids - NONE])
