"""What a build starts from, checked as far as listings and headers allow. It imports little, so a refusal is quick."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .capture import capture_files
from .core.errors import InputError
from .formats import check_header, is_splat_file, splat_files


@dataclass(frozen=True)
class Source:
    path: Path
    files: list[Path]

    @cached_property
    def fingerprint(self) -> str:
        """Changes when a file's name, size or time does."""
        return self._hash(lambda file: "{0.st_size}\0{0.st_mtime_ns}".format(file.stat()))

    def digest(self) -> str:
        """Changes only when a file's name or content does, but has to read them all."""
        return self._hash(_content)

    def _hash(self, describe: Callable[[Path], str]) -> str:
        digest, root = hashlib.sha256(), self.path
        for file in self.files:
            name = file.relative_to(root) if file != root and file.is_relative_to(root) else Path(file.name)
            digest.update(os.fsencode(f"{name.as_posix()}\0{describe(file)}\0"))
        return digest.hexdigest()[:32]


def check_inputs(capture: Path, splats: Path | None) -> tuple[Source, Source | None]:
    """The capture, and the splat file if there is one. A capture that is a splat file is both."""
    if not is_splat_file(capture):
        file = _splat_source(splats) if splats else None
        return Source(capture, capture_files(capture)), file
    if splats:
        raise InputError(
            f"{capture} is a splat file already: name the photos that go with {splats}, or one file alone."
        )
    file = _splat_source(capture)
    return file, file


def weights_fingerprint(name: str) -> str:
    if not (file := Path(name)).is_file():
        raise InputError(f"There is no checkpoint at {file}.")
    return Source(file, [file]).fingerprint


def _splat_source(path: Path) -> Source:
    check_header(path)
    return Source(path, [file for file in splat_files(path) if file.exists()])


def _content(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # a photo that cannot be read is skipped by name later
        return ""
