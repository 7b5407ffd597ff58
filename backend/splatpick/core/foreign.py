"""A scene folder may come from anyone. These checks raise ValueError for what no build would have written."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import numpy as np

from . import limits
from .cameras import View
from .objects import NONE, Bags, ObjectTree
from .splats import Splats

REPOSITORY = re.compile(r"(?a)(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}")  # a model's name, which is never a path
DEEPEST = 200  # wholes that an object may be a part of


def check_plain(paths: Iterable[Path | os.DirEntry[str]], below: bool = True) -> None:
    """A link could lead out of the folder, and a pipe or a device could be read for ever."""
    for path in paths:
        if path.is_symlink() or path.is_junction() or not (path.is_file() or path.is_dir() or not Path(path).exists()):
            raise ValueError(f"{path.name} is a link or a special file")
        if below and path.is_dir():
            with os.scandir(path) as entries:
                check_plain(entries)


def check_arrays(splats: Splats, object_ids: np.ndarray, tree: ObjectTree, bags: Bags, upright: np.ndarray) -> None:
    """Reads no splat, as a search needs none."""
    if any(array.dtype != np.float32 for array in vars(splats).values()):
        raise ValueError("the splats are not float32")
    if any(
        array.dtype.kind != "i" or array.ndim != 1 or not array.dtype.isnative
        for array in (object_ids, tree.parents, bags.offsets)
    ):
        raise ValueError("the IDs are not integers")
    if upright.shape != (4, 4) or bags.embeddings.ndim != 2 or not bags.embeddings.shape[1]:
        raise ValueError("an array has the wrong shape")
    in_place = [] if bags.in_place is None else [bags.in_place]
    if any(array.shape != (len(tree), bags.embeddings.shape[1]) for array in in_place):
        raise ValueError("the bags do not fit the objects")
    for array in upright, bags.embeddings, *in_place, *vars(bags.traits).values():
        if array.dtype.kind not in "fbi" or not np.isfinite(array).all():
            raise ValueError("an array holds something else than numbers")
    if not REPOSITORY.fullmatch(bags.model):
        raise ValueError("its model's name is not one")
    wholes = tree.parents
    for _ in range(DEEPEST):
        if not len(wholes := tree.parents[wholes[wholes != NONE]]):
            return
    raise ValueError("its objects are nested too deeply")


def check_views(views: list[View]) -> None:
    if not views:
        raise ValueError("it has no views")
    for view in views:
        if not PurePosixPath(view.name).name:
            raise ValueError("a view has no name")
        camera = view.camera
        sized = all(
            min(each.width, each.height) > 0 and each.width * each.height <= limits.PIXELS
            for each in (camera, view.lens)
        )
        numbers = camera.fx, camera.fy, camera.cx, camera.cy, *camera.pose, *view.lens.params
        if not sized or len(camera.pose) != 12 or min(camera.fx, camera.fy) <= 0 or not np.isfinite(numbers).all():
            raise ValueError(f"the camera of {view.name!r:.60} is not one")
