"""Searching one scene by text."""

import math

import numpy as np

from ..core.answers import Answer, Match
from ..core.arrays import Floats
from ..core.events import Reporter, silent
from ..core.scene import Scene
from .choice import PRESENT, Chooser
from .scores import CANONICAL, EMPTY, TopK, relevancy
from .text import text_encoder
from .wording import read_query

K, SHARE = 5, 0.75
NEAREST = 3
CLEAR = 13  # a score from which no second opinion is needed
CONTRADICTED = 1.5  # how much better "mug" must fit than "yellow mug" for the mug not to be yellow


class Index:
    """A text's answer depends on nothing but the text and the scene."""

    def __init__(self, scene: Scene, report: Reporter = silent) -> None:
        self._tree, self._bags = scene.tree, scene.bags
        self._encode = text_encoder(scene.bags.model, report)
        self._top = TopK(scene.bags, K, share=1 if scene.bags.published else SHARE)
        self._chooser = Chooser(scene.tree, scene.bags)

    def find(self, text: str) -> Answer:
        query = read_query(text)
        if self._bags.published:
            return self._most_relevant(text, query.phrase)
        scores = self._scores(query.phrase)
        if query.singular and scores.max(initial=EMPTY) < CLEAR:  # each picture shows just one
            scores = np.maximum(scores, self._scores(query.singular))
        elif query.broader and PRESENT <= scores.max(initial=EMPTY) < CLEAR:
            scores = np.where(
                self._scores(query.broader) > scores + CONTRADICTED, np.minimum(scores, PRESENT - 0.5), scores
            )
        chosen = self._chooser.choose(scores, plural=query.singular is not None)
        matches = [Match(node, _confidence(strength)) for node, strength in chosen.items()]
        strengths = scores - self._chooser.doubts
        return Answer(
            text, matches, [Match(node, _confidence(strengths[node])) for node in self._others(strengths, list(chosen))]
        )

    def _scores(self, phrase: str) -> Floats:
        return 100 * self._top(self._bags.embeddings @ self._encode(f"a photo of a {phrase}"))

    def _most_relevant(self, text: str, phrase: str) -> Answer:
        """As in the paper, which always answers with one object."""
        similarities = self._bags.embeddings @ np.stack([self._encode(each) for each in (phrase, *CANONICAL)], 1)
        scores = self._top(relevancy(similarities[:, 0], similarities[:, 1:]))
        ranked = [Match(node, float(scores[node])) for node in self._others(scores, [])]
        return Answer(text, ranked[:1], ranked[1:])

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
