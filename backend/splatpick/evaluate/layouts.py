"""Reading the benchmarks' labels."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..core.arrays import Bools
from ..core.errors import InputError


@dataclass(frozen=True)
class Label:
    photo: str  # its name's stem
    text: str
    mask: Bools
    boxes: list[list[float]]  # x1, y1, x2, y2


def read_lerf(folder: Path) -> list[Label]:
    """A folder of `frame_N.json`. The polygons of one category are joined."""
    labels = []
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            data = json.loads(path.read_bytes())
            info, objects = data["info"], data["objects"]
            for text in dict.fromkeys(each["category"] for each in objects):
                own, image = (
                    [each for each in objects if each["category"] == text],
                    Image.new("1", (info["width"], info["height"])),
                )
                for each in own:
                    ImageDraw.Draw(image).polygon(np.ravel(each["segmentation"]).tolist(), 1)
                boxes = np.array([each["bbox"] for each in own], float).reshape(-1, 4).tolist()
                labels.append(Label(Path(info["name"]).stem, text, np.asarray(image), boxes))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a LERF-OVS label file ({type(error).__name__}: {error}).") from error
    return labels


def read_ovs(folder: Path) -> tuple[list[str], list[Label]]:
    """The classes in `classes.txt`, and each `NN/CLASS.png`."""
    try:
        lines = (folder / "classes.txt").read_text("utf-8-sig").splitlines()
    except UnicodeError as error:
        raise InputError(f"{folder / 'classes.txt'} is not UTF-8 text: save it as that.") from error
    classes, labels = list(dict.fromkeys(filter(None, map(str.strip, lines)))), []
    for path in sorted(folder.glob("*/[!.]*.png")):
        if path.stem not in classes:
            raise InputError(f"{path} is the mask of a class that {folder / 'classes.txt'} does not list.")
        with Image.open(path) as image:
            labels.append(Label(path.parent.name, path.stem, np.asarray(image.convert("L")) > 127, []))
    return classes, labels
