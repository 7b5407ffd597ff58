"""Finding the COLMAP models of a capture, and the photos that they list."""

from pathlib import Path

from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Reporter

from .colmap_files import Model, read_binary, read_text
from .files import PhotoIndex, natural_key
from .solves import Shot, Solve


def find_models(root: Path) -> list[Path]:
    """The folders that hold a model, from the first of the usual places that has any."""
    for place in (root / "sparse", root / "colmap" / "sparse", root / "colmap", root):
        numbered = sorted(place.glob("[0-9]*/"), key=lambda folder: natural_key(folder.name))
        if models := [folder for folder in (place, *numbered) if _suffix(folder)]:
            return models
    return []


def model_files(folder: Path) -> list[Path]:
    files = [folder / f"{stem}{_suffix(folder)}" for stem in ("cameras", "images", "points3D")]
    return [file for file in files if file.is_file()]


def read_solve(folders: list[Path], index: PhotoIndex, report: Reporter) -> Solve:
    folder, model = read_largest(folders)
    if len(folders) > 1:
        report(Notice(f"Found {len(folders)} COLMAP models, and took the largest: {folder}."))
    shots = [Shot(photo, *camera) for name, camera in model.cameras.items() if (photo := index.find(name))]
    missing = len(model.cameras) - len(shots)
    if missing:
        report(Notice(f"{missing} of the photos that {folder} lists are missing.", warning=True))
    unplaced = max(0, len(index.paths) - len(shots))
    return Solve(shots, len(model.cameras) + unplaced, model.points, model.colours, unplaced)


def read_largest(folders: list[Path]) -> tuple[Path, Model]:
    folder, model = max(((folder, _read(folder)) for folder in folders), key=lambda pair: len(pair[1].cameras))
    if not model.cameras:
        raise InputError(f"The COLMAP model in {folder} lists no images: solve or export it again.")
    return folder, model


def _suffix(folder: Path) -> str | None:
    return next(
        (s for s in (".bin", ".txt") if all((folder / f"{n}{s}").is_file() for n in ("cameras", "images"))), None
    )


def _read(folder: Path) -> Model:
    return read_text(folder) if _suffix(folder) == ".txt" else read_binary(folder)
