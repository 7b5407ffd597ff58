"""Searching one scene by text."""

import math
from functools import cached_property

import numpy as np

from ..core.answers import Answer, Match
from ..core.arrays import Bools, Floats
from ..core.events import Reporter, silent
from ..core.scene import Scene
from .choice import PRESENT, Chooser, Fit
from .scores import CANONICAL, EMPTY, TopK, relevancy
from .settings import is_calibrated
from .text import text_encoder
from .wording import Query, caption, read_query

K, SHARE = 5, 0.75  # an object scores the mean of its best K embeddings, or of this share of a small bag
NEAREST = 3
CLEAR = 13  # a score from which no second opinion is needed
CONTRADICTED = 1.5  # how much better "mug" must fit than "yellow mug" for the mug not to be yellow


class Index:
    """A text's answer depends on nothing but the text and the scene."""

    def __init__(self, scene: Scene, report: Reporter = silent, k: int = K) -> None:
        self._tree, self._bags, self._object_ids = scene.tree, scene.bags, scene.object_ids
        self._encode = text_encoder(scene.bags.model, report)
        self._calibrated = is_calibrated(scene.bags.model, scene.bags.published)
        self._top = TopK(scene.bags, k, SHARE if self._calibrated else 1)

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self._tree, self._bags)

    @cached_property
    def _has_splats(self) -> Bools:
        """A tracked mask may have won none."""
        return self._tree.counts(self._object_ids) > 0

    def find(self, text: str) -> Answer:
        query = read_query(text)
        if not self._calibrated:  # as in the paper, which always answers with one object
            scores = self._relevancies(query)
            ranked = [Match(node, float(scores[node])) for node in self._others(scores, [])]
            return Answer(text, ranked[:1], ranked[1:])
        scores = self._scores(query)
        in_place = 100 * (self._chooser.priors.in_place @ self._encode(caption(query.phrase)))
        chosen, strengths = self._chooser.choose(Fit(query, scores, in_place)), scores - self._chooser.priors.handicaps
        nearest = [Match(node, _confidence(strengths[node])) for node in self._others(strengths, list(chosen))]
        return Answer(text, [Match(node, _confidence(strength)) for node, strength in chosen.items()], nearest)

    def strengths(self, text: str) -> Floats:
        """(M,) how well the text fits each object. They compare between texts."""
        query = read_query(text)
        return self._scores(query) - self._chooser.priors.handicaps if self._calibrated else self._relevancies(query)

    def _scores(self, query: Query) -> Floats:
        def score(phrase: str) -> Floats:
            return self._chooser.priors.tempered(100 * self._top(self._bags.embeddings @ self._encode(caption(phrase))))

        scores = score(query.phrase)
        if query.singular and scores.max(initial=EMPTY) < CLEAR:  # each picture shows just one
            return np.maximum(scores, score(query.singular))
        if query.broader and PRESENT <= scores.max(initial=EMPTY) < CLEAR:
            return np.where(score(query.broader) > scores + CONTRADICTED, np.minimum(scores, PRESENT - 1.5), scores)
        return scores

    def _relevancies(self, query: Query) -> Floats:
        similarities = self._bags.embeddings @ np.stack([self._encode(each) for each in (query.phrase, *CANONICAL)], 1)
        scores = self._top(relevancy(similarities[:, 0], similarities[:, 1:]))
        return np.where(self._has_splats, scores, EMPTY)

    def _others(self, scores: Floats, taken: list[int]) -> list[int]:
        """The best objects that overlap neither those taken nor each other."""
        others: list[int] = []
        for node in np.argsort(-scores)[:100].tolist():
            if (
                len(others) < NEAREST
                and scores[node] > EMPTY
                and not any(self._tree.related(node, other) for other in taken + others)
            ):
                others.append(node)
        return others


def _confidence(strength: float) -> float:
    """One half at the threshold of a match, in any scene."""
    return round(0.5 + 0.5 * math.tanh((strength - PRESENT) / 3), 3)
