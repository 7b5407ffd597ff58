"""Which photos to match: a fixed number of partners for each, so that the work grows linearly."""

import numpy as np
import pycolmap
import scipy

from splatpick.core.arrays import Floats

NEIGHBOURS = 3  # on either side, in the order of shooting
LOOKALIKES = 8  # of the others; these close loops, and place photos that come in no order
_WORDS = 64


def choose_pairs(database: pycolmap.Database, ids: list[int]) -> list[tuple[int, int]]:
    """Pairs of places in `ids`, which lists the database's images in the order of shooting."""
    summaries = _summaries(database, ids)
    pairs = set()
    for a, summary in enumerate(summaries):
        near = range(max(0, a - NEIGHBOURS), min(len(ids), a + NEIGHBOURS + 1))
        likeness = summaries @ summary
        likeness[near] = -np.inf
        partners = [*near, *np.argsort(-likeness, kind="stable")[:LOOKALIKES].tolist()]
        pairs |= {(min(a, b), max(a, b)) for b in partners if a != b}
    return sorted(pairs)


def _summaries(database: pycolmap.Database, ids: list[int]) -> Floats:
    """A VLAD vector for each photo, (N, words × 128). The words come from these photos, so nothing is downloaded."""

    def descriptors(image: int) -> Floats:
        return np.asarray(database.read_descriptors(image).data, np.float32).reshape(-1, 128)

    summaries = np.zeros((len(ids), _WORDS, 128), np.float32)
    sample = np.concatenate([descriptors(image)[::8] for image in ids[:: 1 + len(ids) // 40]])
    if len(sample) >= _WORDS:
        words = np.random.default_rng(0).permutation(sample)[:_WORDS]
        for _ in range(5):  # k-means
            nearest = scipy.cluster.vq.vq(sample, words)[0]
            words = np.stack([sample[nearest == k].mean(0) if k in nearest else words[k] for k in range(_WORDS)])
        for summary, image in zip(summaries, ids):
            if len(found := descriptors(image)):
                nearest = scipy.cluster.vq.vq(found, words)[0]
                np.add.at(summary, nearest, found - words[nearest])
                summary /= np.linalg.norm(summary, axis=1, keepdims=True) + 1e-9
    return summaries.reshape(len(ids), -1)
