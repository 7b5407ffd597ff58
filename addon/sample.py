"""The sample capture, which the engine's wheel carries."""

import tempfile
import zipfile
from pathlib import Path

from . import install

INSIDE = "splatpick/sample/"


def capture() -> Path:
    folder = install.folder() / "sample"
    if not folder.is_dir():
        with zipfile.ZipFile(install.wheel()) as wheel, tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            wheel.extractall(scratch, [name for name in wheel.namelist() if name.startswith(INSIDE)])
            Path(scratch, INSIDE).rename(folder)
    return folder
