"""SAM's masks in the key views, and the splats that each one covers."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import label
from scipy.sparse import csr_array

from ..core.arrays import Bools, Floats, Ints
from ..core.cameras import Camera
from ..core.splats import Splats
from ..render.cpu.shares import pixel_shares

LOGIT_STEPS = 8  # stored per unit of logit
SMALLEST = 8  # px of the mask's grid
SAME = 0.85  # IoU above which two masks of one view are one


@dataclass(frozen=True)
class Mask:
    view: int  # among the key views
    logits: Ints  # (h, w) int8
    quality: float
    splats: Ints  # those that draw any of the mask
    weights: Floats  # how many of its pixels each one draws

    @property
    def pixels(self) -> Bools:
        return self.logits > 0


class Lift:
    """Moves values between the splats and one key view's mask grid."""

    def __init__(self, view: int, splats: Splats, camera: Camera, shape: tuple[int, ...]) -> None:
        self.view, self.shape = view, shape
        height, width = shape
        # Splats are rendered at twice the grid's size, nearer the size that they were trained at.
        fine = np.arange(4 * height * width).reshape(height, 2, width, 2).transpose(0, 2, 1, 3).ravel()
        pool = csr_array((np.full(len(fine), 0.25, np.float32), fine, np.arange(height * width + 1) * 4))
        self.shares = pool @ pixel_shares(splats, camera.resized(2 * width, 2 * height))  # (h * w, N)
        self.seen: Floats = self.shares.sum(0)  # (N,) pixels that each splat draws

    def masks(self, logits: Floats, qualities: Floats) -> list[Mask]:
        if not len(logits):
            return []
        stored = np.clip(np.ceil(logits * LOGIT_STEPS), -127, 127).astype(np.int8)
        lifted = csr_array(stored.reshape(len(stored), -1) > 0).astype(np.float32) @ self.shares
        rows = [slice(*ends) for ends in zip(lifted.indptr, lifted.indptr[1:])]
        return [
            Mask(self.view, mask, quality, lifted.indices[row], lifted.data[row])
            for mask, quality, row in zip(stored, qualities, rows)
        ]


def stability(logits: Floats) -> Floats:
    """How little each mask, (..., h, w), would change with another threshold."""
    return (logits > 1).sum((-2, -1)) / np.maximum((logits > -1).sum((-2, -1)), 1)


def distinct(logits: Floats, qualities: Floats) -> Ints:
    """The best of each set of near-equal masks, leaving out specks."""
    flat = (logits > 0).reshape(len(logits), logits.shape[1] * logits.shape[2]).astype(np.float32)
    overlaps = flat @ flat.T
    areas = overlaps.diagonal()
    alike = overlaps > SAME * (areas[:, None] + areas - overlaps)
    kept: list[int] = []
    for mask in np.argsort(-qualities):
        if areas[mask] >= SMALLEST and not alike[mask, kept].any():
            kept.append(mask)
    return np.array(kept, int)


def without_crumbs(logits: Floats) -> Floats:
    """One mask without its islands that are tiny beside its largest."""
    islands, count = label(logits > 0, np.ones((3, 3)))
    if count < 2:
        return logits
    areas = np.bincount(islands.ravel())
    crumbs = areas < min(0.03 * areas[1:].max(), 0.002 * logits.size)
    crumbs[0] = False
    return np.where(crumbs[islands], -1, logits)
