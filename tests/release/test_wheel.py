"""The package as users get it. CI also runs every other test on the installed wheel."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]


def uv(*words):
    subprocess.run([find_uv_bin(), "--quiet", *words], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def outside(sample_scene, tmp_path_factory):
    """With the demo's stages, to save training. The zip's test trains with this wheel from nothing."""
    folder = tmp_path_factory.mktemp("outside")
    shutil.copytree(sample_scene, folder / "splatpick-demo/scene", ignore=shutil.ignore_patterns("builds"))
    return folder


def test_the_wheel_holds_the_whole_package_and_no_caches(wheel):
    files = (path for path in (ROOT / "backend").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if name.startswith("splatpick/") and not name.endswith("/")}
    assert packed == {path.relative_to(ROOT / "backend").as_posix() for path in files}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_runs_the_demo_outside_the_checkout(source, wheel, outside, tmp_path, monkeypatch):
    """The git URL gives what is committed."""
    monkeypatch.chdir(outside)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    uv("venv", "--python", sys.executable, tmp_path)
    uv("pip", "install", "--python", tmp_path, wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    program = shutil.which("splatpick", path=os.pathsep.join(str(tmp_path / each) for each in ("bin", "Scripts")))

    done = subprocess.run([program, "demo"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "green apple: object" in done.stdout and Path("splatpick-demo/found.png").exists()

    Path("jobs.toml").write_text('[[job]]\nscene = "splatpick-demo/scene"')
    done = subprocess.run([program, "batch", "jobs.toml", "--cluster", "127.0.0.1"], capture_output=True, text=True)
    assert done.returncode == 2 and "needs Ray" in done.stderr
