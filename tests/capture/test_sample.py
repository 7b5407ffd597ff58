"""The embedded sample agrees with its truth."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from splatpick.capture import read_views

TRUTH = Path(__file__).parents[1] / "data" / "sample_truth"


def test_sample_is_small(sample):
    assert sum(path.stat().st_size for path in sample.rglob("*")) < 2_000_000


@pytest.mark.parametrize("held_out", [False, True])
def test_masks_lie_within_the_objects_boxes(sample, held_out):
    cameras, masks = (TRUTH / "held_out/cameras", TRUTH / "held_out/masks") if held_out else (sample, TRUTH / "masks")
    things = [thing for kind in json.loads((TRUTH / "objects.json").read_text()).values() for thing in kind]
    for view in read_views(cameras):
        ids = np.asarray(Image.open((masks / view.name).with_suffix(".png")))
        assert 3 < len(np.unique(ids)) <= len(things) + 1
        for thing in things:
            corners = np.stack(np.meshgrid(*zip(thing["min"], thing["max"])), axis=3).reshape(-1, 3)
            outline, pixels = view.camera.project(corners)[0], np.argwhere(ids == thing["id"])[:, ::-1] + 0.5
            assert ((pixels >= outline.min(0)) & (pixels <= outline.max(0))).all()


def test_points_have_the_colours_of_the_pixels_that_they_land_on(posed, load):
    full = load(posed, max_side=480)
    columns, rows = full.views[0].camera.project(full.capture.points)[0].astype(int).T
    np.testing.assert_allclose(full.photo(0)[rows, columns] / 255, full.capture.colours, atol=0.02)
