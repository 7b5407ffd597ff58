"""Drawing things alone, as the artist will, and holding them to their masks.

In the whole scene, nothing objects to a mug's splats that hang under the table. Drawn alone, they show.
"""

import numpy as np
import torch

from ..core.grouping import Grouping
from .model import Model
from .settings import Training
from .targets import Target

SHOWN = 0.5  # share of the things that one step draws


class Silhouettes:
    def __init__(self, model: Model, grouping: Grouping, settings: Training) -> None:
        self.model, self.tree, self.settings = model, grouping.tree, settings
        self.random = np.random.default_rng(0)
        sureness = grouping.agreement * grouping.things
        # A mug's handle is rightly hidden by the mug, so a part takes no turn if its whole is surer.
        surest = [sureness[list(lineage)].argmax() == 0 for lineage in self.tree.lineages]
        self.chances = SHOWN * np.minimum(1, 2 * sureness) * np.array(surest, bool)
        # Another thing may well stand in front. A background seldom does.
        in_thing = self.tree.members(np.flatnonzero(grouping.things))
        self.outside = np.where(in_thing, settings.hidden_weight, settings.spill_weight)

    def add_gradient(self, target: Target) -> None:
        renderer, count = self.model.renderer, len(self.tree)
        masked = target.stand_ins[:count].cpu().numpy() == np.arange(count)
        shown = self.tree.members(np.flatnonzero(masked & (self.random.random(count) < self.chances)))
        rows = torch.nonzero(torch.as_tensor(shown, device=renderer.device)[self.model.object_ids])[:, 0]
        if len(rows):
            projection = self.model.project(target.camera, rows)
            alpha = renderer.blend(projection, torch.zeros(len(rows), 3, device=renderer.device))[-1]
            alpha.backward(renderer.tensor(np.where(shown, -self.settings.solid_weight, self.outside))[target.labels])
