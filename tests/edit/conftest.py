import json
import shutil

import numpy as np
import pytest
from splatpick.core.scene import open_scene


@pytest.fixture(scope="session")
def scene(sample_scene):
    return open_scene(sample_scene)


@pytest.fixture
def own_scene(sample_scene, tmp_path):
    """A copy of the sample's scene folder, to change."""
    return shutil.copytree(sample_scene, tmp_path / "scene", ignore=shutil.ignore_patterns("stages"))


@pytest.fixture(scope="session")
def boxes(sample_truth):
    """By name, the true corners (2, 3) of the first such object."""
    things = json.loads((sample_truth / "objects.json").read_text())
    return {name: np.array([each[0]["min"], each[0]["max"]]) for name, each in things.items()}


@pytest.fixture(scope="session")
def node(scene, boxes):
    """The object that best fills a thing's true box."""

    def node(name):
        low, high = boxes[name]
        inside = (
            (scene.splats.means > low + np.array([-0.005, -0.005, 0.005])) & (scene.splats.means < high + 0.005)
        ).all(1)
        shared = scene.tree.counts(scene.object_ids[inside])
        return int((shared / (scene.tree.counts(scene.object_ids) + inside.sum() - shared)).argmax())

    return node
