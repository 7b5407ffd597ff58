"""What the compressed formats share."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.spz import OTHERS


def between(low: Floats, high: Floats, shares: Floats) -> Floats:
    return (low + (high - low) * shares).astype(np.float32)


def with_largest(others: Floats, largest: Ints) -> Floats:
    """Unit quaternions (N, 4) from their three smallest parts, scaled to ±1, and the place of the fourth."""
    others = others.astype(np.float32) * 0.5**0.5
    quats = np.repeat(np.sqrt(np.maximum(0, 1 - (others**2).sum(1, keepdims=True))), 4, axis=1)
    np.put_along_axis(quats, OTHERS[largest], others, 1)
    return quats


def bit_fields(words: Ints, *widths: int) -> Ints:
    """(N, fields) from the highest bits of each word down."""
    shifts = np.cumsum((0, *widths[:0:-1]))[::-1].astype(np.uint32)
    return words[:, None] >> shifts & (1 << np.array(widths, np.uint32)) - 1


def sigmoid(logits: Floats) -> Floats:
    """scipy's takes longer to import than a refusal may."""
    return 1 / (1 + np.exp(-logits))
