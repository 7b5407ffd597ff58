"""Anti-aliased mattes, for photos, a video's frames, or a shot made in Blender."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..capture.lenses import covering_camera, to_photo
from ..core.arrays import Bools, Floats
from ..core.cameras import View
from ..core.edits import Shot
from ..core.events import Reporter, tracked
from ..core.files import file_names
from ..core.scene import Scene
from ..core.transforms import transformed
from ..render.stills import coverage
from .pictures import save, view_paths

HAZE = 0.1  # the share of a pixel below which a matte is black, and within which of the whole it is white


def write_mattes(scene: Scene, found: dict[str, Bools], views: list[View], folder: Path, report: Reporter) -> None:
    """A folder for each text's splats, with a picture for each view in the original's pixels."""
    for view, path in tracked(list(zip(views, view_paths(views))), "Drawing mattes", report):
        shares = coverage(scene.splats, list(found.values()), covering_camera(view))
        for name, share in zip(file_names(list(found)), shares):
            save(_matte(to_photo(share, view)), folder / name / f"{path}.png")


def write_shot(shot: Shot, text: str, folder: Path, report: Reporter) -> None:
    splats = transformed(shot.splats, np.eye(4))
    placed = np.tile(np.eye(4), (len(shot.ends), 1, 1))
    parts = [slice(start, end) for start, end in zip([0, *shot.ends], shot.ends)]
    for index, frame in tracked(list(enumerate(shot.frames)), "Drawing mattes", report):
        for part, was, matrix in zip(parts, placed, shot.matrices[index]):
            if (matrix != was).any() and np.linalg.det(matrix):
                was[:] = matrix
                for values, moved in zip(vars(splats).values(), vars(transformed(shot.splats[part], matrix)).values()):
                    values[part] = moved
        shown = np.repeat(np.linalg.det(shot.matrices[index]) != 0, np.diff(shot.ends, prepend=0))
        depths = frame.camera.project(splats.means)[1]
        splats.opacities[:] = shot.splats.opacities * (shown & (frame.near < depths) & (depths < frame.far))
        share = next(coverage(splats, [shot.chosen], frame.camera))
        save(_matte(share), folder / file_names([text])[0] / f"{frame.number:05}.png")


def _matte(share: Floats) -> Image.Image:
    return Image.fromarray((((share - HAZE) / (1 - 2 * HAZE)).clip(0, 1) * 255 + 0.5).astype(np.uint8))
