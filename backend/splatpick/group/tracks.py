"""Joining the masks of one object across views, by the splats that they share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..core.arrays import Floats, Ints
from .masks import Mask

MATCH = 0.5  # IoU, over what both views see, from which masks show one object
LEAST_SUPPORT, AGREEMENT = 1.2, 0.28
DOUBT = 0.05  # share of their size added to the union, so that a sliver in common proves nothing


@dataclass
class Track:
    """One object's masks, at most one for each view."""

    masks: dict[int, Mask]
    seen: Floats  # (views, N) pixels that each splat draws in each key view
    support: float  # the summed quality of the masks that SAM offered unasked

    @cached_property
    def votes(self) -> tuple[Ints, Floats]:
        """The splats that its masks touch, and the share of each one's pixels that lies in them."""
        touched, weights = zip(*((mask.splats, mask.weights) for mask in self.masks.values()))
        inside = np.bincount(np.concatenate(touched), np.concatenate(weights))
        splats = np.flatnonzero(inside)
        return splats, inside[splats] / self.seen[np.ix_(list(self.masks), splats)].sum(0)

    @property
    def splats(self) -> Ints:
        splats, shares = self.votes
        return splats[shares > 0.5]

    @cached_property
    def agreement(self) -> float:
        """Its support for each view that sees it well. How many of all the photos those are does not matter."""
        areas = self.seen[:, self.splats].sum(1)
        return min(1.0, self.support / max(1, len(self.masks) / 2, int((areas > 0.3 * areas.max(initial=0)).sum())))

    @property
    def mean_area(self) -> float:
        return float(np.mean([mask.pixels.sum() for mask in self.masks.values()]))

    @property
    def credible(self) -> bool:
        """Whether enough views agree on it. Many sightings make up for a lower share of them."""
        return self.support > LEAST_SUPPORT and len(self.splats) > 0 and self.agreement + self.support / 40 > AGREEMENT

    @cached_property
    def is_thing(self) -> bool:
        """Whether some photos hold all of it with room to spare, as they do not a table, a floor or a wall."""
        masks = [mask.pixels for mask in self.masks.values()]
        framed = [not (mask[[0, -1]].any() or mask[:, [0, -1]].any()) and mask.mean() < 0.3 for mask in masks]
        return sum(map(bool, framed)) > 0.3 * len(framed)

    def absorb(self, twin: Self) -> None:
        self.support += twin.support * len(twin.masks.keys() - self.masks.keys()) / len(twin.masks)
        for mask in twin.masks.values():
            self.add(mask)

    def add(self, mask: Mask) -> None:
        self.masks.setdefault(mask.view, mask)
        for outdated in "votes", "agreement", "is_thing":
            vars(self).pop(outdated, None)


def rows_of(indices: list[Ints], values: list[Floats], width: int) -> csr_array:
    starts = np.cumsum([0, *map(len, indices)])
    return csr_array((np.concatenate(values), np.concatenate(indices), starts), (len(indices), width))


def join_masks(masks: list[Mask], seen: Floats) -> list[Track]:
    """Merge the two most alike groups of masks until none are alike. It needs no order among the views."""
    if not masks:
        return []
    # A splat counts for a pair of views by the geometric mean of what it draws in each, and so not if one misses it.
    roots, views = np.sqrt(seen), np.array([mask.view for mask in masks])
    members = [mask.splats[mask.weights > 0.5 * seen[mask.view, mask.splats]] for mask in masks]
    vectors = rows_of(members, [roots[view, splats] for view, splats in zip(views, members)], seen.shape[1])
    overlaps = (vectors @ vectors.T).toarray()
    visible = (vectors @ roots.T)[:, views]  # how much of the row's mask the column's view sees
    unions, sizes = visible + visible.T - overlaps, overlaps.diagonal().copy()
    clashes = (views[:, None] == views).astype(np.float32)  # SAM told the masks of one view apart
    groups = {index: [index] for index in range(len(masks))}
    counts, alive = np.ones(len(masks)), np.ones(len(masks), bool)

    def likeness(row: int) -> Floats:
        scores = overlaps[row] / (unions[row] + DOUBT * np.sqrt(sizes[row] * sizes) + 1e-9)
        scores *= alive & (clashes[row] <= 0.25 * np.minimum(counts[row], counts))
        scores[row] = 0
        return scores

    scores = np.stack([likeness(row) for row in groups], dtype=np.float32)
    best = scores.max(1)  # never too low, and corrected when it comes to the top
    while best[a := int(best.argmax())] > MATCH:
        b = int(scores[a].argmax())
        if scores[a, b] < best[a]:
            best[a] = scores[a, b]
            continue
        for table in overlaps, unions, clashes:
            table[a] += table[b]
            table[:, a] = table[a]
        sizes[a], counts[a], alive[b] = sizes[a] + sizes[b], counts[a] + counts[b], False
        groups[a] += groups.pop(b)
        scores[a] = scores[:, a] = likeness(a)
        scores[b] = scores[:, b] = 0
        best = np.maximum(best, scores[a])
        best[a], best[b] = scores[a].max(), 0

    by_view = [
        {mask.view: mask for mask in sorted((masks[i] for i in group), key=lambda m: m.quality)}
        for group in groups.values()
    ]
    return [Track(group, seen, sum(mask.quality for mask in group.values())) for group in by_view]
