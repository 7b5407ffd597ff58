"""The splats of a build that is still training, as an object that never reaches a saved file."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from . import clouds, display
from .core import events, records, scene

NAME = "Splatpick preview"
MARK = "splatpick_preview"
# A camera that looks down at the origin, where the subject of an upright scene is.
VIEWPOINT = np.array(Matrix.Translation((0, 0, 0.4)) @ Matrix.Rotation(1.1, 4, "X") @ Matrix.Translation((0, 0, 2.5)))
MOST = 100_000 if clouds.NATIVE else 30_000  # splats, which load in a few hundredths of a second


def show(target: Scene, preview: events.Preview | scene.Sketch) -> bool:
    """Returns whether the preview has just appeared."""
    try:
        sketch = preview if isinstance(preview, scene.Sketch) else records.load(Path(preview.folder), scene.Sketch)
    except (OSError, ValueError, EOFError):  # a later one has replaced it
        return False
    stride = max(1, -(-len(sketch.splats) // MOST))
    splats = sketch.splats[::stride]
    splats = replace(splats, scales=splats.scales * min(stride**0.5, display.MOST_GROWTH), sh=splats.sh[:, :1])
    shown = next(iter(objects()), None)
    if appears := shown is None:
        shown = bpy.data.objects.new(NAME, bpy.data.pointclouds.new(NAME))
        shown[MARK] = shown.hide_select = shown.hide_render = True
        target.collection.objects.link(shown)
        display.dress(shown, target)
    # In place, as new data would have Blender work out the whole file's dependencies again.
    clouds.fill(clouds.of(shown), splats, np.zeros(len(splats), np.int32))
    shown.matrix_world = Matrix(sketch.upright.tolist())
    return appears


def remove() -> None:
    if shown := objects():
        bpy.data.batch_remove([*shown, *(target.data for target in shown)])


def objects() -> list[Object]:
    return [target for target in bpy.data.objects if target.get(MARK)]
