"""Sorting projected splats into the square blocks of a picture, nearest first."""

from typing import NamedTuple

import numpy as np
from numba import prange

from ...core.arrays import Floats, Ints
from ...core.cameras import Camera
from ..jit import inlined, kernel, threaded
from ..maths.pixels import HALF_LOG2_E, LOG_MIN_ALPHA

BLOCK = 32  # px; a block's state stays in the processor's first cache


class Bins(NamedTuple):
    """An entry is one splat in one block. Rows count the V visible splats by depth."""

    splats: Ints  # (V,) each row's splat
    shapes: Floats  # (V, 8) x, y, the conic's a, b and c, log2 opacity, half a chord's length, and the conic's shear
    boxes: Ints  # (V, 4) first and last pixel in x, then in y
    starts: Ints  # (blocks + 1,) where each block's entries begin
    rows: Ints  # (entries,)
    slots: Ints  # (entries,) where an entry's gradient goes; one splat's slots lie together
    first_slots: Ints  # (V + 1,)
    width: int
    height: int


def sort_into_bins(
    camera: Camera, means2d: Floats, conics: Floats, opacities: Floats, depths: Floats, radii: Ints
) -> Bins:
    width, height = camera.width, camera.height
    visible = np.flatnonzero(radii[:, 0])
    keys = depths.view(np.int32)[visible].astype(np.int64) << 32 | visible  # positive floats sort as their bits do
    keys.sort()
    splats = keys.astype(np.int32)
    shapes, boxes = np.empty((len(splats), 8), np.float32), np.empty((len(splats), 4), np.int32)
    _describe(splats, means2d, conics, opacities, radii, width, height, shapes, boxes)
    starts, rows, slots, first_slots = _fill(boxes, -(-width // BLOCK), -(-height // BLOCK))
    return Bins(splats, shapes, boxes, starts, rows, slots, first_slots, width, height)


@inlined
def blocks_along(pixels: int) -> int:
    return (pixels + BLOCK - 1) // BLOCK


@threaded
def _describe(
    splats: Ints,
    means2d: Floats,
    conics: Floats,
    opacities: Floats,
    radii: Ints,
    width: int,
    height: int,
    shapes: Floats,
    boxes: Ints,
) -> None:
    for row in prange(len(splats)):
        i = splats[row]
        x, y, a, b, c = means2d[i, 0], means2d[i, 1], conics[i, 0], conics[i, 1], conics[i, 2]
        level = np.log2(opacities[i])
        shapes[row, 0], shapes[row, 1], shapes[row, 2], shapes[row, 3], shapes[row, 4] = x, y, a, b, c
        shapes[row, 5], shapes[row, 7] = level, -b / a
        shapes[row, 6] = np.sqrt(max(0.0, (level - LOG_MIN_ALPHA) / (HALF_LOG2_E * a)))
        boxes[row, 0] = min(max(x - radii[i, 0] + 0.5, 0), width - 1)
        boxes[row, 1] = min(max(x + radii[i, 0] - 0.5, 0), width - 1)
        boxes[row, 2] = min(max(y - radii[i, 1] + 0.5, 0), height - 1)
        boxes[row, 3] = min(max(y + radii[i, 1] - 0.5, 0), height - 1)


@kernel
def _fill(boxes: Ints, across: int, down: int) -> tuple[Ints, Ints, Ints, Ints]:
    # Each box adds one to a rectangle of blocks: mark its corners, then sum along both axes.
    corners, first_slots = np.zeros((down + 1, across + 1), np.int64), np.zeros(len(boxes) + 1, np.int64)
    for row in range(len(boxes)):
        x0, x1 = boxes[row, 0] // BLOCK, boxes[row, 1] // BLOCK + 1
        y0, y1 = boxes[row, 2] // BLOCK, boxes[row, 3] // BLOCK + 1
        corners[y0, x0] += 1
        corners[y0, x1] -= 1
        corners[y1, x0] -= 1
        corners[y1, x1] += 1
        first_slots[row + 1] = first_slots[row] + (x1 - x0) * (y1 - y0)
    starts, cursors, above = (
        np.zeros(across * down + 1, np.int64),
        np.empty(across * down, np.int64),
        np.zeros(across, np.int64),
    )
    for y in range(down):
        run = 0
        for x in range(across):
            run += corners[y, x]
            above[x] += run
            cursors[y * across + x] = starts[y * across + x]
            starts[y * across + x + 1] = starts[y * across + x] + above[x]

    rows, slots = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int32)
    slot = 0
    for row in range(len(boxes)):
        for y in range(boxes[row, 2] // BLOCK, boxes[row, 3] // BLOCK + 1):
            for block in range(y * across + boxes[row, 0] // BLOCK, y * across + boxes[row, 1] // BLOCK + 1):
                rows[cursors[block]], slots[cursors[block]] = row, slot
                cursors[block] += 1
                slot += 1
    return starts, rows, slots, first_slots
