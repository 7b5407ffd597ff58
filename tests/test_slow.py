"""Whole builds beyond the one that all tests share."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from splatpick.core.events import Progress
from splatpick.pipeline import build
from splatpick.presets import PAPER
from splatpick.render.stills import coverage
from splatpick.search import Index

pytestmark = pytest.mark.slow


def apple_iou(scene, truth):
    chosen = scene.tree.select(Index(scene).find("green apple").object_ids, scene.object_ids)
    found = np.array([next(coverage(scene.splats, [chosen], view.camera)) > 0.5 for view in scene.views])
    expected = np.array(
        [np.asarray(Image.open(truth / "masks" / f"{Path(view.name).stem}.png")) == 1 for view in scene.views]
    )
    return (found & expected).sum() / (found | expected).sum()


def test_the_papers_recipe_at_a_reduced_size(sample_capture, sample_truth, tmp_path):
    training = replace(PAPER.training, steps=900, identity_steps=900, small_steps=700, budget=20_000, densify_until=0.6)
    preset = replace(PAPER, training=training, masking=replace(PAPER.masking, grid=10, every=24, side=384))
    scene = build(sample_capture, tmp_path, preset, "cpu")
    assert np.diff(scene.bags.offsets).max() == len(scene.views)
    assert apple_iou(scene, sample_truth) > 0.6


def test_photos_without_poses(run, sample_capture, tmp_path):
    shutil.copytree(sample_capture / "images", tmp_path / "my phötos")
    done = run("build", tmp_path / "my phötos", "-o", tmp_path / "scene", "--preset", "draft")
    assert "24 of 24 photos placed" in done.stderr
    assert run("find", tmp_path / "scene", "green apple", "oranges").stdout.count("object") == 3


def test_a_first_download_reports_its_progress_and_then_works_offline(tmp_path):
    code = "from splatpick.models import model_folder; model_folder('facebook/sam2.1-hiera-tiny', print)"

    def fetch(**variables):
        environment = os.environ | {"HF_HUB_CACHE": str(tmp_path), **variables}
        return subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True
        ).stdout

    assert fetch().count(Progress.__name__) > 1
    assert fetch(HF_HUB_OFFLINE="1") == ""
