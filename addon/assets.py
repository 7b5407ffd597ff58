"""Extracted objects as assets."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from . import links
from .core import scene


def mark_as_asset(piece: Object) -> None:
    """The preview is the object's thumbnail from the photos, which needs no render and no window."""
    piece.asset_mark()
    piece.asset_data.tags.new("Gaussian splats", skip_if_exists=True)
    link = links.of(piece)
    path = link and scene.thumbnail_path(link.folder, piece[links.EXTRACTED])
    if not (path and path.is_file()):
        piece.asset_generate_preview()
        return
    image: Any = bpy.data.images.load(str(path))
    pixels = np.empty(image.size[0] * image.size[1] * 4, np.float32)
    image.pixels.foreach_get(pixels)
    preview: Any = piece.preview_ensure()
    preview.image_size = image.size[:]
    preview.image_pixels_float.foreach_set(pixels)
    bpy.data.images.remove(image)
