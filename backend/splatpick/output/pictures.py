"""Masks and renders, in the pixels of the original photos."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from ..capture.lenses import covering_camera, to_photo
from ..core.answers import Answer
from ..core.arrays import Bools, Floats
from ..core.cameras import View
from ..core.events import Reporter, tracked
from ..core.export import replacing
from ..core.files import file_names
from ..core.scene import Scene
from ..core.splats import Splats
from ..render.stills import colour_picture, coverage


def view_paths(views: list[View]) -> list[Path]:
    """Each photo's stem, under as many of its folders as tell the photos apart, and with its suffix if that has to."""
    names = [PurePosixPath(view.name.lstrip("/")) for view in views]
    shared = len(PurePosixPath(posixpath.commonpath([name.parent for name in names])).parts)
    stems = Counter(name.with_suffix("") for name in names)
    kept = [(name.with_suffix("") if stems[name.with_suffix("")] == 1 else name).parts[shared:] for name in names]
    return [Path(*(file_names([part])[0] for part in parts)) for parts in kept]


def selections(scene: Scene, answers: list[Answer]) -> dict[str, Bools]:
    """The splats of each text that matched."""
    return {answer.text: scene.tree.select(answer.object_ids, scene.object_ids) for answer in answers if answer.matches}


def masks_in(view: View, splats: Splats, chosen: list[Bools]) -> Iterator[Bools]:
    """Where each selection of the splats is seen."""
    return (to_photo(share, view) > 0.5 for share in coverage(splats, chosen, covering_camera(view)))


def write_masks(scene: Scene, answers: list[Answer], views: list[View], folder: Path, report: Reporter) -> list[Path]:
    """White where a text's objects are seen, for each view and each text that matched."""
    found, files = selections(scene, answers), []
    for view, path in tracked(list(zip(views, view_paths(views))) if found else [], "Drawing masks", report):
        for name, mask in zip(file_names(list(found)), masks_in(view, scene.splats, list(found.values()))):
            files.append(folder / path / f"{name}.png")
            save(Image.fromarray(mask.astype(np.uint8) * 255), files[-1])
    return files


def write_renders(splats: Splats, views: list[View], folder: Path, report: Reporter) -> None:
    for view, path in tracked(list(zip(views, view_paths(views))), "Rendering", report):
        save(as_image(to_photo(colour_picture(splats, covering_camera(view)), view)), folder / f"{path}.png")


def as_image(picture: Floats) -> Image.Image:
    """RGBA from premultiplied floats."""
    return Image.frombytes(
        "RGBa", picture.shape[1::-1], (picture.clip(0, 1) * 255 + 0.5).astype(np.uint8).tobytes()
    ).convert("RGBA")


def save(image: Image.Image, path: Path) -> None:
    with replacing(path) as file:
        image.save(file, "PNG", compress_level=1)
