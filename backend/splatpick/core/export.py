"""Writing files whole or not at all, and splats in the format that a file's name asks for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError
from .ply import write_ply
from .splats import Splats
from .spz import write_spz

WRITERS = {".ply": write_ply, ".spz": write_spz}


def check_name(path: Path) -> None:
    if path.suffix.lower() not in WRITERS or path.is_dir():
        stem = path.stem or "scene"
        raise InputError(f"Cannot write splats to {path}: name a PLY or SPZ file, such as {stem}.ply or {stem}.spz.")


def export(splats: Splats | list[Splats], path: Path) -> Path:
    """Several sets go into the file one after the other."""
    check_name(path)
    with replacing(path) as file:
        WRITERS[path.suffix.lower()](file, splats if isinstance(splats, list) else [splats])
    return path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
