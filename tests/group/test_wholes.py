"""Wholes from masks that cover several pieces. Each splat draws 50 pixels in each of ten views."""

import numpy as np
from splatpick.core.grouping import Grouping
from splatpick.core.objects import NONE, ObjectTree
from splatpick.group.masks import Mask
from splatpick.group.wholes import with_wholes

LEFT, RIGHT, TOP, LEG, FOOT, BALL = range(6)  # two sectors of a lawn, a table, whose leg has a part, and a ball
IDS = np.array([*[LEFT] * 8, *[RIGHT] * 8, *[TOP] * 4, LEG, FOOT, BALL, NONE], np.int32)


def joined(*offers):
    """Each offer is what one mask covers, and in how many views."""
    tree = ObjectTree(np.array([NONE, NONE, NONE, NONE, LEG, NONE]))
    stand_ins = np.tile([LEFT, RIGHT, TOP, LEG, LEG, BALL, NONE], (10, 1))
    grouping = Grouping(
        tree, IDS, np.ones(6), np.arange(6) >= TOP, list(range(10)), np.tile(IDS, (10, 1, 1)), stand_ins
    )
    covers = [(view, np.flatnonzero(np.isin(IDS, ids))) for ids, views in offers for view in range(views)]
    masks = [Mask(view, None, 0.9, splats, np.full(len(splats), 50.0)) for view, splats in covers]
    return with_wholes(grouping, masks, np.full((10, len(IDS)), 50.0))


def contents(grouping):
    return [set(IDS[grouping.tree.select([node], grouping.object_ids)].tolist()) for node in range(len(grouping.tree))]


PIECES = [{LEFT}, {RIGHT}, {TOP}, {LEG, FOOT}, {FOOT}, {BALL}]


def test_sectors_and_legs_get_their_wholes_and_labels_follow():
    grouping = joined(([LEFT, RIGHT], 7), ([TOP, LEG, FOOT], 2))
    assert contents(grouping) == [{LEFT, RIGHT}, *PIECES[:2], {TOP, LEG, FOOT}, *PIECES[2:]]
    assert grouping.things.tolist() == [False] * 3 + [True] * 5
    assert (grouping.labels == grouping.object_ids).all()
    assert (grouping.stand_ins == [NONE, 1, 2, NONE, 4, 5, 5, 7, NONE]).all()


def test_one_mask_joins_nothing_and_nor_does_a_background_that_runs_over_things():
    assert contents(joined(([TOP, BALL], 1), ([LEFT, LEG, FOOT, BALL], 10))) == PIECES


def test_a_firm_whole_stays_within_a_loose_one():
    found = contents(joined(([TOP, LEG, FOOT], 6), ([TOP, LEG, FOOT, BALL], 2)))
    assert found[2:4] == [{TOP, LEG, FOOT, BALL}, {TOP, LEG, FOOT}]
