"""Training's three phases: colour alone, colour with identities, and colour with fixed IDs."""

import numpy as np
import torch

from ..core.events import Reporter, tracked
from ..core.grouping import Grouped, Grouping
from ..core.splats import Splats
from ..render.interface import Renderer
from .densify import FAINT
from .identities import Identities
from .model import Model
from .photos import Photos
from .purity import Purity
from .seed import seed_splats
from .settings import Training
from .strays import without_strays
from .trainer import Trainer


def train_colour(photos: Photos, renderer: Renderer, settings: Training, report: Reporter) -> Splats:
    model = Model(renderer, seed_splats(photos, settings, report))
    trainer = Trainer(model, photos, settings)
    for step in tracked(range(settings.colour_steps), "Training colour", report):
        trainer.step(step)
    return model.splats()


def train_groups(
    photos: Photos, rough: Splats, grouping: Grouping, renderer: Renderer, settings: Training, report: Reporter
) -> Grouped:
    model = Model(renderer, rough)
    model.object_ids = torch.as_tensor(grouping.object_ids.astype(np.int64), device=renderer.device)
    trainer = Trainer(model, photos, settings, grouping)
    settled = settings.colour_steps + settings.identity_steps

    identities = Identities(model, len(grouping.tree) + 1, settings)
    for step in tracked(range(settings.colour_steps, settled), "Training identities", report):
        trainer.step(step, identities)
    identities.settle()

    if settled < settings.steps:
        _release_strays(model, grouping, photos)
        purity = Purity(model, grouping, settings)
        for step in tracked(range(settled, settings.steps), "Sharpening objects", report):
            trainer.step(step, purity)
        _release_strays(model, grouping, photos)
    model.keep(torch.nonzero(model.opacities >= FAINT)[:, 0])
    return Grouped(model.splats(), model.object_ids.cpu().numpy().astype(np.int32))


def _release_strays(model: Model, grouping: Grouping, photos: Photos) -> None:
    means, ids = model["means"].detach().cpu().numpy(), model.object_ids.cpu().numpy()
    model.object_ids = model.object_ids.new_tensor(without_strays(means, ids, grouping, photos.cameras))
