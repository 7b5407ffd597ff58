"""What counts for or against each object before any text is known.

Scores are SigLIP 2's cosines times 100: about 14 for an object's own name, and under 10 for what is not there.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.objects import NONE, Bags, ObjectTree
from .scores import bag_means

NAMES = Path(__file__).with_name("names.npy")  # embeddings of everyday names, from samples/embed_names.py
PLAIN, RIVALRY = 11.7, 0.4  # an object loses RIVALRY for each point above PLAIN that the best of those names scores
SURE_OUTLINE, DOUBT = 0.6, 3.0  # a thing loses DOUBT for each unit of agreement that it lacks below the first
ALIKE = 0.92  # cosine from which two objects' mean embeddings show the same kind of thing


@cache
def _names() -> Floats:
    return np.load(NAMES).astype(np.float32)


class Priors:
    def __init__(self, tree: ObjectTree, bags: Bags) -> None:
        agreement, things = bags.traits.agreement, bags.traits.things
        self._means = bag_means(bags.embeddings, bags.offsets)
        self.in_place = self._means if bags.in_place is None else bags.in_place
        parts = [(part, whole) for part, whole in enumerate(tree.parents.tolist()) if whole != NONE and things[whole]]

        # An outline that few views agree on is often a fragment, and fragments resemble anything.
        self.doubts = DOUBT * np.maximum(0, SURE_OUTLINE - agreement) * (things | (bags.traits.areas < 0.02))
        # What is plainly a hammer, or part of one, must score more to be a wrench than what resembles nothing.
        plainness = 100 * (self._means @ _names().T).max(1)
        self.named = plainness > PLAIN
        for part, whole in parts:
            plainness[part] = max(plainness[part], plainness[whole])
        self.handicaps = self.doubts + RIVALRY * np.maximum(plainness - PLAIN, -2)

        pieces = [(a, b) for a, b in parts if agreement[b] > agreement[a] and self.likeness(a, b) > ALIKE]
        self._pieces, self._wholes = np.array(pieces, int).reshape(-1, 2).T

    def likeness(self, a: int, b: int) -> float:
        first, second = self._means[[a, b]]
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))

    def tempered(self, scores: Floats) -> Floats:
        """An arc of a yellow bowl is no banana: a piece that looks like its whole cannot score far above it."""
        capped = scores.copy()
        capped[self._pieces] = np.minimum(scores[self._pieces], scores[self._wholes] + 1.5)
        return capped
