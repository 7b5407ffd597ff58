"""What a build starts from, checked as far as listings and headers allow. It imports little, so a refusal is quick."""

from dataclasses import dataclass
from pathlib import Path

from .capture import fingerprint, fingerprint_of
from .core.errors import InputError
from .formats import check_header, is_splat_file, splat_files


@dataclass(frozen=True)
class Source:
    path: Path
    fingerprint: str  # changes when one of its files does


def check_inputs(capture: Path, splats: Path | None) -> tuple[Source, Source | None]:
    """The capture, and the splat file if there is one. A capture that is a splat file is both."""
    if not is_splat_file(capture):
        file = _splat_source(splats) if splats else None
        return Source(capture, fingerprint(capture)), file
    if splats:
        raise InputError(
            f"{capture} is a splat file already: name the photos that go with {splats}, or one file alone."
        )
    file = _splat_source(capture)
    return file, file


def _splat_source(path: Path) -> Source:
    check_header(path)
    return Source(path, fingerprint_of([file for file in splat_files(path) if file.exists()], path))


def weights_fingerprint(name: str) -> str:
    if not (file := Path(name)).is_file():
        raise InputError(f"There is no checkpoint at {file}.")
    return fingerprint_of([file], file)
