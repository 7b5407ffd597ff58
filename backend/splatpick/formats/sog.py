"""PlayCanvas's SOG: `meta.json` and a WebP picture for each attribute, in a zip file or a folder. gsply decodes it."""

import json
import operator
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from ..core.errors import InputError
from ..core.splats import Splats
from .decoded import from_gsply

META = "meta.json"
LONGEST_META = 1 << 20
ATTRIBUTES = ("means", "quats", "scales", "sh0", "shN")
PALETTE = 15 << 16  # pixels of the harmonics' palette, at most

type Folder = Path | zipfile.Path


def is_unpacked(path: Path) -> bool:
    """Whether this is a SOG's folder, or the `meta.json` in it. Captures have such files too."""
    meta = path / META if path.is_dir() else path
    if meta.name != META or not meta.is_file():
        return False
    with meta.open("rb") as file:
        return b'"sh0"' in file.read(LONGEST_META)


def files(path: Path) -> list[Path]:
    with _opened(path) as (folder, meta):
        return [folder / name for name in (META, *_pictures(meta))] if isinstance(folder, Path) else [path]


def count(path: Path) -> int:
    with _opened(path) as (_, meta):
        return _count(meta)


def read(path: Path) -> Splats:
    from gsply import sogread  # takes longer to import than a refusal may

    with _opened(path) as (folder, meta):
        _check(folder, meta)
    return from_gsply(sogread(path))


def _check(folder: Folder, meta: dict[str, Any]) -> None:
    """gsply decodes pictures of any size, and looks into these tables without minding their ends."""
    for name in _pictures(meta):
        with (folder / name).open("rb") as file, Image.open(file, formats=["WEBP"]) as picture:
            if picture.width * picture.height > 4 * _count(meta) + PALETTE:  # writers round the sides up
                raise ValueError(f"{name} is too large for its splats")
    for attribute, channels in ("scales", 3), ("sh0", 4):
        lengths = {"codebook": 256} if "version" in meta else {"mins": channels, "maxs": channels}
        if any(len(meta[attribute][table]) < length for table, length in lengths.items()):
            raise ValueError(f"its table of {attribute} is too short")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Folder, dict[str, Any]]]:
    def described(folder: Folder) -> tuple[Folder, dict[str, Any]]:
        with (folder / META).open("rb") as file:
            meta = dict(json.loads(file.read(LONGEST_META)))
        if meta.get("version", 2) != 2:  # the first has no number
            raise InputError(f"{path} is SOG version {meta['version']}, and only 1 and 2 are read: export it as a PLY.")
        return folder, meta

    if is_unpacked(path):
        yield described(path if path.is_dir() else path.parent)
    else:
        with zipfile.ZipFile(path) as archive:
            yield described(zipfile.Path(archive))


def _count(meta: dict[str, Any]) -> int:
    return operator.index(meta["count"] if "version" in meta else meta["means"]["shape"][0])


def _pictures(meta: dict[str, Any]) -> list[str]:
    names = [name for attribute in ATTRIBUTES if attribute in meta for name in meta[attribute]["files"]]
    if outside := [name for name in names if Path(name).name != name]:
        raise ValueError(f"{outside[0]} lies outside it")
    return names
