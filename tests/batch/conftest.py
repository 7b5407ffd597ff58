import shutil
import sys

import pytest

# The command line, with a preset that builds the small capture in seconds. Workers are sent its settings.
WITH_TINY = """
from splatpick import cli, presets as p
training = p.Training(120, 60, identity_steps=30, small_steps=90, budget=4000, seeds=3000, depth_views=0)
p.PRESETS["tiny"] = p.Preset(256, training, p.Masking(3, 16, 6, side=256), p.Bagging(4, 2, 8))
cli.main()
"""


@pytest.fixture
def batch_command():
    return [sys.executable, "-c", WITH_TINY, "batch"]


@pytest.fixture
def small_capture(sample_capture, tmp_path):
    """The sample's first four photos."""
    root = tmp_path / "scans" / "desk"
    shutil.copytree(sample_capture, root, ignore=shutil.ignore_patterns("photo_0[5-9]*", "photo_[12]*"))
    images = root / "sparse/0/images.txt"
    images.write_text("".join(images.read_text().splitlines(keepends=True)[:8]))
    return root
