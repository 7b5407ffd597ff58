"""Putting sets of splats together, and working through them a part at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

import numpy as np

from .arrays import Floats
from .splats import Splats

ROWS = 1 << 13  # of a part, so that the steps on it stay in the processor's cache
THREADS = 4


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


def in_parts[T](sets: Sequence[Splats], work: Callable[[Splats], T]) -> Iterator[T]:
    """The results for views of a few rows each, in order. Only a few are held at once."""
    parts = (each[start : start + ROWS] for each in sets for start in range(0, len(each), ROWS))
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in batched(parts, 4 * THREADS):
            yield from pool.map(work, batch)


def higher_harmonics(splats: Splats, count: int) -> Floats:
    """(N, count - 1, 3), with zeros for those that the splats lack."""
    lacking = count - splats.sh.shape[1]
    return np.pad(splats.sh[:, 1:], ((0, 0), (0, lacking), (0, 0))) if lacking else splats.sh[:, 1:]
