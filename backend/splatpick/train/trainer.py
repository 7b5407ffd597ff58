"""The steps of training. None of them waits for the device, or sends it anything but a photo that it lacks."""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera
from ..core.events import Notice, Reporter, tracked
from ..core.grouping import Grouping
from ..render.interface import Projection
from .densify import densify, note_pulls
from .exposure import Exposures
from .memory import affordable, shrink
from .model import Model
from .photos import AHEAD, Photos
from .settings import Training
from .snapshots import Snapshots
from .targets import Target, Targets

COVER = 0.02  # pull of each pixel's alpha towards 1, so that dark things are not left as holes


class MaskLoss(Protocol):
    """A loss on channels that are blended beside colour."""

    def channels(self, target: Target) -> Tensor: ...
    def gradient(self, planes: Tensor, target: Target, out: Tensor) -> None: ...
    def finish_step(self, step: int, target: Target | None, seen: Tensor) -> Tensor: ...


class Trainer:
    """Losses are sums over the pixels. Their gradients are written directly, as no step needs their values."""

    def __init__(self, model: Model, photos: Photos, settings: Training, grouping: Grouping | None = None) -> None:
        self.model, self.photos, self.settings, renderer = model, photos, settings, model.renderer
        self.budget = min(settings.budget, affordable(renderer.device))
        self.targets = Targets(grouping, photos.cameras, renderer.device) if grouping else None
        self.exposures = Exposures(len(photos), renderer.device)
        in_thing = grouping.in_thing if grouping else np.zeros(1, bool)
        self.priorities = renderer.tensor(np.where(in_thing, settings.thing_priority, 1))  # by ID
        self.views = _schedule(settings.steps + AHEAD, len(photos), grouping.views if grouping else [])
        self.small_cameras = [camera.within(max(camera.width, camera.height) // 2) for camera in photos.cameras]
        self.rates: dict[str, Tensor] = {}  # by parameter, for each of its columns

    def run(
        self, steps: range, stage: str, report: Reporter, snapshots: Snapshots | None, loss: MaskLoss | None = None
    ) -> None:
        for step in tracked(steps, stage, report):
            if step in (steps.start, self.settings.small_steps):
                self.model.renderer.start_afresh()
                for ahead in range(step, step + AHEAD):
                    self.photos.ask(*self._shot(ahead), self.model.renderer.device)
            self.photos.ask(*self._shot(step + AHEAD), self.model.renderer.device)
            if not self._fits(step, loss):
                self.photos.release()
                shrink(self.model)
                self.budget = len(self.model)
                report(Notice(f"The GPU's memory ran out, so training goes on with {self.budget:,} splats."))
            if snapshots:
                snapshots.take(step + 1)

    def _fits(self, step: int, loss: MaskLoss | None) -> bool:
        try:
            self.step(step, loss)
        except torch.OutOfMemoryError:  # the step's tensors are freed only once this handler is left
            return False
        return True

    def step(self, step: int, loss: MaskLoss | None = None) -> None:
        model, renderer, (view, camera) = self.model, self.model.renderer, self._shot(step)
        target = self.targets.get(view, camera) if self.targets else None

        projection = model.project(camera)
        colours = renderer.shade(projection, model["means"], model.sh)
        picture = renderer.blend(
            projection, torch.cat([colours, loss.channels(target)], 1) if loss and target else colours
        )

        planes, slopes = picture.detach().contiguous(), picture.new_empty(picture.shape)
        photo = self.photos.planes(view, camera, renderer.device)
        renderer.photo_gradient(planes[:3], self.exposures.evened(view, photo[:3], planes[:3], planes[-1]), slopes[:3])
        slopes[-1] = -COVER if len(photo) == 3 else (planes[-1] - photo[3]).sign()
        if loss and target:
            loss.gradient(planes[3:-1], target, slopes[3:-1])
        fade = torch.full_like(projection.opacities, self.settings.fade)
        torch.autograd.backward([picture, projection.opacities], [slopes, fade])

        visible = projection.visible
        self._descend(step, visible, loss.finish_step(step, target, visible) if loss else visible)
        self._densify(step, projection)

    def _shot(self, step: int) -> tuple[int, Camera]:
        view = self.views[step]
        return view, (self.small_cameras if step < self.settings.small_steps else self.photos.cameras)[view]

    def _descend(self, step: int, visible: Tensor, identified: Tensor) -> None:
        progress, rates = step / self.settings.steps, self.settings.rates
        # The last steps slow down, or the splats would end up leaning towards the last few photos.
        calm = min(1, 0.1 + 3 * (1 - progress))
        for name, parameter in self.model.parameters.items():
            if name not in self.rates:
                self.rates[name] = torch.full_like(parameter.value[0], getattr(rates, name, rates.harmonics))
                if name == "sh":
                    self.rates[name][:3] = rates.colour
            scale = self.photos.depth * rates.means_decay**progress if name == "means" else 1
            seen = identified if name == "identities" else visible
            if name == "classifier":
                seen = visible.new_ones(len(parameter.value))
            parameter.step(self.model.renderer, self.rates[name], scale * calm, seen)

    def _densify(self, step: int, projection: Projection) -> None:
        settings = self.settings
        progress = (step + 1) / (settings.densify_until * settings.steps)
        if progress <= 1:
            note_pulls(self.model, projection)
            if (step + 1) % settings.densify_every == 0:
                target = settings.seeds + (settings.budget - settings.seeds) * min(1, progress / 0.9)
                densify(self.model, self.priorities, round(min(target, self.budget)))


def _schedule(steps: int, count: int, key_views: list[int]) -> list[int]:
    """Each step's view: all of them, shuffled for each round. However many there are, half the steps have masks."""
    views = np.concatenate([np.random.default_rng(epoch).permutation(count) for epoch in range(steps // count + 1)])
    if key_views:
        unmasked = np.flatnonzero(~np.isin(views, key_views) & (np.arange(len(views)) % 2 == 1))
        views[unmasked] = np.random.default_rng(0).choice(key_views, len(unmasked))
    return views.tolist()
