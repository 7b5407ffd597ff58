"""PlayCanvas's SOG: `meta.json` and a WebP picture for each attribute, in a zip file or a folder."""

import json
import operator
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..core.arrays import Floats, Pixels
from ..core.errors import InputError
from ..core.splats import Splats
from .unpack import between, sigmoid, with_largest

META = "meta.json"
LONGEST_META = 1 << 20
ATTRIBUTES = ("means", "quats", "scales", "sh0", "shN")
PALETTE, PER_ROW = 1 << 16, 64  # sets of harmonics at most, and in each row of their picture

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
        if not isinstance(folder, Path):
            return [path]
        return [folder / META, *(folder / _name(n) for key in ATTRIBUTES if key in meta for n in meta[key]["files"])]


def count(path: Path) -> int:
    with _opened(path) as (_, meta):
        return _count(meta)


def read(path: Path) -> Splats:
    with _opened(path) as (folder, meta):
        number = _count(meta)

        def texels(attribute: str, index: int = 0) -> Pixels:
            pixels = _picture(folder, meta[attribute]["files"][index], number).reshape(-1, 4)
            if len(pixels) < number:
                raise EOFError(f"it promises {number:,} splats, but its pictures hold fewer")
            return pixels[:number]

        logs = _ranged(meta["means"], (texels("means") + 256 * texels("means", 1).astype(np.float32))[:, :3] / 65535)
        turns, rgba = texels("quats"), texels("sh0")
        quats = with_largest(turns[:, :3] / 127.5 - 1, turns[:, 3] & 3)
        scales = np.exp(_values(meta["scales"], texels("scales")[:, :3]))
        colours = _values(meta["sh0"], rgba)
        sh = colours[:, None, :3]
        if "shN" in meta:
            palette = _picture(folder, meta["shN"]["files"][0], 15 * PALETTE)[..., :3]
            palette = palette.reshape(PER_ROW * len(palette), -1, 3)
            labels = texels("shN", 1).view("<u2")[:, 0]
            sh = np.concatenate([sh, _values(meta["shN"], palette)[labels]], 1)
    opacities = rgba[:, 3] / 255 if "codebook" in meta["sh0"] else sigmoid(colours[:, 3])
    return Splats(np.sign(logs) * np.expm1(np.abs(logs)), quats, scales, opacities, sh)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Folder, dict[str, Any]]]:
    def described(folder: Folder) -> tuple[Folder, dict[str, Any]]:
        with (folder / META).open("rb") as file:
            meta = dict(json.loads(file.read(LONGEST_META)))
        if meta.get("version", 1) not in (1, 2):
            raise InputError(f"{path} is SOG version {meta['version']}, and only 1 and 2 are read: export it as a PLY.")
        return folder, meta

    if is_unpacked(path):
        yield described(path if path.is_dir() else path.parent)
    else:
        with zipfile.ZipFile(path) as archive:
            yield described(zipfile.Path(archive))


def _count(meta: dict[str, Any]) -> int:
    return operator.index(meta["count"] if "count" in meta else meta["means"]["shape"][0])


def _name(name: str) -> str:
    if Path(name).name != name:
        raise ValueError(f"{name} lies outside it")
    return name


def _picture(folder: Folder, name: str, needed: int) -> Pixels:
    """(H, W, 4). Writers round the sides up, but one far larger than needed is not decoded."""
    with (folder / _name(name)).open("rb") as file, Image.open(file, formats=["WEBP", "PNG"]) as picture:
        if picture.width * picture.height > 4 * needed + (1 << 16):
            raise ValueError(f"{name} is too large for its splats")
        return np.array(picture.convert("RGBA"))


def _values(attribute: dict[str, Any], codes: Pixels) -> Floats:
    """Version 2 looks bytes up, and version 1 spreads them over a range."""
    if "codebook" in attribute:
        return np.array(attribute["codebook"], np.float32)[codes]
    return _ranged(attribute, codes / np.float32(255))


def _ranged(attribute: dict[str, Any], shares: Floats) -> Floats:
    return between(np.array(attribute["mins"], np.float32), np.array(attribute["maxs"], np.float32), shares)
