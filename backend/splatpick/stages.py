"""A scene folder while it is being built: locked, with each stage stored under a key of its inputs."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .core import records
from .core.errors import CorrectionsError, InputError, NewerFormatError
from .core.events import Progress, Reporter, silent
from .core.scene import (
    BUILDS,
    CORRECTIONS,
    LOCK,
    STAGES,
    Scene,
    build_folder,
    check_links,
    current_build,
    is_scene_folder,
    open_scene,
    save_scene,
)
from .inputs import Source
from .shortages import explained

VERSION = 4  # raise it when a stage would give another result from the same inputs
CHECKPOINT = "checkpoint"  # what an unfinished stage keeps of its folder
BUSY = ".busy"
SOURCES = "sources.json"
_OURS = re.compile(r"(\w+-)?[0-9a-f]{32}")  # the name of a stage or a build
_CLUTTER = re.compile(r"(?i)\..*|thumbs\.db|desktop\.ini")


class Stages:
    """Each stage's key covers its own settings and the key of the stage before."""

    def __init__(self, directory: Path, report: Reporter, replace: bool) -> None:
        self.directory, self.report, self.replace, self.key = directory, report, replace, str(VERSION)
        self.folders: dict[str, Path] = {}

    def depend_on(self, name: str, settings: object) -> None:
        """Make the stages that follow run again when these settings change."""
        self.key = hashlib.sha256(repr((self.key, name, settings)).encode()).hexdigest()[:32]

    def identify(self, source: Source) -> str:
        """A name for these files that outlasts their being touched or copied. Known ones are not read again."""
        ours = [(self.directory / name).resolve() for name in (BUILDS, STAGES)]
        if any(source.path.resolve().is_relative_to(folder) for folder in ours):
            raise InputError(f"{source.path} belongs to the scene that this build replaces: name another folder.")
        path, known = self.directory / STAGES / SOURCES, {}
        with suppress(OSError, ValueError, TypeError):
            known = dict(json.loads(path.read_bytes()))
        if source.fingerprint not in known:
            known[source.fingerprint] = known.setdefault(source.digest(), source.fingerprint)
            records.write_json(path, known)
        return known[source.fingerprint]

    def run[T](self, name: str, kind: type[T], settings: object, make: Callable[[Path], T]) -> T:
        """The stored result, or else that of `make`, which may put further files in the folder that it is given."""
        self.depend_on(name, settings)
        folder = self.folders[name] = self.directory / STAGES / f"{name}-{self.key}"
        with suppress(OSError, ValueError, TypeError, EOFError):  # never run, cut short or damaged
            stored = records.load(folder, kind)
            self.report(Progress(f"Reusing the stored {name}", 1, 1))
            return stored
        self._spare_corrections()
        folder.mkdir(parents=True, exist_ok=True)
        _remove([entry for entry in folder.iterdir() if entry.name != CHECKPOINT])
        records.save(folder, make(folder))
        _remove([folder / CHECKPOINT])
        return records.load(folder, kind)

    def publish(self, scene: Scene, extras: list[Path]) -> None:
        """Make this the folder's scene, with copies of these folders in it, and only then remove what came before."""
        build = build_folder(self.directory, scene.uuid)
        if self._current() != scene.uuid:
            self._spare_corrections()  # some may have been saved meanwhile
        if not self._holds(scene):
            _remove([build])
            try:
                for extra in extras:
                    shutil.copytree(extra, build / extra.name, dirs_exist_ok=True)
                save_scene(self.directory, scene)
            except OSError:
                _remove([build] if self._current() != scene.uuid else [])  # gives a full disk its room back
                raise
        earlier = [*(self.directory / STAGES).glob("*"), *build.parent.iterdir()]
        _remove(
            [each for each in earlier if _OURS.fullmatch(each.name) and each not in (build, *self.folders.values())]
        )

    def _current(self) -> str | None:
        try:
            return current_build(self.directory)
        except InputError:
            return None

    def _holds(self, scene: Scene) -> bool:
        try:
            return open_scene(self.directory).uuid == scene.uuid
        except InputError:
            return False

    def _spare_corrections(self) -> None:
        """Without a readable manifest, any of the builds may be the one that was corrected."""
        builds = (self.directory / BUILDS).glob(self._current() or "*")
        if not self.replace and any(
            any((self.directory / CORRECTIONS).glob(f"{b.name}*")) for b in builds if _OURS.fullmatch(b.name)
        ):
            raise CorrectionsError(
                f"The scene in {self.directory} has corrections, which would not fit a new build: "
                "build into another folder, or use the command line's --replace."
            )


@contextmanager
def building_in(directory: Path, report: Reporter = silent, replace: bool = False) -> Iterator[Stages]:
    """`replace` lets a new build take the place of one that has corrections."""
    with explained(directory):
        _claim(directory)
        lock = FileLock(directory / BUSY, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another build is writing to {directory}: wait for it, or name another folder.") from None
        try:
            _check_links(directory, [directory / BUILDS, directory / STAGES])
            yield Stages(directory, report, replace)
        finally:
            lock.release()


def _claim(directory: Path) -> None:
    if any(path.exists() and not path.is_dir() for path in (directory, *directory.parents)):
        raise InputError(f"{directory} is a file, or inside one: name a new or empty folder for the scene.")
    directory.mkdir(parents=True, exist_ok=True)
    if not is_scene_folder(directory) and not all(_CLUTTER.fullmatch(entry.name) for entry in directory.iterdir()):
        raise InputError(f"{directory} holds other files: name a new or empty folder for the scene.")
    try:
        current_build(directory)
    except NewerFormatError:
        raise
    except InputError:
        pass  # there is none yet, or a damaged one, which the build mends
    _check_links(directory, [directory / BUSY])
    (directory / LOCK).touch()


def _check_links(directory: Path, paths: list[Path]) -> None:
    try:
        check_links(directory, paths)
    except ValueError as error:
        raise InputError(f"Cannot build in {directory}, where {error}: remove it, or name another folder.") from None


def _remove(paths: list[Path]) -> None:
    """Windows refuses to remove files that are open, which then go next time."""
    for path in paths:
        with suppress(OSError):
            path.unlink()
        shutil.rmtree(path, ignore_errors=True)
