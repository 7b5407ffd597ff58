"""From tracks to what training needs: a label picture for each key view, and a first ID for each splat."""

import numpy as np
import torch
from torch.nn.functional import interpolate

from ..core.arrays import Ints
from ..core.cameras import Camera
from ..core.grouping import Grouping
from ..core.objects import NONE, ObjectTree
from ..core.parallel import in_parallel
from ..train.photos import Photos
from .tracks import Track


def paint(tracks: list[Track], tree: ObjectTree, view: int, camera: Camera) -> Ints:
    """(H, W) the innermost object whose mask covers each pixel. A part stays within any surer whole."""
    labels, masks = np.full((camera.height, camera.width), NONE, np.int16), {}
    for node, track in enumerate(tracks):
        if view in track.masks:
            logits = torch.from_numpy(track.masks[view].logits).float()[None, None] - 0.5  # they were rounded up
            masks[node] = interpolate(logits, labels.shape, mode="bilinear")[0, 0].numpy() > 0
            for whole in tree.lineages[node][1:]:
                if whole in masks and tracks[whole].is_thing and tracks[whole].agreement > track.agreement:
                    masks[node] &= masks[whole]
            labels[masks[node]] = node
    return labels


def stand_ins(tracks: list[Track], tree: ObjectTree, view: int) -> Ints:
    """(M + 1,) the label that each ID shows under in a view: its own, or the nearest whole's with a mask there."""
    labels = [next((node for node in lineage if view in tracks[node].masks), NONE) for lineage in tree.lineages]
    return np.array([*labels, NONE], np.int16)


def vote(tracks: list[Track], tree: ObjectTree, count: int) -> Ints:
    """(N,) each splat's ID: the top-level object that holds most of it, then the part of that which does, and so on."""
    ids = np.full(count, NONE, np.int32)
    depths = np.array([len(lineage) for lineage in tree.lineages])
    for depth in np.unique(depths):
        wholes, best = ids.copy(), np.full(count, 0.3 if depth == 1 else 0.5)
        for node in np.flatnonzero(depths == depth):
            splats, shares = tracks[node].votes
            shares = shares * (1 - 0.3 / len(tracks[node].masks))  # few views are weak evidence
            wins = (wholes[splats] == tree.parents[node]) & (shares > best[splats])
            ids[splats[wins]], best[splats[wins]] = node, shares[wins]
    return ids


def summarise(tracks: list[Track], tree: ObjectTree, photos: Photos, views: list[int], count: int) -> Grouping:
    """`tracks` come largest first, in the tree's order. There are `count` splats."""
    cameras = [photos.cameras[view] for view in views]
    labels = np.full((len(views), max(c.height for c in cameras), max(c.width for c in cameras)), NONE, np.int16)
    for key, picture in enumerate(in_parallel(lambda key: paint(tracks, tree, key, cameras[key]), range(len(views)))):
        labels[key, : picture.shape[0], : picture.shape[1]] = picture
    shown = np.stack([stand_ins(tracks, tree, key) for key in range(len(views))])
    return Grouping(
        tree,
        vote(tracks, tree, count),
        np.array([track.agreement for track in tracks], np.float32),
        np.array([track.is_thing for track in tracks], bool),
        views,
        labels,
        shown,
    )
