"""Cycles pictures from the photos' cameras."""

from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Object, Scene

from . import links, photos


def set_up(target: Scene, samples: int, percent: int) -> None:
    render = target.render
    render.engine = "CYCLES"  # type: ignore[assignment]
    render.resolution_percentage, render.film_transparent = percent, True
    render.image_settings.file_format, render.image_settings.color_mode = "PNG", "RGBA"
    cycles = target.cycles  # type: ignore[attr-defined]
    cycles.samples = samples
    cycles.use_denoising = False  # splats give their own light, so it would only blur them


def shoot(target: Scene, camera: Object, path: Path, alone: Sequence[Object] = ()) -> Path:
    """Render the scene to a PNG, or else only these of its splat objects."""
    others = [other for other in target.objects if alone and links.holds_splats(other) and other not in alone]
    hidden = [other for other in others if not other.hide_render]
    photos.use(target, camera)
    try:
        for other in hidden:
            other.hide_render = True
        bpy.ops.render.render(scene=target.name)
    finally:
        for other in hidden:
            other.hide_render = False
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not through the scene's output path, in which # and {} stand for other things.
    bpy.data.images["Render Result"].save_render(str(path), scene=target)
    return path
