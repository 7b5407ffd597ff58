"""Work on many photos or views at once. numpy, Pillow and the kernels leave the interpreter free meanwhile."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from .events import Reporter, silent, tracked

THREADS = min(8, os.cpu_count() or 1)  # each may hold a decoded photo


def in_parallel[T, R](
    work: Callable[[T], R], items: Sequence[T], stage: str = "", report: Reporter = silent
) -> list[R]:
    """The results, in order. After an error or a cancellation, no further item is begun."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        results = pool.map(work, items)
        return [next(results) for _ in tracked(items, stage, report)]
    finally:
        pool.shutdown(cancel_futures=True)
