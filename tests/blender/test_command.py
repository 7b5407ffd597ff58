import os
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin


def test_the_command(in_blender, sample_scene):
    in_blender("test_command.py", built=sample_scene)


@pytest.mark.slow
def test_from_the_zip_alone(in_blender, monkeypatch):
    """Install Engine gets this Python and this cache, or it would download gigabytes."""
    monkeypatch.setenv("UV_CACHE_DIR", subprocess.check_output([find_uv_bin(), "cache", "dir"], text=True).strip())
    monkeypatch.setenv("PATH", str(Path(sys.executable).resolve().parent), prepend=os.pathsep)
    in_blender("test_release.py")
