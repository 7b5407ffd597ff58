"""Putting sets of splats together."""

from collections.abc import Sequence

import numpy as np

from .splats import Splats


def joined(parts: Sequence[Splats]) -> Splats:
    """One after the other. Those with fewer harmonics get zeros for the rest."""
    if len(parts) == 1:
        return parts[0]
    sh = np.zeros((sum(map(len, parts)), max(part.sh.shape[1] for part in parts), 3), np.float32)
    for part, start in zip(parts, np.cumsum([0, *map(len, parts)])):
        sh[start : start + len(part), : part.sh.shape[1]] = part.sh
    means, quats, scales, opacities = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("means", "quats", "scales", "opacities")
    )
    return Splats(means, quats, scales, opacities, sh)
