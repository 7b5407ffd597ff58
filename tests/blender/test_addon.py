import shutil
import zipfile
from pathlib import Path

import pytest

TRUTH = Path(__file__).parents[1] / "data" / "sample_truth"


@pytest.fixture
def stages(sample_scene, tmp_path):
    """A folder with the sample's stages and no scene, so that a build into it takes seconds."""
    return shutil.copytree(sample_scene, tmp_path / "stages", ignore=shutil.ignore_patterns("scene.json", "builds"))


def test_the_zip_carries_the_engine_and_stays_thin(extension):
    with zipfile.ZipFile(extension) as archive:
        names = archive.namelist()
        pins = archive.read("constraints.txt").decode().splitlines()
    assert {"blender_manifest.toml", "__init__.py", "core/messages.py", "LICENSE"} <= set(names)
    assert f"wheels/{extension.stem}-py3-none-any.whl" in names
    assert pins and all("==" in pin and "/" not in pin for pin in pins)
    assert extension.stat().st_size < 5e6


def test_installing(in_blender):
    in_blender("test_install.py")


@pytest.mark.parametrize("version", ["5.3", "5.2"])
@pytest.mark.parametrize("name", ["test_clouds.py", "test_scenes.py"])
def test_scenes_without_the_engine(in_blender, name, version):
    in_blender(name, version=version)


def test_operators_with_the_engine(in_blender, sample_capture, sample_scene, stages):
    in_blender("test_operators.py", capture=sample_capture, built=sample_scene, unbuilt=stages)


def test_the_apple_moves_and_nothing_else(in_blender, sample_capture, stages):
    in_blender("test_apple.py", capture=sample_capture, truth=TRUTH, unbuilt=stages)


@pytest.mark.slow
def test_the_apple_moves_in_a_scene_built_from_nothing(in_blender, sample_capture, tmp_path):
    in_blender("test_apple.py", capture=sample_capture, truth=TRUTH, unbuilt=tmp_path / "scene")
