"""Blend weights made explicit: which splats make up each pixel, and by how much."""

import numpy as np
from numba import parallel_chunksize, prange
from scipy.sparse import csr_array

from ...core.arrays import Floats, Ints
from ...core.cameras import Camera
from ...core.splats import Splats
from ..jit import threaded
from ..maths.project import pack_camera
from .bins import BLOCK, Bins, blocks_along, sort_into_bins
from .blend import TILE, TILES, alpha_over, placed, span
from .lanes import WIDTH, all_less, load, store
from .project import project

KEPT = 12  # heaviest splats of each pixel
LEAST = 0.01


def visible_bins(splats: Splats, camera: Camera) -> Bins:
    n = len(splats)
    means2d, conics, depths = (np.zeros(shape, np.float32) for shape in ((n, 2), (n, 3), n))
    radii = np.zeros((n, 2), np.int32)
    project(
        pack_camera(camera), splats.means, splats.quats, splats.scales, splats.opacities, means2d, conics, depths, radii
    )
    return sort_into_bins(camera, means2d, conics, splats.opacities, depths, radii)


def pixel_shares(splats: Splats, camera: Camera) -> csr_array:
    """(H * W, N). Times a value for each splat it gives a picture; its transpose lifts a picture onto the splats."""
    bins, pixels = visible_bins(splats, camera), camera.width * camera.height
    owners, weights = (np.zeros((camera.height, camera.width, KEPT), kind) for kind in (np.int32, np.float32))
    with parallel_chunksize(1):
        _heaviest(bins.shapes, bins.boxes, bins.starts, bins.rows, bins.splats, owners, weights)
    shares = csr_array(
        (weights.ravel(), owners.ravel(), np.arange(pixels + 1, dtype=np.int32) * KEPT), (pixels, len(splats))
    )
    shares.eliminate_zeros()
    return shares


@threaded
def _heaviest(
    shapes: Floats, boxes: Ints, starts: Ints, rows: Ints, splats: Ints, owners: Ints, weights: Floats
) -> None:
    height, width, _ = weights.shape
    for block in prange(len(starts) - 1):
        left, top = np.int64(block) % blocks_along(width) * BLOCK, np.int64(block) // blocks_along(width) * BLOCK
        clear, found = np.ones(BLOCK * BLOCK, np.float32), np.empty(WIDTH, np.float32)
        for row in rows[starts[block] : starts[block + 1]]:
            shape, first, last, first_y, end_y = placed(shapes, boxes, row, left, top)
            for tile_y in range(first_y, end_y):
                first_x, end_x = span(shape, first, last, tile_y)
                for tile_x in range(first_x, end_x):
                    at = (tile_y * TILES + tile_x) * WIDTH
                    weight = alpha_over(shape, tile_x, tile_y)[0] * load(clear, at)
                    store(clear, at, load(clear, at) - weight)
                    if all_less(weight, LEAST):
                        continue
                    store(found, 0, weight)
                    for lane in range(WIDTH):
                        x, y, k = left + tile_x * TILE + lane % TILE, top + tile_y * TILE + lane // TILE, KEPT - 1
                        if x < width and y < height and found[lane] > max(LEAST, weights[y, x, k]):
                            while k and weights[y, x, k - 1] < found[lane]:  # each pixel's list is kept sorted
                                weights[y, x, k], owners[y, x, k] = weights[y, x, k - 1], owners[y, x, k - 1]
                                k -= 1
                            weights[y, x, k], owners[y, x, k] = found[lane], splats[row]
