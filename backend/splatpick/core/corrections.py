"""What a user has put right in a build: which object some splats belong to, and what objects are called."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from .answers import Answer, Match
from .arrays import Ints
from .errors import InputError
from .export import replacing
from .objects import NONE
from .scene import CORRECTIONS, Scene, open_scene


@dataclass(frozen=True)
class Corrections:
    splats: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # (C,) rows of the build
    object_ids: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # (C,) their objects now
    names: dict[int, str] = field(default_factory=dict)

    def applied_to(self, built: Scene) -> Scene:
        if not len(self.splats):
            return built
        object_ids = built.object_ids.copy()
        object_ids[self.splats] = self.object_ids
        return replace(built, object_ids=object_ids)

    def updated(self, later: Self, built: Scene) -> Self:
        """These with the later ones over them."""
        object_ids = later.applied_to(self.applied_to(built)).object_ids
        changed = np.flatnonzero(object_ids != built.object_ids)
        return type(self)(changed, object_ids[changed], self.names | later.names)

    def amend(self, answer: Answer, built: Scene) -> Answer:
        """A search's answer, made to respect the names, and to follow objects that were merged into others."""
        heirs = self._heirs(built)
        matches, nearest = (_inherited(found, heirs, built) for found in (answer.matches, answer.nearest))
        named = [Match(node, 1.0) for node, name in self.names.items() if _plain(name) == _plain(answer.text)]
        named = _inherited(named, heirs, built)
        # Naming one of two oranges "orange" must not hide the other.
        if not _ids(named) <= _ids(matches):
            matches, nearest = named, _inherited(matches + nearest, heirs, built)
        return Answer(answer.text, matches, [match for match in nearest if match.object_id not in _ids(matches)])

    def _heirs(self, built: Scene) -> dict[int, int]:
        """For each object that has lost all its splats, the one that took most of them, or NONE."""
        if not len(self.splats):
            return {}
        tree, before = built.tree, built.object_ids[self.splats]
        emptied = (tree.counts(self.applied_to(built).object_ids) == 0) & (tree.counts(before) > 0)
        return {
            node: int(np.bincount(self.object_ids[tree.select([node], before)] - NONE).argmax()) + NONE
            for node in np.flatnonzero(emptied).tolist()
        }


def corrections_path(directory: Path, uuid: str) -> Path:
    return directory / CORRECTIONS / f"{uuid}.npz"


def save_corrections(directory: Path, built: Scene, corrections: Corrections) -> None:
    with replacing(corrections_path(directory, built.uuid)) as file:
        np.savez(
            file,
            splats=corrections.splats.astype(np.int32),
            object_ids=corrections.object_ids.astype(np.int32),
            named=np.array(list(corrections.names), np.int32),
            names=np.array(list(corrections.names.values()), str),
        )


def load_corrections(directory: Path, built: Scene) -> Corrections:
    path = corrections_path(directory, built.uuid)
    if not path.exists():
        return Corrections()
    try:
        with path.open("rb") as file:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            splats, object_ids, named, names = (arrays[key] for key in ("splats", "object_ids", "named", "names"))
        count = len(built.tree)
        for values, low, high in (splats, 0, len(built.splats)), (object_ids, NONE, count), (named, 0, count):
            if values.ndim != 1 or values.dtype.kind != "i" or ((values < low) | (values >= high)).any():
                raise ValueError("they do not fit the build")
        if splats.shape != object_ids.shape or named.shape != names.shape or names.dtype.kind != "U":
            raise ValueError("their arrays do not fit each other")
    except (ValueError, KeyError, EOFError, OSError, RuntimeError, BadZipFile) as error:
        raise InputError(f"The corrections in {path} cannot be read ({error}): move that file away.") from error
    return Corrections(splats, object_ids, dict(zip(named.tolist(), names.tolist())))


def open_corrected(directory: Path) -> Scene:
    built = open_scene(directory)
    return load_corrections(directory, built).applied_to(built)


def _inherited(matches: list[Match], heirs: dict[int, int], built: Scene) -> list[Match]:
    scores: dict[int, float] = {}
    for match in matches:
        scores.setdefault(heirs.get(match.object_id, match.object_id), match.score)
    scores.pop(NONE, None)
    lineages = built.tree.lineages
    return [Match(node, score) for node, score in scores.items() if scores.keys().isdisjoint(lineages[node][1:])]


def _ids(matches: list[Match]) -> set[int]:
    return {match.object_id for match in matches}


def _plain(text: str) -> list[str]:
    return text.casefold().split()
