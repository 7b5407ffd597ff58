"""Kernels that list the square blocks of the picture that each splat touches. A row is a splat's place by depth."""

import math

import numpy as np
from numba import cuda

from ...core.arrays import Floats, Ints
from ..jit import inlined
from ..maths import ONE, ZERO

BLOCK = 32  # px; large, so that there is little to sort


@inlined
def _blocks(centre: float, radius: int, count: float) -> tuple[int, int]:
    """The range of blocks along one axis."""
    low, high = (centre - np.float32(radius)) / np.float32(BLOCK), (centre + np.float32(radius)) / np.float32(BLOCK)
    return int(min(max(low, ZERO), count - ONE)), int(min(max(high, ZERO), count - ONE)) + 1


def describe(
    blocks: tuple,
    order: Ints,
    means2d: Floats,
    conics: Floats,
    opacities: Floats,
    radii: Ints,
    shapes: Floats,
    counts: Ints,
) -> None:
    """Fill each visible splat's shape (x, y, the conic's a, b and c, log2 opacity), and each row's count of blocks."""
    row = cuda.grid(1)
    if row < len(order):
        i = order[row]
        counts[row] = 0
        if radii[i, 0]:
            shapes[i, 0], shapes[i, 1], shapes[i, 5] = means2d[i, 0], means2d[i, 1], math.log2(opacities[i])
            shapes[i, 2], shapes[i, 3], shapes[i, 4] = conics[i, 0], conics[i, 1], conics[i, 2]
            left, right = _blocks(means2d[i, 0], radii[i, 0], blocks[0])
            top, bottom = _blocks(means2d[i, 1], radii[i, 1], blocks[1])
            counts[row] = (right - left) * (bottom - top)


def enter(blocks: tuple, order: Ints, means2d: Floats, radii: Ints, ends: Ints, keys: Ints, splats: Ints) -> None:
    """Write an entry for each of a row's blocks, as far as there is room. `ends` is the counts' running sum."""
    row = cuda.grid(1)
    if row < len(order):
        i, slot = order[row], ends[row]
        if radii[i, 0] and slot <= len(keys):
            left, right = _blocks(means2d[i, 0], radii[i, 0], blocks[0])
            top, bottom = _blocks(means2d[i, 1], radii[i, 1], blocks[1])
            for y in range(top, bottom):
                for x in range(left, right):
                    slot -= 1
                    keys[slot], splats[slot] = y * int(blocks[0]) + x, i
