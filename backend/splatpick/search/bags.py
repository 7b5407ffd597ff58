"""Filling each object's bag from the photos that show its sides best."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch

from ..core.arrays import Bools, Floats, Ints
from ..core.cameras import Camera
from ..core.events import Reporter
from ..core.grouping import Grouped, Grouping
from ..core.objects import NONE, Bags, ObjectTree, Traits
from ..core.parallel import in_parallel
from ..core.scene import thumbnail_path
from ..loading import loaded
from ..render.stills import id_picture
from ..train.photos import Photos
from .crops import cut_out, patch_of, untouched
from .scores import bag_means
from .settings import Bagging, is_calibrated
from .vision import VisionTower

SIDE = 480  # px of the ID pictures
SAME = 0.93  # share of its whole's area from which a part is the same thing
WIDE = 0.03  # share of the photos' pixels from which half a background's pictures are patches of it
SMALLEST = 30  # px of those, below which a view shows too little of an object


@dataclass(frozen=True)
class Shot:
    """One picture for one bag."""

    node: int
    view: int
    close: bool = False  # whether it shows a patch of the object, rather than all

    def mask(self, tree: ObjectTree, picture: Ints) -> Bools:
        mask = tree.select([self.node], picture)
        return patch_of(mask) if self.close else mask


@dataclass(frozen=True)
class Plan:
    pictures: dict[int, Ints]  # of IDs, by view
    shots: list[Shot]  # by object, and each one's best first
    traits: Traits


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
    plan = (_every_mask if settings.published else _best_views)(photos, grouped, grouping, settings, report)
    offsets = np.searchsorted([shot.node for shot in plan.shots], np.arange(len(grouping.tree) + 1))
    tower = loaded(VisionTower, settings.model, device, report=report)
    cut, in_place = np.zeros((2, len(plan.shots), tower.dimensions), np.float32)
    both = is_calibrated(settings.model, settings.published)
    thumbnail_path(folder, 0).parent.mkdir(exist_ok=True)
    by_photo = sorted(range(len(plan.shots)), key=lambda row: plan.shots[row].view)

    def describe(start: int) -> None:
        rows, photo = by_photo[start : start + tower.batch], lru_cache(1)(photos.image)
        shots = [plan.shots[row] for row in rows]
        regions = [(photo(shot.view), shot.mask(grouping.tree, plan.pictures[shot.view])) for shot in shots]
        crops = [cut_out(*region, tower.side, settings.published) for region in regions]
        cut[rows] = tower.embed(crops)
        if both:  # a cut-out shows the shape, and the untouched photo what a small or plain thing is
            in_place[rows] = tower.embed_regions([untouched(*region, tower.side) for region in regions])
        for row, shot, crop in zip(rows, shots, crops):
            if row == offsets[shot.node]:
                crop.resize((128, 128)).save(thumbnail_path(folder, shot.node), quality=90)

    in_parallel(describe, range(0, len(by_photo), tower.batch), "Describing objects", report)
    embeddings = cut + settings.in_place * in_place
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    means = bag_means(in_place, offsets) if both else None
    return Bags(settings.model, embeddings, offsets, plan.traits, settings.published, means)


def _every_mask(photos: Photos, grouped: Grouped, grouping: Grouping, settings: Bagging, report: Reporter) -> Plan:
    cameras = [photos.cameras[view] for view in grouping.views]
    pictures = [labels[: camera.height, : camera.width] for labels, camera in zip(grouping.labels, cameras)]
    merits, traits = _survey(pictures, grouping)
    shots = [
        Shot(node, grouping.views[key]) for node, row in enumerate(merits) for key in np.argsort(-row) if row[key] > 0
    ]
    return Plan(dict(zip(grouping.views, pictures)), shots, traits)


def _best_views(photos: Photos, grouped: Grouped, grouping: Grouping, settings: Bagging, report: Reporter) -> Plan:
    views = photos.spread_out(settings.views)
    cameras = [photos.cameras[view].within(SIDE) for view in views]
    pictures = in_parallel(partial(id_picture, grouped.splats, grouped.object_ids), cameras, "Choosing views", report)
    merits, traits = _survey(pictures, grouping)
    traits, sizes = _budget(grouping.tree, traits, settings)
    wide = ~traits.things & (traits.areas > WIDE)
    shots = [
        Shot(node, views[key], bool(wide[node] and rank % 2))
        for node, centre in enumerate(_centres(grouped, grouping.tree))
        for rank, key in enumerate(_best_sides(merits[node], cameras, centre, sizes[node]))
    ]
    return Plan(dict(zip(views, pictures)), shots, traits)


def _survey(pictures: list[Ints], grouping: Grouping) -> tuple[Floats, Traits]:
    """How well each view shows each object, (M, views): large, and not cut off by the frame. Also their traits."""
    areas = np.stack([grouping.tree.counts(each) for each in pictures], 1)
    cut = np.stack([grouping.tree.counts(np.r_[each[0], each[-1], each[:, 0], each[:, -1]]) for each in pictures], 1)
    shares = (areas / [each.size for each in pictures]).mean(1, dtype=np.float32)
    merits = np.where(areas >= SMALLEST, np.sqrt(areas) * np.where(cut > 2, 0.5, 1), 0)
    return merits, Traits(grouping.agreement, grouping.things, shares)


def _centres(grouped: Grouped, tree: ObjectTree) -> Floats:
    sums = [np.bincount(grouped.object_ids - NONE, axis, len(tree) + 1)[1:] for axis in grouped.splats.means.T]
    return tree.totals(np.stack(sums, 1)) / np.maximum(1, tree.counts(grouped.object_ids))[:, None]


def _budget(tree: ObjectTree, traits: Traits, settings: Bagging) -> tuple[Traits, Ints]:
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
