"""Matching masks across views, on made-up splats whose true masks stand in for SAM's."""

from dataclasses import replace

import numpy as np
import pytest
from splatpick.group.labels import stand_ins, vote
from splatpick.group.masks import Lift
from splatpick.group.tracks import join_masks
from splatpick.group.tree import arrange, compatible
from splatpick.render.check import orbit_camera, random_splats
from splatpick.render.stills import id_picture

CENTRES = np.float32([[-0.6, 0, 0], [0.6, 0, -0.2], [0.6, 0, 0.3]])
IDS = np.arange(3000, dtype=np.int32) % 3
OBJECTS = [[0], [1], [2], [1, 2]]  # one alone, and a whole of two parts


@pytest.mark.parametrize("seed", range(3))
def test_masks_in_any_order_become_one_tree_and_a_stray_one_is_dropped(seed):
    splats = random_splats(3000, seed, size=0.03)
    splats = replace(splats, means=splats.means * 0.22 + CENTRES[IDS])
    random, lifts, masks = np.random.default_rng(seed), [], []
    for view, angle in enumerate(random.permutation(np.linspace(0, 6, 14))):
        camera = orbit_camera(angle, 96, 72)
        lifts.append(Lift(view, splats, camera, (72, 96)))
        regions = [np.isin(id_picture(splats, IDS, camera), ids) for ids in OBJECTS]
        regions = [region for region in regions if region.sum() > 30 and random.random() < 0.8]
        if view == 0:
            regions.append(np.arange(72 * 96).reshape(72, 96) % 7 == 0)
        masks += lifts[-1].masks(np.where(regions, 5.0, -5.0), np.ones(len(regions)))

    tracks = join_masks(masks, np.stack([lift.seen for lift in lifts]))
    tracks, tree = arrange(compatible([track for track in tracks if track.credible]))
    voted = vote(tracks, tree, len(splats))
    seen = sum(lift.seen for lift in lifts) > 1
    found = [
        sorted(np.flatnonzero(np.bincount(IDS[tree.select([node], voted) & seen]) > 50)) for node in range(len(tree))
    ]
    assert sorted(found) == sorted(OBJECTS)
    whole, part = found.index([1, 2]), found.index([2])
    assert tree.parents[part] == whole
    for view in tracks[whole].masks:
        assert stand_ins(tracks, tree, view)[part] == (part if view in tracks[part].masks else whole)
