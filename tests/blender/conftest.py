"""Runs the tests under inside/ in Blender, which has its own Python. uv fetches both."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
INSIDE = Path(__file__).parent / "inside"
PYTHON = ["--python", "3.13", "--with", f"pytest=={pytest.__version__}"]
BPY = {"5.3": "5.3.1", "5.2": "5.2.6"}

collect_ignore = ["inside"]


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, ROOT / "build.py", "-o", folder], env=os.environ | {"UV": find_uv_bin()}, check=True
    )
    [archive] = folder.glob("splatpick-*.zip")
    return archive


@pytest.fixture
def in_blender(extension, tmp_path):
    """Run files of tests in a clean Blender that has the zip installed. Keywords become their fixtures."""

    def run(*names, version="5.3", marks="not slow", **paths):
        command = [find_uv_bin(), "run", "--isolated", "--no-project", *PYTHON, "--with", f"bpy=={BPY[version]}"]
        command += [
            "python",
            "-m",
            "pytest",
            *(INSIDE / name for name in names),
            "-m",
            marks,
            "-o",
            f"pythonpath='{INSIDE}'",
        ]
        command += ["--confcutdir", INSIDE, "--basetemp", tmp_path / "inside", "-p", "no:cacheprovider"]
        environment = os.environ | {
            "BLENDER_USER_RESOURCES": str(tmp_path),
            "UV_CACHE_DIR": subprocess.check_output([find_uv_bin(), "cache", "dir"], text=True).strip(),
            "XDG_STATE_HOME": str(tmp_path / "state"),
            "SPLATPICK_ENGINE": shutil.which("splatpick", path=sysconfig.get_path("scripts")),
            **{f"TEST_{key.upper()}": str(path) for key, path in {"extension": extension, **paths}.items()},
        }
        status = subprocess.run(command, env=environment, cwd=tmp_path, timeout=3600).returncode
        assert status == 0, f"{names} failed: see the captured output"

    return run
