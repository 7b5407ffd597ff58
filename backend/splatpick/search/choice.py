"""From each object's score to the objects that the artist means: all of them or none, and a part or its whole."""

import numpy as np

from ..core.arrays import Floats
from ..core.objects import Bags, ObjectTree
from .priors import ALIKE, DOUBT, SURE_OUTLINE, Priors
from .wording import Query

PRESENT = 10.3  # the score, less its handicap, from which an object can match
TIE = 0.4  # scores this close are alike
OTHER = 2.0  # and a score this much lower means another kind of thing
CONSIDERED = 200


class Chooser:
    def __init__(self, tree: ObjectTree, bags: Bags) -> None:
        self.tree, self.traits, self.priors = tree, bags.traits, Priors(tree, bags)

    def choose(self, scores: Floats, query: Query) -> dict[int, float]:
        """The matches with their strengths, best first."""
        strengths, plural = scores - self.priors.handicaps, query.singular is not None
        candidates = np.flatnonzero(strengths >= PRESENT)
        candidates = candidates[np.argsort(-strengths[candidates])][:CONSIDERED].tolist()
        chosen: dict[int, float] = {}
        for node in candidates:
            if any(self.tree.related(node, other) for other in chosen):
                continue
            # The more it looks like the best match, the further it may trail it.
            allowed = max(TIE, 0.5 + 10 * (self.priors.likeness(node, candidates[0]) - 0.8))
            best = strengths[candidates[0]]
            if best - strengths[node] <= min(allowed + 1 if plural else 0.6 * allowed, TIE + (best - PRESENT) / 2):
                for match in self._narrowed(self._widened(node, scores, query), scores, query):
                    chosen.setdefault(match, float(strengths[node]))
        return {node: value for node, value in chosen.items() if chosen.keys().isdisjoint(self.tree.lineages[node][1:])}

    def _widened(self, node: int, scores: Floats, query: Query) -> int:
        """A patch of lawn says "lawn" more clearly than all of it does, and half a shoe nearly as well as a shoe."""
        traits, widest = self.traits, node
        for whole in self.tree.lineages[node][1:]:
            if not traits.things[whole]:
                slack = 1.25 * OTHER if not traits.things[node] or traits.agreement[node] < SURE_OUTLINE else TIE
            else:
                slack = TIE + self.priors.doubts[node] - self.priors.doubts[whole]
            meant = query.compound and scores[whole] > scores[widest] + TIE
            if meant or (scores[whole] >= scores[node] - slack and not self._mixed(whole, widest, scores)):
                widest = whole
        return widest

    def _mixed(self, whole: int, part: int, scores: Floats) -> bool:
        """Whether much of a thing, outside this part, is something else: the flowers, if the text says "vase"."""
        traits = self.traits
        others = [other for other in self.tree.parts(whole) if other not in self.tree.lineages[part]]
        others = [other for other in others if self.priors.likeness(other, part) < ALIKE]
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
        unlike, surer = ALIKE - self.priors.likeness(node, best), traits.agreement[best] - traits.agreement[node]
        slack = min(1.5, 10 * max(0, unlike) + DOUBT * max(0, surer), scores[node] - PRESENT)
        if not query.compound and scores[best] >= scores[node] - slack and self._mixed(node, best, scores):
            return self._narrowed(best, scores, query)
        return [node]
