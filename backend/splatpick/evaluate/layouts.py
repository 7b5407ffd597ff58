"""Reading the benchmarks' labels."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..core.arrays import Bools
from ..core.errors import InputError

LARGEST = 16_384  # px along a labelled photo's edge


@dataclass(frozen=True)
class Label:
    photo: str  # its name's stem
    text: str
    mask: Bools
    boxes: list[list[float]]  # x1, y1, x2, y2


def read_lerf(folder: Path) -> list[Label]:
    """A folder of `frame_N.json`. The polygons of one category are joined."""
    labels: list[Label] = []
    for path in sorted(folder.glob("[!.]*.json", case_sensitive=False)):
        try:
            data = json.loads(path.read_bytes())
            labels += _lerf_labels(data["info"], data["objects"])
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            raise InputError(f"{path} is not a LERF-OVS label file ({type(error).__name__}: {error}).") from error
    return labels


def _lerf_labels(info: dict[str, Any], objects: list[dict[str, Any]]) -> Iterator[Label]:
    size = int(info["width"]), int(info["height"])
    if min(size) < 1 or max(size) > LARGEST:
        raise ValueError(f"its width and height must be from 1 to {LARGEST}")
    texts = [_tidy(each["category"]) if isinstance(each["category"], str) else "" for each in objects]
    if not all(texts):
        raise ValueError(f"object {texts.index('') + 1} names no category")
    for text in dict.fromkeys(texts):
        own, image = [each for each, name in zip(objects, texts) if name == text], Image.new("1", size)
        for each in own:
            ImageDraw.Draw(image).polygon(np.asarray_chkfinite(each["segmentation"], float).ravel().tolist(), 1)
        boxes = np.asarray_chkfinite([each["bbox"] for each in own], float).reshape(-1, 4).tolist()
        yield Label(Path(info["name"]).stem, text, np.asarray(image), boxes)


def read_ovs(folder: Path) -> tuple[list[str], list[Label]]:
    """The classes in `classes.txt`, and each `NN/CLASS.png`."""
    try:
        lines = (folder / "classes.txt").read_text("utf-8-sig").splitlines()
    except UnicodeError as error:
        raise InputError(f"{folder / 'classes.txt'} is not UTF-8 text: save it as that.") from error
    classes, labels = list(dict.fromkeys(filter(None, map(_tidy, lines)))), []
    for path in sorted(folder.glob("*/[!.]*.png", case_sensitive=False)):
        if _tidy(path.stem) not in classes:
            raise InputError(f"{path} is the mask of a class that {folder / 'classes.txt'} does not list.")
        try:
            with Image.open(path) as image:
                labels.append(Label(path.parent.name, _tidy(path.stem), np.asarray(image.convert("L")) > 127, []))
        except OSError as error:
            raise InputError(f"{path} is not a readable picture ({error}): copy it again.") from error
    return classes, labels


def _tidy(text: str) -> str:
    """The same however it was typed. macOS also stores a file name's accents apart from their letters."""
    return " ".join(unicodedata.normalize("NFC", text).split())
