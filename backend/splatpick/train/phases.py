"""Training's three phases: colour alone, colour with identities, and colour with fixed IDs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from ..core.events import Reporter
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
from .snapshots import Snapshots
from .strays import without_strays
from .trainer import Trainer

ROUGH = 150_000  # most splats before the masks: joining those takes longer with more, and gains nothing


def train_colour(
    photos: Photos, renderer: Renderer, settings: Training, report: Reporter, folder: Path | None = None
) -> Splats:
    """With a folder, training sends previews from it, and resumes from the checkpoint that it keeps there."""
    model = Model(renderer, seed_splats(photos, settings, report))
    with _snapshots(folder, model, photos, report) as (snapshots, resumed):
        steps = range(resumed or 0, settings.colour_steps)
        trainer = Trainer(model, photos, settings)
        if settings.colour_steps < settings.steps:
            trainer.budget = min(trainer.budget, ROUGH)
        trainer.run(steps, "Training colour", report, snapshots)
    return model.splats()


def train_groups(
    photos: Photos,
    rough: Splats,
    grouping: Grouping,
    renderer: Renderer,
    settings: Training,
    report: Reporter,
    folder: Path | None = None,
) -> Grouped:
    model = Model(renderer, rough)
    model.object_ids = torch.as_tensor(grouping.object_ids.astype(np.int64), device=renderer.device)
    trainer = Trainer(model, photos, settings, grouping)
    settled = settings.colour_steps + settings.identity_steps

    with _snapshots(folder, model, photos, report) as (snapshots, resumed):
        start = resumed or settings.colour_steps
        if start <= settled:
            identities = Identities(model, len(grouping.tree) + 1, settings)
            trainer.run(range(start, settled), "Training identities", report, snapshots, identities)
            identities.settle()
        if settled < settings.steps:
            if start <= settled:
                _release_strays(model, grouping, photos)
            steps = range(max(start, settled), settings.steps)
            trainer.run(steps, "Sharpening objects", report, snapshots, Purity(model, grouping, settings))
            _release_strays(model, grouping, photos)
    model.keep(torch.nonzero(model.opacities >= FAINT)[:, 0])
    return Grouped(model.splats(), model.object_ids.cpu().numpy().astype(np.int32))


@contextmanager
def _snapshots(
    folder: Path | None, model: Model, photos: Photos, report: Reporter
) -> Iterator[tuple[Snapshots | None, int | None]]:
    """Gives the step to resume from too. Afterwards, frees what only training needed."""
    snapshots = Snapshots(folder, model, photos, report) if folder else None
    yield snapshots, snapshots.resume() if snapshots else None
    photos.release()
    if snapshots:
        snapshots.clear()


def _release_strays(model: Model, grouping: Grouping, photos: Photos) -> None:
    means, ids = model["means"].detach().cpu().numpy(), model.object_ids.cpu().numpy()
    model.object_ids = model.object_ids.new_tensor(without_strays(means, ids, grouping, photos.cameras))
