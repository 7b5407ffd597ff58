"""Scoring bags against a text: each object gets the mean of its best few embeddings."""

from itertools import pairwise

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.objects import Bags

EMPTY = -1.0  # the score of an object that no photo shows
CANONICAL = ("object", "stuff", "texture")


class TopK:
    def __init__(self, bags: Bags, k: int, share: float = 1) -> None:
        """A bag uses at most `share` of its embeddings, or top-k would turn back into an average."""
        sizes = np.diff(bags.offsets)
        slots = np.arange(sizes.max(initial=1))
        self._rows = np.where(slots < sizes[:, None], bags.offsets[:-1, None] + slots, -1)  # (M, largest bag)
        counts = np.clip(np.ceil(share * sizes), 1, k)[:, None]
        self._weights = ((slots[::-1] < counts) / counts).astype(np.float32)

    def __call__(self, values: Floats) -> Floats:
        """(M,) from a value for each embedding."""
        return np.einsum("mk,mk->m", np.sort(np.append(values, np.float32(EMPTY))[self._rows]), self._weights)


def bag_means(embeddings: Floats, offsets: Ints) -> Floats:
    """(M, D), zero for an empty bag."""
    means = [embeddings[start:end].sum(0) / max(1, end - start) for start, end in pairwise(offsets.tolist())]
    return np.array(means, np.float32).reshape(-1, embeddings.shape[1])


def relevancy(similarities: Floats, canonical: Floats) -> Floats:
    """The paper's measure: the least chance of the text against any canonical phrase, (E,) and (E, phrases)."""
    return 1 / (1 + np.exp(10 * (canonical.max(1) - similarities)))
