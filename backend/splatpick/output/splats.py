"""Splat files of what a search found."""

from pathlib import Path

from ..core.answers import Answer
from ..core.export import export
from ..core.files import file_names
from ..core.scene import Scene


def export_matches(scene: Scene, answers: list[Answer], folder: Path, split: bool, suffix: str = ".ply") -> list[Path]:
    """A file for each text that matched, or with `split` for each of its matches."""
    files: list[tuple[str, list[int]]] = []
    for answer in {answer.text: answer for answer in answers if answer.matches}.values():
        if split and len(answer.matches) > 1:
            files += [(f"{answer.text}.{number:03}", [node]) for number, node in enumerate(answer.object_ids, 1)]
        else:
            files.append((answer.text, answer.object_ids))
    names = file_names([text for text, _ in files])
    return [export(scene.extract(objects), folder / f"{name}{suffix}") for name, (_, objects) in zip(names, files)]
