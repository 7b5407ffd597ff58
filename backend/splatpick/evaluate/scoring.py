"""The benchmarks' figures, as percentages averaged over the labelled pairs of a photo and a text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import uniform_filter

from ..capture.lenses import covering_camera, to_photo
from ..core.arrays import Bools, Floats, Ints
from ..core.cameras import View
from ..core.errors import InputError
from ..core.events import Reporter, tracked
from ..core.scene import Scene
from ..output.pictures import as_image
from ..output.sheets import sheet
from ..render.stills import colour_picture, coverage
from ..search import Index
from .layouts import Label, read_lerf, read_ovs

SOLID = 0.7  # alpha from which a pixel of a 3D selection counts
CELL = 224  # px


@dataclass(frozen=True)
class Result:
    figures: dict[str, float]
    mask: Bools


def evaluate(scene: Scene, folder: Path, report: Reporter) -> tuple[dict[str, float], Image.Image]:
    """The figures, and a sheet: white where mask and label agree, red for the mask alone, blue for the label alone."""
    folder = folder / "segmentations" if (folder / "segmentations").is_dir() else folder
    classes, labels = read_ovs(folder) if (folder / "classes.txt").is_file() else ([], read_lerf(folder))
    if not labels:
        raise InputError(f"{folder} holds neither LERF-OVS's frame_N.json files nor 3D-OVS's segmentations.")
    views = {Path(view.name).stem: view for view in scene.views}
    if missing := sorted({label.photo for label in labels} - views.keys()):
        raise InputError(f"The scene has no photo named {missing[0]}: build it from all the benchmark's photos.")
    index = Index(scene, report)
    score = _ovs_scorer(scene, index, classes) if classes else _lerf_scorer(scene, index)
    pictures = {
        photo: as_image(colour_picture(scene.splats, views[photo].camera.within(CELL))).convert("RGB")
        for photo in {label.photo for label in labels}
    }
    rows, cells = [], []
    for label in tracked(labels, "Scoring", report):
        result = score(label, views[label.photo])
        rows.append(result.figures)
        cells.append(_cell(pictures[label.photo], label, result.mask))
    figures = {name: round(100 * float(np.mean([row[name] for row in rows])), 2) for name in rows[0]}
    return figures | {"pairs": len(rows)}, sheet(cells, min(8, len(cells)), CELL)


type Scorer = Callable[[Label, View], Result]


def _lerf_scorer(scene: Scene, index: Index) -> Scorer:
    def score(label: Label, view: View) -> Result:
        objects = index.find(label.text).best_guess  # everything that the benchmark asks for is there
        camera = covering_camera(view)
        [share] = coverage(scene.splats, [scene.tree.select(objects, scene.object_ids)], camera)
        share, alone = (
            _fitted(each, view, label.mask.shape)
            for each in (share, colour_picture(scene.extract(objects), camera)[..., 3])
        )
        y, x = np.unravel_index(uniform_filter(share, 30).argmax(), share.shape)
        figures = {
            "miou": _iou(share > 0.5, label.mask),
            "localisation": float(any(x1 <= x <= x2 and y1 <= y <= y2 for x1, y1, x2, y2 in label.boxes)),
            "selection_miou": _iou(alone > SOLID, label.mask),
        }
        return Result(figures, share > 0.5)

    return score


def _ovs_scorer(scene: Scene, index: Index, classes: list[str]) -> Scorer:
    """Each splat takes the class that fits one of its objects best, and each pixel the class that draws most of it."""
    strengths = np.array([index.strengths(text) for text in classes])
    best = [int(strengths[:, lineage].max(1).argmax()) for lineage in scene.tree.lineages]
    splat_classes = np.array([*best, -1])[scene.object_ids]

    @lru_cache(1)  # the labels come photo by photo
    def pixel_classes(view: View, shape: tuple[int, ...]) -> Ints:
        shares = coverage(scene.splats, [splat_classes == k for k in range(len(classes))], covering_camera(view))
        return np.argmax([_fitted(share, view, shape) for share in shares], 0)

    def score(label: Label, view: View) -> Result:
        mask = pixel_classes(view, label.mask.shape) == classes.index(label.text)
        return Result({"miou": _iou(mask, label.mask)}, mask)

    return score


def _fitted(plane: Floats, view: View, shape: tuple[int, ...]) -> Floats:
    """In a label's pixels, as a scene may be built from scaled-down photos."""
    image = Image.fromarray(to_photo(plane, view).astype(np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def _iou(a: Bools, b: Bools) -> float:
    return float((a & b).sum() / (a | b).sum()) if (a | b).any() else 1.0


def _cell(picture: Image.Image, label: Label, mask: Bools) -> tuple[str, Image.Image]:
    marks = Image.fromarray(np.dstack([mask, mask & label.mask, label.mask]).astype(np.uint8) * 255)
    blended = Image.blend(picture, marks.resize(picture.size), 0.6)
    return f"{label.text}: {100 * _iou(mask, label.mask):.0f}", ImageOps.pad(blended, (CELL, CELL))
