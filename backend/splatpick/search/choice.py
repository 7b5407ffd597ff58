"""From each object's score to the objects that the artist means: all of them or none, and a part or its whole."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.objects import Bags, ObjectTree
from .priors import ALIKE, DOUBT, SURE_OUTLINE, Priors
from .wording import Query

PRESENT = 10.3  # the score, less its handicap, from which an object can match
TIE = 0.4  # scores this close are alike
OTHER = 2.0  # and a score this much lower means another kind of thing
BELONGS, FOREIGN = 0.8, 0.5  # a part's score in place, as a share of the match's, above and below which it is clear
MIXED = 0.2  # share of a whole that may be foreign to the text
SAME_STUFF = 0.95  # cosine from which two objects are of one material
CONSIDERED = 200


@dataclass(frozen=True)
class Fit:
    """How one text fits each object. Both are (M,)."""

    query: Query
    scores: Floats
    in_place: Floats  # in the untouched photos, where a handle still says "mug" but the flowers do not say "vase"


class Chooser:
    def __init__(self, tree: ObjectTree, bags: Bags) -> None:
        self.tree, self.traits, self.priors = tree, bags.traits, Priors(tree, bags)
        self._described = np.diff(bags.offsets) > 0

    def choose(self, fit: Fit) -> dict[int, float]:
        """The matches with their strengths, best first."""
        strengths, plural = fit.scores - self.priors.handicaps, fit.query.singular is not None
        candidates = np.flatnonzero(strengths >= PRESENT)
        candidates = candidates[np.argsort(-strengths[candidates])][:CONSIDERED].tolist()
        chosen: dict[int, float] = {}
        for node in candidates:
            if any(self.tree.related(node, other) for other in chosen):
                continue
            # The more it looks like the best match, the further it may trail it.
            likeness, best = self.priors.likeness(node, candidates[0]), strengths[candidates[0]]
            allowed = max(TIE, 0.5 + 10 * (likeness - 0.8))
            allowed = min(allowed + 1 if plural else 0.6 * allowed, TIE + (best - PRESENT) / 2)
            # More of the same counts however much clearer the best is: a ground's far sector, or a plain twin.
            things = self.traits.things[[node, candidates[0]]].any()
            same = likeness > SAME_STUFF and (not things or strengths[node] > PRESENT + OTHER)
            if same or best - strengths[node] <= allowed:
                for match in self._narrowed(self._widened(node, fit), fit):
                    chosen.setdefault(match, float(strengths[node]))
        return {node: value for node, value in chosen.items() if chosen.keys().isdisjoint(self.tree.lineages[node][1:])}

    def _widened(self, node: int, fit: Fit) -> int:
        """A patch of lawn says "lawn" more clearly than all of it does, and half a shoe nearly as well as a shoe."""
        traits, scores, widest = self.traits, fit.scores, node
        for whole in self.tree.lineages[node][1:]:
            if not traits.things[whole]:
                slack = 1.25 * OTHER if not traits.things[node] or traits.agreement[node] < SURE_OUTLINE else TIE
            else:
                slack = max(0, TIE + self.priors.doubts[node] - self.priors.doubts[whole])
            meant = fit.query.compound and scores[whole] > scores[widest] + TIE
            # "Bag of rice" names a mixture, so the bag's plain sides are no reason to stop at its label.
            joined = fit.query.compound and traits.agreement[whole] > traits.agreement[widest]
            if meant or (scores[whole] >= scores[node] - slack and (joined or not self._mixed(whole, widest, fit))):
                widest = whole
        return widest

    def _narrowed(self, node: int, fit: Fit) -> list[int]:
        traits, scores, parts = self.traits, fit.scores, self._parts(node)
        if not traits.things[node] or not len(parts):
            return [node]
        each = parts[(scores[parts] >= scores[node] - OTHER) & (traits.agreement[parts] > traits.agreement[node])]
        if fit.query.singular and len(each) > 1 and traits.areas[each].sum() > 0.8 * traits.areas[node]:
            return each.tolist()
        best = int(parts[scores[parts].argmax()])
        # A part that looks little like its whole, and still scores nearly as well, is what the text names.
        unlike, surer = ALIKE - self.priors.likeness(node, best), traits.agreement[best] - traits.agreement[node]
        slack = min(1.5, TIE + 10 * max(0, unlike) + DOUBT * surer, scores[node] - PRESENT)
        if not fit.query.compound and scores[best] >= scores[node] - slack and self._mixed(node, best, fit):
            return self._narrowed(best, fit)
        return [node]

    def _mixed(self, whole: int, part: int, fit: Fit) -> bool:
        """Whether a thing, outside this part, holds something else: the flowers, if the text says "vase"."""
        traits, others = self.traits, self._beside(part, whole)
        shares = fit.in_place[others] / max(float(fit.in_place[[part, whole]].min()), 1)
        foreign = np.interp(shares, [FOREIGN, BELONGS], [1, 0]) * (fit.scores[others] < fit.scores[part] - OTHER)
        # However small, a neighbour is no part if it has a name of its own, and SAM mostly offers it alone.
        neighbours = (foreign > 0.5) & self.priors.named[others] & (traits.agreement[others] > traits.agreement[whole])
        much = foreign @ traits.areas[others] > MIXED * traits.areas[whole]
        return bool(traits.things[whole] and (much or neighbours.any()))

    def _parts(self, whole: int) -> Ints:
        """A part without a bag is most often its whole again, so its own parts take its place."""
        parts = self.tree.parts(whole)
        return np.concatenate([parts[self._described[parts]], *map(self._parts, parts[~self._described[parts]])])

    def _beside(self, part: int, whole: int) -> Ints:
        """The other parts that, with this one, make up a whole at any height above it."""
        lineage = self.tree.lineages[part]
        others = np.concatenate([self.tree.parts(each) for each in lineage[1 : lineage.index(whole) + 1]])
        return others[~np.isin(others, lineage) & self._described[others]]
