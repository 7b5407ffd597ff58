"""The engine's own environment, in the extension's user folder, which outlasts updates of the add-on."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

import bpy

from . import settings, tasks
from .core import errors, events

HERE = Path(__file__).parent
UV = "uv>=0.14,<0.15"
CUDA = "cu132"  # the build of PyTorch that constraints.txt is made for
MODELS = 1700  # MB
# By system and whether for an NVIDIA GPU: uv's --torch-backend, if the default index has another build, and MB in all.
BUILDS = {
    ("linux", True): (None, 3500),
    ("linux", False): ("cpu", 500),
    ("win32", True): (CUDA, 2500),
    ("win32", False): (None, 400),
    ("darwin", False): (None, 400),
}
LIBRARIES = "Downloading the engine"
UNITS = {"K": 2**10 / 1e6, "M": 2**20 / 1e6, "G": 2**30 / 1e6}  # in MB


class State(Enum):
    MISSING = auto()
    PARTIAL = auto()
    OUTDATED = auto()
    READY = auto()


class Installing(tasks.Task):
    def __init__(self, environment: Mapping[str, str]) -> None:
        home = folder()
        backend, self._total = torch_build()
        self._sizes: dict[str, float] = {}
        self._fetched = 0.0
        uv, python = _program(home / "uv", "uv"), (HERE / "python-version.txt").read_text("utf-8").strip()
        libraries: list[str | Path] = [uv, "pip", "install", "--python", home / "env", "--color", "never"]
        # Beside the environment and named without its path, since uv splits this option at spaces.
        libraries += ["--constraints", Path(shutil.copy(HERE / "constraints.txt", home)).name, wheel()]
        if backend and "UV_TORCH_BACKEND" not in environment:
            libraries += ["--torch-backend", backend]
        steps = [
            tasks.Step("Preparing", [sys.executable, "-I", "-m", "venv", "--clear", home / "uv"]),
            tasks.Step("Downloading uv", [_program(home / "uv", "python"), "-I", "-m", "pip", "install", "-q", UV]),
            tasks.Step("Setting up Python", [uv, "venv", "--clear", "--force", "--no-project", "-p", python, "env"]),
            tasks.Step(LIBRARIES, libraries),
            tasks.Step("Downloading the models", [executable(), "fetch-models"]),
        ]
        # The cache is what lets a download that was cut off resume. Its files are linked, so it costs little space.
        own = {"UV_CACHE_DIR": str(home / "cache"), "UV_PYTHON_INSTALL_DIR": str(home / "python")}
        own["UV_COMPILE_BYTECODE"] = "1"  # or the first search takes half a minute longer
        _stamp().unlink(missing_ok=True)
        super().__init__(steps, own | dict(environment), home)

    def read(self, line: str) -> None:
        """Without a terminal, uv says only when each large download starts and ends."""
        if self.step.stage == LIBRARIES and (start := re.match(r"Downloading (\S+) \(([\d.]+)([KMG])iB\)", line)):
            self._sizes[start[1]] = float(start[2]) * UNITS[start[3]]
        elif end := re.match(r" *Download(?:ed|ing) (\S+)$", line):
            self._fetched += self._sizes.get(end[1], 0)
            self.hear(events.Progress(self.step.stage, min(round(self._fetched), self._total), self._total))
        elif line.startswith("Installed "):
            self.hear(events.Progress("Compiling the engine", 0, 1))
        elif not line.startswith((" + ", " - ")):
            super().read(line)

    def finish(self) -> object:
        shutil.copyfile(HERE / "engine.sha256", _stamp())  # last, so that only a whole engine has it
        return super().finish()


def start(environment: Mapping[str, str]) -> Installing:
    if tasks.running(Installing):
        raise errors.InputError("The engine is being installed already: wait for it, or cancel it.")
    if not bpy.app.online_access:
        raise errors.InputError("Installing needs the internet: turn on Allow Online Access in Preferences > System.")
    if sys.platform == "darwin" and platform.machine() != "arm64":
        raise errors.InputError("PyTorch has no build for Intel Macs: the engine needs Apple silicon.")
    needed, free = 2e6 * torch_build()[1], shutil.disk_usage(folder()).free
    if state() is State.MISSING and free < needed:
        raise errors.InputError(f"The engine needs {needed / 1e9:.0f} GB in {folder()}: free some space there.")
    return Installing(environment)


def state() -> State:
    if not _stamp().is_file() or not executable().is_file():
        return State.PARTIAL if (folder() / "uv").exists() else State.MISSING
    return State.READY if _stamp().read_bytes() == (HERE / "engine.sha256").read_bytes() else State.OUTDATED


def torch_build() -> tuple[str | None, int]:
    choice = settings.preferences().torch
    nvidia = bool(shutil.which("nvidia-smi")) if choice == settings.AUTOMATIC else choice == "nvidia"
    return BUILDS[sys.platform, nvidia and sys.platform != "darwin"]


def download_size() -> str:
    return f"{(torch_build()[1] + MODELS) / 1000:.1f} GB"


def folder() -> Path:
    return Path(bpy.utils.extension_path_user(settings.PACKAGE, create=True))


def executable() -> Path:
    return _program(folder() / "env", "splatpick")


def wheel() -> Path:
    return next((HERE / "wheels").glob("splatpick-*.whl"))


def _stamp() -> Path:
    return folder() / "installed.sha256"


def _program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name
