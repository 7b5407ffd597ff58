"""The engine for notebooks and pipelines, which the commands use too. Each part imports only what it needs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .core import export as writers
from .core import limits
from .core.answers import Answer
from .core.arrays import Bools
from .core.cameras import View
from .core.corrections import load_corrections
from .core.errors import InputError, NoMatchError
from .core.events import Notice, Reporter, silent
from .core.parallel import in_parallel
from .core.scene import MANIFEST, Scene, is_scene_folder, open_scene
from .core.splats import Splats

if TYPE_CHECKING:
    from .presets import Preset
    from .search import Index

type AnyPath = str | os.PathLike[str]

DEEPEST = 4  # levels of folders that are searched for scenes


class OpenScene:
    """A scene folder, with the corrections that were saved in it when it was opened."""

    def __init__(self, directory: Path, report: Reporter = silent, views: bool = True) -> None:
        self.directory, self._report = directory, report
        self._built = open_scene(directory, views)
        self.reread_corrections()

    def __repr__(self) -> str:
        return (
            f"<scene {self.directory}: {len(self._built.splats):,} splats, {len(self._built.tree)} objects and parts>"
        )

    @cached_property
    def data(self) -> Scene:
        """The splats, their object IDs, the tree of objects and the views."""
        return self.corrections.applied_to(self._built)

    @cached_property
    def _index(self) -> Index:
        from .search import Index

        return Index(self._built, self._report)

    def reread_corrections(self) -> None:
        """Follow what has been saved since the scene was opened."""
        self.corrections = load_corrections(self.directory, self._built)
        vars(self).pop("data", None)

    def find(self, text: str) -> Answer:
        """The objects that match, if any, and the nearest of the others."""
        limits.check_text(text)  # before the encoder loads
        return self.corrections.amend(self._index.find(text), self._built)

    def extract(self, *things: str | int) -> Splats:
        """The splats of all these texts and object IDs together."""
        return self.data.extract(self._objects(things))

    def mask(self, *things: str | int, view: int | View = 0) -> Bools:
        """(H, W) where these texts and object IDs are seen, in the pixels of a view's original photo."""
        from .output.pictures import masks_in

        scene = self.data
        if not isinstance(view, View):
            if not -len(scene.views) <= view < len(scene.views):
                raise InputError(f"There is no view {view}: {self.directory} has 0 to {len(scene.views) - 1}.")
            view = scene.views[view]
        return next(masks_in(view, scene.splats, [scene.tree.select(self._objects(things), scene.object_ids)]))

    def _objects(self, things: tuple[str | int, ...]) -> list[int]:
        if not things:
            raise InputError("Name at least one text or object ID.")
        objects: list[int] = []
        for thing in things:
            if isinstance(thing, str):
                if not (answer := self.find(thing)).matches:
                    raise NoMatchError(f"Nothing in {self.directory} matches “{thing}”: `find` gives the nearest.")
                objects += answer.object_ids
            elif thing in range(len(self._built.tree)):
                objects.append(thing)
            else:
                raise InputError(f"The scene in {self.directory} has no object {thing}.")
        return objects


@dataclass(frozen=True)
class Hit:
    """One scene's answer to one text."""

    scene: Path
    answer: Answer


def open(directory: AnyPath, report: Reporter = silent) -> OpenScene:
    """A scene folder that `build` wrote."""
    return OpenScene(_path(directory), report)


def build(
    capture: AnyPath,
    directory: AnyPath,
    preset: str | Preset | None = None,
    *,
    device: str = "auto",
    splats: AnyPath | None = None,
    sam: str | None = None,
    clip: str | None = None,
    replace: bool = False,
    report: Reporter = silent,
) -> OpenScene:
    """Build a scene, or resume one, and open it. The options are those of `splatpick build`."""
    from .inputs import check_inputs

    capture, directory, file = _path(capture), _path(directory), _path(splats) if splats else None
    check_inputs(capture, file)  # refuses what it can before torch's slow import
    from . import pipeline

    pipeline.build(capture, directory, preset, device, report, sam=sam, clip=clip, splats=file, replace=replace)
    return OpenScene(directory, report)


def export(splats: Splats, path: AnyPath) -> Path:
    """Write a PLY or SPZ file, as its name says."""
    return writers.export(splats, _path(path))


def find(folders: AnyPath | Iterable[AnyPath], *texts: str, report: Reporter | None = None) -> list[Hit]:
    """Every scene's answer to each text: text by text, and the best scene first. A folder may hold many scenes.

    A scene that cannot be searched raises InputError. With a `report`, it is a warning there and the search goes on.
    """
    from threadpoolctl import threadpool_limits

    from .search.wording import read_query

    for text in texts:
        read_query(text)  # an empty text is no scene's fault
    given = [folders] if isinstance(folders, str | os.PathLike) else folders
    scenes = {scene.resolve(): scene for folder in map(_path, given) for scene in scenes_in(folder) or [folder]}

    def search(directory: Path) -> list[Hit] | Notice:
        try:
            scene = OpenScene(directory, report or silent, views=False)
            return [Hit(directory, scene.find(text)) for text in texts]
        except (InputError, OSError) as error:
            if not report:
                raise
            return Notice(f"Skipped {directory}: {error}", warning=True)

    directories = list(scenes.values())
    results = [search(directory) for directory in directories[:1]]  # which encodes the texts for the others
    with threadpool_limits(1, "blas"):  # these products are too small to share between threads
        results += in_parallel(search, directories[1:])
    rows = [result for result in results if not isinstance(result, Notice)]
    for notice in (result for result in results if isinstance(result, Notice)):
        (report or silent)(notice)
    return [hit for hits in zip(*rows) for hit in sorted(hits, key=_rank, reverse=True)]


def scenes_in(folder: Path, depth: int = DEEPEST) -> list[Path]:
    """The finished scenes at or below a folder."""
    try:
        if is_scene_folder(folder):
            return [folder] if (folder / MANIFEST).exists() else []
        below = sorted(path for path in folder.iterdir() if path.info.is_dir()) if depth else []
    except OSError:  # no folder, or one that is closed to us, such as lost+found
        return []
    return [scene for path in below if not path.name.startswith(".") for scene in scenes_in(path, depth - 1)]


def _rank(hit: Hit) -> tuple[bool, float]:
    return bool(hit.answer.matches), max((each.score for each in hit.answer.matches or hit.answer.nearest), default=0)


def _path(path: AnyPath) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111, which raises for "~draft"
