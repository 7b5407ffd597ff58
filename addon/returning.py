"""Puts extracted objects back where they were cut from."""

import bpy
import numpy as np
from bpy.types import Object

from . import clouds, links, placing
from .core import errors, scene


def put_back(piece: Object, others: list[Object], built: scene.Scene) -> Object:
    """Merge the piece into the nearest whole among `others`, delete it, and return that whole."""
    match = piece[links.EXTRACTED]
    wholes = [*(built.tree.lineages[match][1:] if 0 <= match < len(built.tree) else ()), None]
    homes = [other for other in others if other.get(links.EXTRACTED) in wholes and not other.get(links.COPY)]
    if not homes:
        raise errors.InputError(f"What “{piece.name}” was cut from has been deleted, so it has nowhere to go back to.")
    ids = clouds.column(clouds.of(piece), clouds.SPLAT_ID)
    # Splats that were added since, such as a cap, were never in the scene.
    lacking = (ids >= 0) & (ids < len(built.splats))
    gaps = {home: lacking & ~np.isin(ids, clouds.column(clouds.of(home), clouds.SPLAT_ID)) for home in homes}
    home = min(homes, key=lambda home: (wholes.index(home.get(links.EXTRACTED)), not gaps[home].any(), home.name))
    if piece.get(links.COPY):  # its original may be an object of its own by now
        for other in others:
            if not other.get(links.COPY):
                gaps[home] &= ~np.isin(ids, clouds.column(clouds.of(other), clouds.SPLAT_ID))
    if gaps[home].any():
        placing.copy_points(piece, np.flatnonzero(gaps[home]), home, built)
    delete(piece)
    return home


def delete(piece: Object) -> None:
    """Its children stay where they are."""
    for child in piece.children:
        place = child.matrix_world.copy()
        child.parent, child.matrix_world = None, place
    bpy.data.batch_remove([piece, *([piece.data] if piece.data.users == 1 else [])])
