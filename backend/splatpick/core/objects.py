"""The objects of a scene: parts and wholes in one tree, each with a bag of embeddings."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints

NONE = -1  # the parent of a top-level object, and the ID of a splat that belongs to no object


@dataclass(frozen=True)
class ObjectTree:
    """An object is the splats that carry its ID, plus those of its parts. A whole's ID is lower than its parts'."""

    parents: Ints  # (M,)

    def __post_init__(self) -> None:
        if self.parents.ndim != 1 or ((self.parents < NONE) | (self.parents >= np.arange(len(self)))).any():
            raise ValueError("the objects do not form a tree")

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def lineages(self) -> list[tuple[int, ...]]:
        """For each object, its ID and those of the wholes that it is part of, innermost first."""
        lineages: list[tuple[int, ...]] = []
        for node, parent in enumerate(self.parents.tolist()):
            lineages.append((node,) if parent == NONE else (node, *lineages[parent]))
        return lineages

    def members(self, objects: Iterable[int]) -> Bools:
        """A table by ID, true within any of the objects. It has a last, false entry, which NONE indexes."""
        chosen = set(objects)
        return np.array([*(not chosen.isdisjoint(lineage) for lineage in self.lineages), False])

    def select(self, objects: Iterable[int], object_ids: Ints) -> Bools:
        """Which of the splats or pixels with these IDs belong to any of the objects."""
        return self.members(objects)[object_ids]

    def totals[A: np.ndarray](self, own: A) -> A:
        """Add each part's row of `own`, (M, ...), to those of its wholes."""
        totals = own.copy()
        for node in np.flatnonzero(self.parents != NONE)[::-1]:
            totals[self.parents[node]] += totals[node]
        return totals

    def counts(self, object_ids: Ints) -> Ints:
        """(M,) how many of the splats or pixels with these IDs each object has, its parts' included."""
        return self.totals(np.bincount(object_ids.ravel() - NONE, minlength=len(self) + 1)[1:])

    def parts(self, whole: int) -> Ints:
        return np.flatnonzero(self.parents == whole)

    def related(self, a: int, b: int) -> bool:
        """Whether one is the other, or a part of it."""
        return a in self.lineages[b] or b in self.lineages[a]


@dataclass(frozen=True)
class Traits:
    """What the views say about each object besides its looks. All are (M,)."""

    agreement: Floats  # from 0 to 1, how reliably SAM offered it in the views that see it
    things: Bools  # false for backgrounds
    areas: Floats  # its share of all the photos' pixels

    def is_group(self, node: int) -> bool:
        """Whether it only joins things that SAM sometimes outlined together, which may be mere neighbours."""
        return bool(self.things[node] and self.agreement[node] == 0)

    def outermost(self, lineage: tuple[int, ...]) -> int:
        """What the first of a lineage belongs to: a handle to its mug, but a mug to no table and no group."""
        kin = (node for node in reversed(lineage) if self.things[node] == self.things[lineage[0]])
        return next((node for node in kin if not self.is_group(node)), lineage[0])


@dataclass(frozen=True)
class Bags:
    """Embeddings of each object from several sides, kept apart, and what else a search needs."""

    model: str  # the open_clip model that made them
    embeddings: Floats  # (E, D) unit length, grouped by object
    offsets: Ints  # (M + 1,) object i owns rows offsets[i] to offsets[i + 1]
    traits: Traits
    published: bool  # whether to rank as the paper does, by relevancy alone
    in_place: Floats | None = None  # (M, D) each object's mean embedding in the untouched photos, if they were embedded
