"""Filling each object's bag from the photos that show its sides best."""

from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np
import torch

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..core.events import Reporter, tracked
from ..core.grouping import Grouped, Grouping
from ..core.objects import NONE, Bags, ObjectTree, Traits
from ..core.scene import thumbnail_path
from ..render.stills import id_picture
from ..train.photos import Photos
from .crops import cut_out, patch_of
from .settings import Bagging
from .vision import VisionTower

SIDE = 480  # px of the ID pictures
SAME = 0.93  # share of its whole's area from which a part is the same thing
WIDE = 0.03  # share of the photos' pixels from which half a background's pictures are patches of it
SMALLEST = 30  # px of those, below which a view shows too little of an object


def fill_bags(
    photos: Photos,
    grouped: Grouped,
    grouping: Grouping,
    settings: Bagging,
    device: torch.device,
    report: Reporter,
    folder: Path,
) -> Bags:
    """Also writes each object's thumbnail into `folder`."""
    tree, views = grouping.tree, grouping.views if settings.published else photos.spread_out(settings.views)
    cameras = [photos.cameras[view] for view in views]
    if settings.published:
        pictures = [labels[: camera.height, : camera.width] for labels, camera in zip(grouping.labels, cameras)]
    else:
        steps = tracked(cameras, "Choosing views", report)
        pictures = [id_picture(grouped.splats, grouped.object_ids, camera.within(SIDE)) for camera in steps]
    merits = np.stack([_merits(picture, tree) for picture in pictures], 1)  # (M, views)
    areas = np.mean([tree.counts(picture) / picture.size for picture in pictures], 0)
    traits, sizes = _plan(tree, Traits(grouping.agreement, grouping.things, areas.astype(np.float32)), settings)
    if settings.published:
        chosen = [np.argsort(-row)[: np.count_nonzero(row)].tolist() for row in merits]
    else:
        chosen = [
            _best_sides(row, cameras, centre, size) for row, centre, size in zip(merits, _centres(grouped, tree), sizes)
        ]

    tower = VisionTower(settings.model, device, report)
    shots = [(node, key) for node, keys in enumerate(chosen) for key in keys]
    embeddings = np.empty((len(shots), tower.dimensions), np.float32)
    thumbnail_path(folder, 0).parent.mkdir(exist_ok=True)
    by_photo = sorted(range(len(shots)), key=lambda row: shots[row][1])
    for rows in tracked(list(batched(by_photo, tower.batch, strict=False)), "Describing objects", report):
        crops = []
        for node, key in (shots[row] for row in rows):
            mask = tree.select([node], pictures[key])
            if (
                not (settings.published or traits.things[node])
                and traits.areas[node] > WIDE
                and chosen[node].index(key) % 2
            ):
                mask = patch_of(mask)
            crops.append(cut_out(photos.image(views[key]), mask, tower.side, on_black=settings.published))
            if key == chosen[node][0]:
                crops[-1].resize((128, 128)).save(thumbnail_path(folder, node), quality=90)
        embeddings[list(rows)] = tower.embed(crops)
    return Bags(settings.model, embeddings, np.cumsum([0, *map(len, chosen)]), traits, settings.published)


def _centres(grouped: Grouped, tree: ObjectTree) -> Floats:
    sums = [np.bincount(grouped.object_ids - NONE, axis, len(tree) + 1)[1:] for axis in grouped.splats.means.T]
    return tree.totals(np.stack(sums, 1)) / np.maximum(1, tree.counts(grouped.object_ids))[:, None]


def _plan(tree: ObjectTree, traits: Traits, settings: Bagging) -> tuple[Traits, Ints]:
    """Each bag's size, by how likely the object is to be asked for. A part that is its whole again gets none."""
    agreement, surest, worth = traits.agreement.copy(), traits.agreement.copy(), np.ones(len(tree))
    for part in np.flatnonzero(tree.parents != NONE)[::-1]:
        whole = tree.parents[part]
        surest[whole] = max(surest[whole], surest[part])
        if traits.areas[part] > SAME * traits.areas[whole]:
            agreement[whole], worth[part] = max(agreement[whole], agreement[part]), 0
        elif not traits.things[whole]:  # a tile, a plank or a brick
            worth[part] = 0.5
    worth *= 0.2 + (agreement + surest) / 2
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
    merits, novelty = merits * (merits > 0.4 * merits.max()), np.ones(len(merits))
    chosen: list[int] = []
    while len(chosen) < count and (merits * novelty).any():
        chosen.append(int(np.argmax(merits * novelty)))
        novelty = np.minimum(novelty, 0.05 + np.linalg.norm(directions - directions[chosen[-1]], axis=1))
        novelty[chosen[-1]] = 0
    return chosen
