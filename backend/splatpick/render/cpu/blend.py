"""Alpha blending of any number of channels, and its gradient.

A thread takes one block of the picture, and walks through its splats from the front. Each splat visits only the 4×4
tiles that it touches, one tile to a vector. The backward pass walks the same way, so nothing is stored per pixel, and
a splat's gradient stays in registers until it leaves the block.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import parallel_chunksize, prange

from ...core.arrays import Floats, Ints
from ..constants import MAX_ALPHA, MIN_CLEAR
from ..jit import inlined, threaded
from ..maths.pixels import GEOMETRY, LOG_MIN_ALPHA, falloff, log_alpha_slope
from .bins import BLOCK, Bins, blocks_along
from .lanes import WIDTH, Lanes, all_less, exp2, fill, load, magnitude, store, total, where_less

TILE = 4
TILES = BLOCK // TILE  # along a block's edge

_LANE_X = np.tile(np.arange(TILE, dtype=np.float32), TILE) + 0.5
_LANE_Y = np.repeat(np.arange(TILE, dtype=np.float32), TILE) + 0.5


@inlined
def _scratch(size: int) -> Floats:
    """Zeros that start on a cache line, as a vector that straddles two is slow."""
    memory = np.zeros(size + WIDTH, np.float32)
    return memory[-np.int64(memory.ctypes.data) // 4 % WIDTH :]


@inlined
def _lane(x: int, y: int, planes: int) -> int:
    """Where a block's state keeps the first plane of a pixel. Each tile has its planes side by side."""
    return (y // TILE * TILES + x // TILE) * planes * WIDTH + y % TILE * TILE + x % TILE


@inlined
def span(shape: tuple, first: int, last: int, tile_y: int) -> tuple[int, int]:
    """The tiles of one row that a splat may touch: its ellipse lies within a sheared strip, and within its box."""
    x, y, _, _, _, _, chord, shear = shape
    middle = x + shear * (np.float32(tile_y * TILE + TILE // 2) - y) - np.float32(0.5)
    reach = chord + abs(shear) * np.float32((TILE - 1) / 2)
    low = min(max(middle - reach + np.float32(1), np.float32(first)), np.float32(BLOCK))
    high = max(min(middle + reach, np.float32(last)), np.float32(-1))
    return int(low) // TILE, int(high) // TILE + 1


@inlined
def placed(shapes: Floats, boxes: Ints, row: int, left: int, top: int) -> tuple[tuple, int, int, int, int]:
    """A splat's shape in a block's pixels, its first and last pixel across, and its range of tile rows."""
    x, y = shapes[row, 0] - np.float32(left), shapes[row, 1] - np.float32(top)
    shape = x, y, shapes[row, 2], shapes[row, 3], shapes[row, 4], shapes[row, 5], shapes[row, 6], shapes[row, 7]
    first, last = max(boxes[row, 0] - left, 0), min(boxes[row, 1] - left, BLOCK - 1)
    return shape, first, last, max(boxes[row, 2] - top, 0) // TILE, min(boxes[row, 3] - top, BLOCK - 1) // TILE + 1


@inlined
def alpha_over(shape: tuple, tile_x: int, tile_y: int) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """A splat's alpha over a tile, the pixels' offsets from its centre, and the conic times those offsets."""
    x, y, a, b, c, level, _, _ = shape
    dx, dy = load(_LANE_X, 0) - x + tile_x * TILE, load(_LANE_Y, 0) - y + tile_y * TILE
    power, u, v = falloff(a, b, c, level, dx, dy)
    alpha = exp2(power)
    return where_less(power, LOG_MIN_ALPHA, 0, where_less(alpha, MAX_ALPHA, alpha, MAX_ALPHA)), dx, dy, u, v


class Kernels(NamedTuple):
    forward: Callable[..., None]
    backward: Callable[..., None]


@cache
def kernels(count: int) -> Kernels:
    """The kernels for this many channels, a constant so that their loops unroll."""

    @threaded
    def forward(shapes: Floats, boxes: Ints, starts: Ints, rows: Ints, channels: Floats, picture: Floats) -> None:
        """Fill `picture`, (count + 1, H, W), whose last plane is alpha. `channels` has the bins' rows."""
        _, height, width = picture.shape
        planes = count + 1  # transmittance, then the channels
        for block in prange(len(starts) - 1):
            left, top = np.int64(block) % blocks_along(width) * BLOCK, np.int64(block) // blocks_along(width) * BLOCK
            state = _scratch(BLOCK * BLOCK * planes)
            for tile in range(TILES * TILES):
                store(state, tile * planes * WIDTH, fill(1))
            for entry in range(starts[block], starts[block + 1]):
                row = np.uint32(rows[entry])
                shape, first, last, first_y, end_y = placed(shapes, boxes, row, left, top)
                for tile_y in range(first_y, end_y):
                    first_x, end_x = span(shape, first, last, tile_y)
                    for tile_x in range(first_x, end_x):
                        at = (tile_y * TILES + tile_x) * planes * WIDTH
                        clear = load(state, at)
                        if all_less(clear, MIN_CLEAR):
                            continue
                        weight = alpha_over(shape, tile_x, tile_y)[0] * clear
                        store(state, at, clear - weight)
                        for k in range(count):
                            plane = at + (k + 1) * WIDTH
                            store(state, plane, load(state, plane) + weight * channels[row, k])
            for y in range(min(BLOCK, height - top)):
                for x in range(min(BLOCK, width - left)):
                    at, pixel_y, pixel_x = _lane(x, y, planes), np.uint64(top + y), np.uint64(left + x)
                    picture[count, pixel_y, pixel_x] = 1 - state[np.uint64(at)]
                    for k in range(count):
                        picture[k, pixel_y, pixel_x] = state[np.uint64(at + (k + 1) * WIDTH)]

    @threaded
    def backward(
        shapes: Floats,
        boxes: Ints,
        starts: Ints,
        rows: Ints,
        slots: Ints,
        channels: Floats,
        picture: Floats,
        d_picture: Floats,
        d_entries: Floats,
    ) -> None:
        """Fill `d_entries`, (entries, GEOMETRY + count)."""
        _, height, width = picture.shape
        planes = count + 3  # transmittance, the loss still to come from behind, then d_picture's planes
        for block in prange(len(starts) - 1):
            left, top = np.int64(block) % blocks_along(width) * BLOCK, np.int64(block) // blocks_along(width) * BLOCK
            state, sums = _scratch(BLOCK * BLOCK * planes), _scratch(count * WIDTH)
            for y in range(min(BLOCK, height - top)):
                for x in range(min(BLOCK, width - left)):
                    at, pixel_y, pixel_x = _lane(x, y, planes), np.uint64(top + y), np.uint64(left + x)
                    whole = np.float32(0)
                    for k in range(count + 1):
                        state[np.uint64(at + (k + 2) * WIDTH)] = d_picture[k, pixel_y, pixel_x]
                        whole += d_picture[k, pixel_y, pixel_x] * picture[k, pixel_y, pixel_x]
                    state[np.uint64(at)], state[np.uint64(at + WIDTH)] = 1, whole
            for entry in range(starts[block], starts[block + 1]):
                row = np.uint32(rows[entry])
                shape, first, last, first_y, end_y = placed(shapes, boxes, row, left, top)
                d_x = d_y = pull_x = pull_y = d_a = d_b = d_c = d_level = fill(0)
                for k in range(count):
                    store(sums, k * WIDTH, fill(0))
                for tile_y in range(first_y, end_y):
                    first_x, end_x = span(shape, first, last, tile_y)
                    for tile_x in range(first_x, end_x):
                        at = (tile_y * TILES + tile_x) * planes * WIDTH
                        clear = load(state, at)
                        if all_less(clear, MIN_CLEAR):
                            continue
                        alpha, dx, dy, u, v = alpha_over(shape, tile_x, tile_y)
                        weight = alpha * clear
                        worth = load(state, at + (count + 2) * WIDTH)  # the loss per unit of this splat's weight
                        for k in range(count):
                            slope = load(state, at + (k + 2) * WIDTH)
                            worth += slope * channels[row, k]
                            store(sums, k * WIDTH, load(sums, k * WIDTH) + slope * weight)
                        behind = load(state, at + WIDTH) - weight * worth
                        store(state, at, clear - weight)
                        store(state, at + WIDTH, behind)
                        d_log = where_less(alpha, MAX_ALPHA, log_alpha_slope(alpha, weight * worth, behind), 0)
                        d_x, d_y, d_level = d_x + d_log * u, d_y + d_log * v, d_level + d_log
                        pull_x, pull_y = pull_x + magnitude(d_log * u), pull_y + magnitude(d_log * v)
                        d_a, d_b, d_c = d_a + d_log * dx * dx, d_b + d_log * dx * dy, d_c + d_log * dy * dy
                slot = np.uint32(slots[entry])
                d_entries[slot, 0], d_entries[slot, 1] = total(d_x), total(d_y)
                d_entries[slot, 2], d_entries[slot, 3] = total(pull_x), total(pull_y)
                d_entries[slot, 4], d_entries[slot, 5] = total(d_a * -0.5), -total(d_b)
                d_entries[slot, 6], d_entries[slot, 7] = total(d_c * -0.5), total(d_level)
                for k in range(count):
                    d_entries[slot, GEOMETRY + k] = total(load(sums, k * WIDTH))

    return Kernels(forward, backward)


@threaded
def _gather(splats: Ints, first_slots: Ints, d_entries: Floats, d_splats: Floats) -> None:
    for row in prange(len(splats)):
        i = np.uint32(splats[row])
        for slot in range(first_slots[row], first_slots[row + 1]):
            for k in range(d_entries.shape[1]):
                d_splats[i, k] += d_entries[np.uint64(slot), k]


def blend(bins: Bins, channels: Floats) -> Floats:
    """The picture (C + 1, H, W) of `channels`, (V, C) in the bins' rows. Its last plane is alpha."""
    picture = np.empty((channels.shape[1] + 1, bins.height, bins.width), np.float32)
    with parallel_chunksize(1):  # blocks differ greatly in their work
        kernels(channels.shape[1]).forward(bins.shapes, bins.boxes, bins.starts, bins.rows, channels, picture)
    return picture


def blend_backward(bins: Bins, channels: Floats, picture: Floats, d_picture: Floats, splat_count: int) -> Floats:
    """Each splat's gradient, (splat_count, GEOMETRY + C)."""
    d_entries = np.empty((len(bins.rows), GEOMETRY + channels.shape[1]), np.float32)
    with parallel_chunksize(1):
        kernels(channels.shape[1]).backward(
            bins.shapes, bins.boxes, bins.starts, bins.rows, bins.slots, channels, picture, d_picture, d_entries
        )
    d_splats = np.zeros((splat_count, d_entries.shape[1]), np.float32)
    _gather(bins.splats, bins.first_slots, d_entries, d_splats)
    return d_splats
