"""Work on many photos at once, in bounded memory."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from splatpick.core.events import Reporter, tracked

THREADS = min(8, os.process_cpu_count() or 1)  # each holds a decoded photo


def in_parallel[T, R](work: Callable[[T], R], items: Sequence[T], stage: str, report: Reporter) -> list[R]:
    """The results, in order. The short queue lets an error or a cancellation end it promptly."""
    with ThreadPoolExecutor(THREADS) as pool:
        results = pool.map(work, items, buffersize=2 * THREADS)
        return [next(results) for _ in tracked(items, stage, report)]
