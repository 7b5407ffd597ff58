"""Single pictures of finished splats: colour, object IDs and masks. They need no torch, so commands start quickly."""

from collections.abc import Iterator
from itertools import batched

import numpy as np
from scipy.sparse import csr_array

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..core.objects import NONE
from ..core.splats import Splats
from .cpu.blend import blend
from .cpu.harmonics import shade
from .cpu.shares import pixel_shares, visible_bins


def colour_picture(splats: Splats, camera: Camera) -> Floats:
    """(H, W, 4) premultiplied sRGB, and alpha."""
    bins = visible_bins(splats, camera)
    colours, visible = np.zeros((len(splats), 3), np.float32), np.zeros(len(splats), bool)
    visible[bins.splats] = True
    shade(tuple(camera.position.tolist()), splats.means, splats.sh, visible, colours)
    return np.moveaxis(blend(bins, colours[bins.splats]), 0, 2)


def id_picture(splats: Splats, object_ids: Ints, camera: Camera) -> Ints:
    """(H, W) the ID whose splats draw most of each pixel."""
    count = len(splats)
    classes = csr_array((np.ones(count, np.float32), object_ids - NONE, np.arange(count + 1)))
    shares = pixel_shares(splats, camera) @ classes
    pixels = np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr))
    heaviest = shares.data == shares.max(1).toarray()[pixels]
    ids = np.full(shares.shape[0], NONE, np.int32)
    ids[pixels[heaviest]] = shares.indices[heaviest] + NONE
    return ids.reshape(camera.height, camera.width)


def coverage(splats: Splats, selections: list[np.ndarray], camera: Camera) -> Iterator[Floats]:
    """For each selection of splats, the share (H, W) of each pixel that they draw, with the others in the way."""
    bins = visible_bins(splats, camera)
    for group in batched(selections, 3):  # the colour kernel is compiled already
        channels = np.zeros((len(bins.splats), 3), np.float32)
        channels[:, : len(group)] = np.transpose([selection[bins.splats] for selection in group])
        yield from blend(bins, channels)[: len(group)]
