"""A scene folder while it is being built: locked, with each stage stored under a key of its inputs."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from .core import records
from .core.errors import InputError
from .core.events import Progress, Reporter, silent
from .core.scene import MANIFEST, Scene, build_folder, open_scene, save_scene

LOCK = ".splatpick.lock"  # also marks the folder as ours, so it is never removed
VERSION = 1  # raise it when a stage would give another result from the same inputs


class Stages:
    """Each stage's key covers its own settings and the key of the stage before."""

    def __init__(self, directory: Path, report: Reporter) -> None:
        self.directory, self.report, self.key = directory, report, str(VERSION)
        self.folders: dict[str, Path] = {}

    def run[T](self, name: str, kind: type[T], settings: object, make: Callable[[Path], T]) -> T:
        """The stored result, or else that of `make`, which may put further files in the folder that it is given."""
        self.key = hashlib.sha256(repr((self.key, name, settings)).encode()).hexdigest()[:32]
        folder = self.folders[name] = self.directory / "stages" / f"{name}-{self.key}"
        try:
            stored = records.load(folder, kind)
        except OSError, ValueError, EOFError:  # never run, cut short or damaged
            shutil.rmtree(folder, ignore_errors=True)
        else:
            self.report(Progress(f"Reusing the stored {name}", 1, 1))
            return stored
        folder.mkdir(parents=True)
        records.save(folder, make(folder))
        return records.load(folder, kind)

    def publish(self, scene: Scene, extras: list[Path]) -> None:
        """Make this the folder's scene, with copies of these folders in it, and only then remove what came before."""
        build = build_folder(self.directory, scene.uuid)
        if not self._holds(scene):
            shutil.rmtree(build, ignore_errors=True)
            for extra in extras:
                shutil.copytree(extra, build / extra.name, dirs_exist_ok=True)
            save_scene(self.directory, scene)
        # Windows refuses to remove files that are open, which then go next time.
        for folder in [*(self.directory / "stages").iterdir(), *build.parent.iterdir()]:
            if folder != build and folder not in self.folders.values():
                shutil.rmtree(folder, ignore_errors=True)

    def _holds(self, scene: Scene) -> bool:
        try:
            return open_scene(self.directory).uuid == scene.uuid
        except InputError:
            return False


@contextmanager
def building_in(directory: Path, report: Reporter = silent) -> Iterator[Stages]:
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is a file: name a new or empty folder for the scene.")
    directory.mkdir(parents=True, exist_ok=True)
    ours = (directory / LOCK).exists() or ((directory / MANIFEST).exists() and (directory / "builds").is_dir())
    if not ours and any(not entry.name.startswith(".") for entry in directory.iterdir()):
        raise InputError(f"{directory} holds other files: name a new or empty folder for the scene.")
    (directory / LOCK).touch()
    lock = FileLock(directory / ".busy", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another build is writing to {directory}: wait for it, or name another folder.") from None
    try:
        yield Stages(directory, report)
    finally:
        lock.release()
