import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize("version", ["5.3", "5.2"])
def test_edits_without_the_engine(in_blender, version):
    in_blender("test_editing.py", version=version)


@pytest.mark.parametrize(
    ("version", "marks"),
    [
        ("5.3", "not slow"),
        *(pytest.param(*each, marks=pytest.mark.slow) for each in [("5.3", "slow"), ("5.2", "")]),
    ],
)
def test_shots_with_the_engine(in_blender, version, marks, sample_scene, sample_truth, tmp_path):
    runpy.run_path(Path(__file__).parents[1] / "footage.py")["film"](sample_scene, footage := tmp_path / "footage")
    in_blender("test_shots.py", version=version, marks=marks, built=sample_scene, truth=sample_truth, footage=footage)
