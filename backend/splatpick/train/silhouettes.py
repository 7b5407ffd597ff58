"""Drawing things alone, as the artist will, and holding them to their masks.

In the whole scene, nothing objects to a mug's splats that hang under the table. Drawn alone, they show.
"""

from itertools import zip_longest

import numpy as np
import torch

from ..core.grouping import Grouping
from ..core.objects import NONE
from .model import Model
from .settings import Training
from .targets import Target

SHOWN = 0.5  # share of the things that one step draws


class Silhouettes:
    def __init__(self, model: Model, grouping: Grouping, settings: Training) -> None:
        self.model, self.settings, tree, renderer = model, settings, grouping.tree, model.renderer
        self.random = torch.Generator(renderer.device).manual_seed(0)
        sureness = grouping.agreement * grouping.things
        # A mug's handle is rightly hidden by the mug, so a part takes no turn if its whole is surer.
        surest = [sureness[list(lineage)].argmax() == 0 for lineage in tree.lineages]
        self.chances = renderer.tensor(np.append(SHOWN * np.minimum(1, 2 * sureness) * np.array(surest, bool), 0))
        self.ids = torch.arange(len(tree) + 1, device=renderer.device)
        lineages = list(zip_longest(*tree.lineages, [NONE], fillvalue=NONE))
        self.lineages = torch.tensor(lineages, device=renderer.device)  # (depth, M + 1)
        # Another thing may well stand in front. A background seldom does.
        self.outside = renderer.tensor(np.where(grouping.in_thing, settings.hidden_weight, settings.spill_weight))

    def add_gradient(self, target: Target) -> None:
        luck = torch.rand(len(self.ids), generator=self.random, device=self.ids.device)
        shown = ((target.stand_ins == self.ids) & (luck < self.chances))[self.lineages].any(0)
        projection = self.model.project(target.camera, shown[self.model.object_ids])
        alpha = self.model.renderer.blend(projection, luck.new_zeros(len(self.model), 3))[-1]
        alpha.backward(torch.where(shown, -self.settings.solid_weight, self.outside)[target.labels])
