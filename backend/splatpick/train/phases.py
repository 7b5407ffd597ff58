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
from .strays import without_strays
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
    capture: Capture,
    photos: Photos,
    rough: Splats,
    grouping: Grouping,
    renderer: Renderer,
    settings: Training,
    report: Reporter,
) -> Grouped:
    model = Model(renderer, rough)
    model.object_ids = torch.as_tensor(grouping.object_ids.astype(np.int64), device=renderer.device)
    trainer = Trainer(model, photos, settings, scene_depth(capture))
    in_thing = grouping.tree.members(np.flatnonzero(grouping.things))
    trainer.priorities = renderer.tensor(np.where(in_thing, settings.thing_priority, 1))
    settled = settings.colour_steps + settings.identity_steps

    identities = Identities(model, len(grouping.tree) + 1, settings)
    for step in tracked(range(settings.colour_steps, settled), "Training identities", report):
        trainer.step(step, grouping, identities)
    identities.settle()
    _release_strays(model, grouping, photos)

    purity = Purity(model, grouping, settings)
    for step in tracked(range(settled, settings.steps), "Sharpening objects", report):
        trainer.step(step, grouping, purity)
    model.keep(torch.nonzero(model.opacities >= FAINT)[:, 0])
    _release_strays(model, grouping, photos)
    return Grouped(model.splats(), model.object_ids.cpu().numpy().astype(np.int32))


def _release_strays(model: Model, grouping: Grouping, photos: Photos) -> None:
    ids = without_strays(
        model["means"].detach().cpu().numpy(), model.object_ids.cpu().numpy(), grouping, photos.cameras
    )
    model.object_ids = torch.as_tensor(ids, device=model.renderer.device)
