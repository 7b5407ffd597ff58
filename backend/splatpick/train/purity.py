"""Once IDs are fixed: making each pixel the work of one object's splats alone.

That closes the holes through which the table showed, and fades the fringe, both of which colour alone cannot see.
"""

from itertools import cycle

import numpy as np
import torch
from torch import Tensor

from ..core.grouping import Grouping
from ..core.objects import NONE
from .model import Model
from .settings import Training
from .silhouettes import Silhouettes
from .targets import Target

DRAWS = 1009  # of the signs, made in advance so that a step sends nothing to the device


class Purity:
    """In each step every label draws a sign, and each pixel is pulled towards its own label's.

    Over many steps a splat of another label earns nothing there, so one channel does the work of one for each object.
    """

    def __init__(self, model: Model, grouping: Grouping, settings: Training) -> None:
        self.model, self.weight = model, settings.purity_weight
        self.silhouettes = Silhouettes(model, grouping, settings)
        parents, random = grouping.tree.parents, np.random.default_rng(0)
        draws = random.choice([-1.0, 1.0], (DRAWS, len(parents) + 1))
        # A part's border inside its whole counts only as far as the views agree on that part.
        for part in np.flatnonzero(parents != NONE):
            doubted = random.random(DRAWS) > grouping.agreement[part]
            draws[doubted, part] = draws[doubted, parents[part]]
        self.draws = cycle(model.renderer.tensor(draws))
        self.signs = next(self.draws)

    def channels(self, target: Target) -> Tensor:
        self.signs = next(self.draws)
        return self.signs[target.stand_ins][self.model.object_ids, None]

    def gradient(self, planes: Tensor, target: Target, out: Tensor) -> None:
        torch.mul((-self.weight * self.signs)[target.labels], target.trust, out=out[0])

    def finish_step(self, step: int, target: Target | None, seen: Tensor) -> Tensor:
        if target and step % 2:
            self.silhouettes.add_gradient(target)
        return seen
