import shutil
import sys
import zipfile
from pathlib import Path

import pytest

TRUTH = Path(__file__).parents[1] / "data" / "sample_truth"
VERSIONS = pytest.mark.parametrize("version", ["5.3", "5.2"])


@pytest.fixture
def stages(sample_scene, tmp_path_factory):
    """A folder that starts with the sample's stages and no scene, so that a build into it takes seconds."""
    folder = tmp_path_factory.mktemp("stages") / "scene"
    return shutil.copytree(sample_scene, folder, ignore=shutil.ignore_patterns("scene.json", "builds"))


def test_the_zip_carries_the_engine_and_stays_thin(extension):
    with zipfile.ZipFile(extension) as archive:
        names = archive.namelist()
        pins = archive.read("constraints.txt").decode().splitlines()
    assert {"blender_manifest.toml", "__init__.py", "core/messages.py", "LICENSE"} <= set(names)
    assert f"wheels/{extension.stem}-py3-none-any.whl" in names
    assert pins and all("==" in pin and "/" not in pin for pin in pins)
    assert extension.stat().st_size < 5e6


@VERSIONS
def test_scenes_without_a_build(in_blender, version):
    in_blender("test_install.py", "test_clouds.py", "test_scenes.py", "test_strangers.py", version=version)


@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("5.3", "test_operators.py"),
        pytest.param("5.2", "test_operators.py", marks=pytest.mark.slow),
        pytest.param("5.3", "test_apple.py", marks=pytest.mark.slow),  # 5.2's quads take Cycles many minutes
    ],
)
def test_operators_with_the_engine(in_blender, version, name, sample_capture, sample_scene, stages):
    in_blender(name, version=version, capture=sample_capture, built=sample_scene, truth=TRUTH, unbuilt=stages)


def test_installing_the_engine(in_blender, sample_scene):
    in_blender("test_engine_install.py", built=sample_scene, pythons=Path(sys.executable).resolve().parent)


@pytest.mark.slow
def test_making_splats_searchable(in_blender, sample_scene):
    in_blender("test_strangers.py", marks="slow", built=sample_scene)
