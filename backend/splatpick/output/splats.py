"""Splat files of a scene, or of what a search found."""

from pathlib import Path

from ..core.answers import Answer
from ..core.errors import InputError
from ..core.scene import Scene
from ..core.splats import Splats
from ..formats.ply import write_ply
from .files import file_names, replacing


def export(splats: Splats, path: Path) -> Path:
    if path.suffix.lower() != ".ply":
        raise InputError(f"Splats are written as PLY: name a file such as {path.stem or 'scene'}.ply.")
    with replacing(path) as file:
        write_ply(file, splats)
    return path


def export_matches(scene: Scene, answers: list[Answer], folder: Path, split: bool) -> list[Path]:
    """A file for each text that matched, or with `split` for each of its matches."""
    files: list[tuple[str, list[int]]] = []
    for answer in {answer.text: answer for answer in answers if answer.matches}.values():
        if split and len(answer.matches) > 1:
            files += [(f"{answer.text}.{number:03}", [node]) for number, node in enumerate(answer.object_ids, 1)]
        else:
            files.append((answer.text, answer.object_ids))
    names = file_names([text for text, _ in files])
    return [export(scene.extract(objects), folder / f"{name}.ply") for name, (_, objects) in zip(names, files)]
