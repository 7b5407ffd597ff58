"""From each object's score to the objects that the artist means: all of them or none, and a part or its whole.

Scores are SigLIP 2's cosines times 100: about 14 for an object's own name, and under 10 for what is not there.
"""

import numpy as np

from ..core.arrays import Floats
from ..core.objects import Bags, ObjectTree

PRESENT = 10.1
SURE_OUTLINE, DOUBT = 0.6, 3.0  # a thing loses DOUBT for each unit of agreement that it lacks below the first
TIE = 0.4  # scores this close are alike
OTHER = 2.0  # and a score this much lower means another kind of thing
CONSIDERED = 200


class Chooser:
    def __init__(self, tree: ObjectTree, bags: Bags) -> None:
        self.tree, self.bags, self.traits = tree, bags, bags.traits
        # An outline that few views agree on is often a fragment, and fragments resemble anything.
        self.doubts = (
            DOUBT
            * np.maximum(0, SURE_OUTLINE - self.traits.agreement)
            * (self.traits.things | (self.traits.areas < 0.02))
        )

    def choose(self, scores: Floats, plural: bool) -> dict[int, float]:
        """The matches with their strengths, best first."""
        strengths = scores - self.doubts
        candidates = np.flatnonzero(strengths >= PRESENT)
        candidates = candidates[np.argsort(-strengths[candidates])][:CONSIDERED].tolist()
        chosen: dict[int, float] = {}
        for node in candidates:
            if any(self.tree.related(node, other) for other in chosen):
                continue
            # The more it looks like the best match, the further it may trail it.
            allowed = max(TIE, 0.5 + 10 * (self._likeness(node, candidates[0]) - 0.8))
            if strengths[candidates[0]] - strengths[node] <= (allowed + 1 if plural else 0.6 * allowed):
                for match in self._narrowed(self._widened(node, scores), scores, plural):
                    chosen = {other: value for other, value in chosen.items() if match not in self.tree.lineages[other]}
                    chosen[match] = float(strengths[node])
        return dict(sorted(chosen.items(), key=lambda item: -item[1]))

    def _likeness(self, a: int, b: int) -> float:
        first, second = (self.bags.embeddings[slice(*self.bags.offsets[node : node + 2])].sum(0) for node in (a, b))
        return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))

    def _widened(self, node: int, scores: Floats) -> int:
        """A patch of lawn says "lawn" more clearly than all of it does, and half a shoe nearly as well as a shoe."""
        traits, widest = self.traits, node
        for whole in self.tree.lineages[node][1:]:
            if not traits.things[whole]:
                slack = 1.25 * OTHER if not traits.things[node] or traits.agreement[node] < SURE_OUTLINE else TIE
            else:
                slack = TIE + self.doubts[node] - self.doubts[whole]
            if scores[whole] >= scores[node] - slack and not self._mixed(whole, widest, scores):
                widest = whole
        return widest

    def _mixed(self, whole: int, part: int, scores: Floats) -> bool:
        """Whether much of a thing, outside this part, is something else: the flowers, if the text says "vase"."""
        traits = self.traits
        others = [other for other in self.tree.parts(whole) if other not in self.tree.lineages[part]]
        foreign = sum(traits.areas[other] for other in others if scores[other] < scores[part] - OTHER)
        return bool(traits.things[whole] and foreign > 0.2 * traits.areas[whole])

    def _narrowed(self, node: int, scores: Floats, plural: bool) -> list[int]:
        traits, parts = self.traits, self.tree.parts(node)
        if not traits.things[node] or not len(parts):
            return [node]
        each = parts[(scores[parts] >= scores[node] - OTHER) & (traits.agreement[parts] > traits.agreement[node])]
        if plural and len(each) > 1 and traits.areas[each].sum() > 0.8 * traits.areas[node]:
            return each.tolist()
        best = int(parts[scores[parts].argmax()])
        slack = TIE + DOUBT * max(0, traits.agreement[best] - traits.agreement[node])
        if scores[best] >= scores[node] - slack and self._mixed(node, best, scores):
            return self._narrowed(best, scores, plural)
        return [node]
