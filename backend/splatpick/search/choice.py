"""From each object's score to the objects that the artist means: all of them or none, and a part or its whole.

Scores are SigLIP 2's cosines times 100: about 14 for an object's own name, and under 10 for what is not there.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.objects import NONE, Bags, ObjectTree
from .wording import Query

NAMES = Path(__file__).with_name("names.npy")  # embeddings of everyday names, from samples/embed_names.py
PRESENT = 10.3
PLAIN, RIVALRY = 11.7, 0.4  # an object loses RIVALRY for each point above PLAIN that the best of those names scores
SURE_OUTLINE, DOUBT = 0.6, 3.0  # a thing loses DOUBT for each unit of agreement that it lacks below the first
TIE = 0.4  # scores this close are alike
OTHER = 2.0  # and a score this much lower means another kind of thing
ALIKE = 0.92  # cosine from which two objects' mean embeddings show the same kind of thing
CONSIDERED = 200


class Chooser:
    def __init__(self, tree: ObjectTree, bags: Bags) -> None:
        self.tree, self.traits = tree, bags.traits
        # An outline that few views agree on is often a fragment, and fragments resemble anything.
        self.doubts = (
            DOUBT
            * np.maximum(0, SURE_OUTLINE - self.traits.agreement)
            * (self.traits.things | (self.traits.areas < 0.02))
        )
        bounds = pairwise(bags.offsets.tolist())
        sums = [bags.embeddings[start:end].sum(0) / max(1, end - start) for start, end in bounds]
        self.means = np.reshape(sums, (len(tree), bags.embeddings.shape[1]))
        # What is plainly a hammer, or part of one, must score more to be a wrench than what resembles nothing.
        plainness = 100 * (self.means @ np.load(NAMES).astype(np.float32).T).max(1)
        for part in np.flatnonzero(tree.parents != NONE):
            if self.traits.things[whole := tree.parents[part]]:
                plainness[part] = max(plainness[part], plainness[whole])
        self.handicaps = self.doubts + RIVALRY * np.maximum(plainness - PLAIN, -2)
        agreement, things = self.traits.agreement, self.traits.things
        self._fragments = [
            part
            for part, whole in enumerate(tree.parents.tolist())
            if whole != NONE
            and things[whole]
            and agreement[whole] > agreement[part]
            and self._likeness(part, whole) > ALIKE
        ]

    def tempered(self, scores: Floats) -> Floats:
        """An arc of a yellow bowl is no banana: a piece that looks like its whole cannot score far above it."""
        capped = scores.copy()
        capped[self._fragments] = np.minimum(scores[self._fragments], scores[self.tree.parents[self._fragments]] + 1.5)
        return capped

    def choose(self, scores: Floats, query: Query) -> dict[int, float]:
        """The matches with their strengths, best first."""
        strengths, plural = scores - self.handicaps, query.singular is not None
        candidates = np.flatnonzero(strengths >= PRESENT)
        candidates = candidates[np.argsort(-strengths[candidates])][:CONSIDERED].tolist()
        chosen: dict[int, float] = {}
        for node in candidates:
            if any(self.tree.related(node, other) for other in chosen):
                continue
            # The more it looks like the best match, the further it may trail it.
            allowed = max(TIE, 0.5 + 10 * (self._likeness(node, candidates[0]) - 0.8))
            best = strengths[candidates[0]]
            if best - strengths[node] <= min(allowed + 1 if plural else 0.6 * allowed, TIE + (best - PRESENT) / 2):
                for match in self._narrowed(self._widened(node, scores, query), scores, query):
                    chosen = {other: value for other, value in chosen.items() if match not in self.tree.lineages[other]}
                    chosen[match] = float(strengths[node])
        return dict(sorted(chosen.items(), key=lambda item: -item[1]))

    def _likeness(self, a: int, b: int) -> float:
        first, second = self.means[[a, b]]
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))

    def _widened(self, node: int, scores: Floats, query: Query) -> int:
        """A patch of lawn says "lawn" more clearly than all of it does, and half a shoe nearly as well as a shoe."""
        traits, widest = self.traits, node
        for whole in self.tree.lineages[node][1:]:
            if not traits.things[whole]:
                slack = 1.25 * OTHER if not traits.things[node] or traits.agreement[node] < SURE_OUTLINE else TIE
            else:
                slack = TIE + self.doubts[node] - self.doubts[whole]
            meant = query.compound and scores[whole] > scores[widest] + TIE
            if meant or (scores[whole] >= scores[node] - slack and not self._mixed(whole, widest, scores)):
                widest = whole
        return widest

    def _mixed(self, whole: int, part: int, scores: Floats) -> bool:
        """Whether much of a thing, outside this part, is something else: the flowers, if the text says "vase"."""
        traits = self.traits
        others = [other for other in self.tree.parts(whole) if other not in self.tree.lineages[part]]
        others = [other for other in others if self._likeness(other, part) < ALIKE]
        foreign = sum(traits.areas[other] for other in others if scores[other] < scores[part] - OTHER)
        return bool(traits.things[whole] and foreign > 0.2 * traits.areas[whole])

    def _narrowed(self, node: int, scores: Floats, query: Query) -> list[int]:
        traits, parts = self.traits, self.tree.parts(node)
        if not traits.things[node] or not len(parts):
            return [node]
        each = parts[(scores[parts] >= scores[node] - OTHER) & (traits.agreement[parts] > traits.agreement[node])]
        if query.singular and len(each) > 1 and traits.areas[each].sum() > 0.8 * traits.areas[node]:
            return each.tolist()
        best = int(parts[scores[parts].argmax()])
        # A part that looks little like its whole, and still scores nearly as well, is what the text names.
        unlike, surer = ALIKE - self._likeness(node, best), traits.agreement[best] - traits.agreement[node]
        slack = min(1.5, 10 * max(0, unlike) + DOUBT * max(0, surer), scores[node] - PRESENT)
        if not query.compound and scores[best] >= scores[node] - slack and self._mixed(node, best, scores):
            return self._narrowed(best, scores, query)
        return [node]
