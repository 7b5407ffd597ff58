"""What the masks say about the objects, as training needs it."""

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints
from .objects import ObjectTree
from .splats import Splats


@dataclass(frozen=True)
class Grouping:
    tree: ObjectTree
    object_ids: Ints  # (N,) each splat's ID by the masks' votes
    agreement: Floats  # (M,) from 0 to 1, how reliably SAM offered each object in the views that see it
    things: Bools  # (M,) false for backgrounds
    views: list[int]  # the key views
    labels: Ints  # (views, H, W) each pixel's innermost mask, or NONE; a smaller photo fills the top left
    stand_ins: Ints  # (views, M + 1) the label under which each ID, and last NONE, shows in each key view

    @property
    def in_thing(self) -> Bools:
        """(M + 1,) by ID, and last NONE, whether it is a thing or a part of one."""
        return self.tree.members(np.flatnonzero(self.things))


@dataclass(frozen=True)
class Grouped:
    """Splats after training."""

    splats: Splats
    object_ids: Ints  # (N,)
