"""Training's three phases: colour alone, colour with identities, and colour with fixed IDs."""

from dataclasses import dataclass

import numpy as np
import torch

from ..core.arrays import Ints
from ..core.capture import Capture
from ..core.events import Reporter, tracked
from ..core.grouping import Grouping
from ..core.splats import Splats
from ..render.interface import Renderer
from .densify import FAINT
from .identities import Identities
from .model import Model
from .photos import Photos
from .purity import Purity
from .seed import scene_depth, seed_splats
from .settings import Training
from .trainer import Trainer


@dataclass(frozen=True)
class Grouped:
    splats: Splats
    object_ids: Ints  # (N,)


def train_colour(capture: Capture, photos: Photos, renderer: Renderer, settings: Training, report: Reporter) -> Splats:
    model = Model(renderer, seed_splats(capture, photos, settings, report))
    trainer = Trainer(model, photos, settings, scene_depth(capture))
    for step in tracked(range(settings.colour_steps), "Training colour", report):
        trainer.step(step)
    return model.splats()


def train_groups(
    capture: Capture, photos: Photos, rough: Splats, grouping: Grouping, renderer: Renderer, settings: Training, report: Reporter
) -> Grouped:
    model = Model(renderer, rough)
    model.object_ids = torch.as_tensor(grouping.object_ids.astype(np.int64), device=renderer.device)
    trainer = Trainer(model, photos, settings, scene_depth(capture))
    settled = settings.colour_steps + settings.identity_steps

    identities = Identities(model, len(grouping.tree) + 1, settings)
    for step in tracked(range(settings.colour_steps, settled), "Training identities", report):
        trainer.step(step, grouping, identities)
    identities.settle()

    purity = Purity(model, grouping.tree, settings)
    for step in tracked(range(settled, settings.steps), "Sharpening objects", report):
        trainer.step(step, grouping, purity)
    model.keep(torch.nonzero(model.opacities >= FAINT)[:, 0])
    return Grouped(model.splats(), model.object_ids.cpu().numpy().astype(np.int32))
