"""Filling each object's bag from the photos that show its sides best."""

from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..core.events import Reporter, tracked
from ..core.grouping import Grouping
from ..core.objects import NONE, Bags, ObjectTree, Traits
from ..core.scene import thumbnail_path
from ..core.splats import Splats
from ..render.stills import id_picture
from ..train.photos import Photos
from .crops import cut_out
from .settings import Bagging
from .vision import VisionTower

SIDE = 480  # px of the ID pictures
SAME = 0.93  # share of its whole's area from which a part is the same thing
SMALLEST = 30  # px of those, below which a view shows too little of an object


def fill_bags(
    photos: Photos,
    views: list[int],
    splats: Splats,
    object_ids: Ints,
    grouping: Grouping,
    tower: VisionTower,
    settings: Bagging,
    folder: Path,
    report: Reporter,
) -> Bags:
    """Also writes each object's thumbnail into `folder`."""
    tree, cameras = grouping.tree, [photos.cameras[view] for view in views]
    pictures = [
        id_picture(splats, object_ids, camera.within(SIDE)) for camera in tracked(cameras, "Choosing views", report)
    ]
    merits = np.stack([_merits(picture, tree) for picture in pictures], 1)  # (M, views)
    sums = np.stack(
        [np.bincount(object_ids - NONE, values, len(tree) + 1)[1:] for values in (*splats.means.T, None)], 1
    )
    sums = tree.totals(sums)
    areas = np.mean([tree.counts(picture) / picture.size for picture in pictures], 0)
    traits, sizes = _plan(tree, Traits(grouping.agreement, grouping.things, areas.astype(np.float32)), settings)
    centres = sums[:, :3] / np.maximum(1, sums[:, 3:])
    chosen = [_best_sides(row, cameras, centre, size) for row, centre, size in zip(merits, centres, sizes)]

    shots = [(node, key) for node, keys in enumerate(chosen) for key in keys]
    embeddings = np.empty((len(shots), tower.dimensions), np.float32)
    thumbnail_path(folder, 0).parent.mkdir(exist_ok=True)
    by_photo = sorted(range(len(shots)), key=lambda row: shots[row][1])
    for rows in tracked(list(batched(by_photo, tower.batch, strict=False)), "Describing objects", report):
        crops = []
        for node, key in (shots[row] for row in rows):
            crops.append(
                cut_out(photos.image(views[key]), tree.select([node], pictures[key]), tower.side, settings.context)
            )
            if key == chosen[node][0]:
                crops[-1].resize((128, 128)).save(thumbnail_path(folder, node), quality=90)
        embeddings[list(rows)] = tower.embed(crops)
    return Bags(settings.model, embeddings, np.cumsum([0, *map(len, chosen)]), traits, settings.published)


def _plan(tree: ObjectTree, traits: Traits, settings: Bagging) -> tuple[Traits, Ints]:
    """Each bag's size, by how likely the object is to be asked for. A part that is nearly all of its whole gets none."""
    agreement, worth = traits.agreement.copy(), np.ones(len(tree))
    for part in np.flatnonzero(tree.parents != NONE)[::-1]:
        whole = tree.parents[part]
        if traits.areas[part] > SAME * traits.areas[whole]:
            agreement[whole], worth[part] = max(agreement[whole], agreement[part]), 0
        elif not traits.things[whole]:  # a tile, a plank or a brick
            worth[part] = 0.5
    worth *= 0.2 + agreement
    sizes = np.clip(np.round(settings.crops * worth / max(worth.sum(), 1e-9)), 2, settings.size)
    return replace(traits, agreement=agreement), np.where(worth > 0, sizes, 0).astype(int)


def _merits(picture: Ints, tree: ObjectTree) -> Floats:
    """How well a view shows each object: large, and not cut off by the frame."""
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    areas, cut = tree.counts(picture), tree.counts(border)
    return np.where(areas >= SMALLEST, np.sqrt(areas) * np.where(cut > 2, 0.5, 1), 0)


def _best_sides(merits: Floats, cameras: list[Camera], centre: Floats, count: int) -> list[int]:
    """The best view, then each time the best of those that look from another direction. Glimpses are left out."""
    directions = np.array([camera.position for camera in cameras]) - centre
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-12
    merits, novelty, chosen = merits * (merits > 0.4 * merits.max()), np.ones(len(merits)), []
    while len(chosen) < count and (merits * novelty).any():
        chosen.append(int(np.argmax(merits * novelty)))
        novelty = np.minimum(novelty, 0.05 + np.linalg.norm(directions - directions[chosen[-1]], axis=1))
        novelty[chosen[-1]] = 0
    return chosen
