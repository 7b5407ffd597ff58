"""One step of training."""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera
from ..core.grouping import Grouping
from ..render.interface import Projection
from .densify import Pulls, densify
from .model import Model
from .photo_loss import photo_gradient
from .photos import Photos
from .settings import Training
from .targets import Target, target_for

COVER = 0.02  # pull of each pixel's alpha towards 1, so that dark things are not left as holes


class MaskLoss(Protocol):
    """A loss on channels that are blended beside colour."""

    def channels(self, target: Target) -> Tensor: ...
    def gradient(self, planes: Tensor, target: Target, out: Tensor) -> None: ...
    def finish_step(self, step: int, target: Target | None, seen: Tensor) -> Tensor: ...


class Trainer:
    """Losses are sums over the pixels. Their gradients are written directly, as no step needs their values."""

    def __init__(self, model: Model, photos: Photos, settings: Training, grouping: Grouping | None = None) -> None:
        self.model, self.photos, self.settings, self.grouping = model, photos, settings, grouping
        self.pulls = Pulls(model)
        in_thing = grouping.tree.members(np.flatnonzero(grouping.things)) if grouping else np.zeros(1, bool)
        self.priorities = model.renderer.tensor(np.where(in_thing, settings.thing_priority, 1))  # by ID
        self.sh_rates = torch.full_like(model["sh"][0], settings.rates.harmonics)
        self.sh_rates[:3] = settings.rates.colour

    def step(self, step: int, loss: MaskLoss | None = None) -> None:
        model, renderer, grouping = self.model, self.model.renderer, self.grouping
        epoch, place = divmod(step, len(self.photos))
        view = int(np.random.default_rng(epoch).permutation(len(self.photos))[place])
        if grouping and step % 2 and view not in grouping.views:  # however many photos, half the steps have masks
            view = int(np.random.default_rng(step).choice(grouping.views))
        camera = self._camera(view, step)
        target = target_for(grouping, view, self.photos.cameras[view], camera, renderer.device) if grouping else None

        projection = model.project(camera)
        colours = renderer.shade(projection, model["means"], model.sh)
        picture = renderer.blend(
            projection, torch.cat([colours, loss.channels(target)], 1) if loss and target else colours
        )

        slopes = torch.empty(picture.shape, device=renderer.device)
        photo = self.photos.planes(view, camera, renderer.device)
        photo_gradient(picture[:3], photo[:3], slopes[:3])
        slopes[-1] = -COVER if len(photo) == 3 else (picture[-1].detach() - photo[3]).sign()
        if loss and target:
            loss.gradient(picture[3:-1], target, slopes[3:-1])
        fade = torch.full_like(projection.opacities, self.settings.fade)
        torch.autograd.backward([picture, projection.opacities], [slopes, fade])

        self._descend(
            step, projection.visible, loss.finish_step(step, target, projection.visible) if loss else projection.visible
        )
        self._densify(step, projection)

    def _camera(self, view: int, step: int) -> Camera:
        camera = self.photos.cameras[view]
        small = step < self.settings.small_steps
        return camera.within(max(camera.width, camera.height) // 2) if small else camera

    def _descend(self, step: int, visible: Tensor, identified: Tensor) -> None:
        rates = self.settings.rates
        means_rate = rates.means * self.photos.depth * rates.means_decay ** (step / self.settings.steps)
        by_name: dict[str, float | Tensor] = {**vars(rates), "means": means_rate, "sh": self.sh_rates}
        # The last steps slow down, or the splats would end up leaning towards the last few photos.
        calm = min(1, 0.1 + 3 * (1 - step / self.settings.steps))
        for name, parameter in self.model.parameters.items():
            parameter.step(by_name[name] * calm, identified if name == "identities" else visible)

    def _densify(self, step: int, projection: Projection) -> None:
        settings = self.settings
        progress = (step + 1) / (settings.densify_until * settings.steps)
        if progress <= 1:
            self.pulls.add(projection)
            if (step + 1) % settings.densify_every == 0:
                target = settings.seeds + (settings.budget - settings.seeds) * min(1, progress / 0.9)
                densify(self.model, self.pulls.scores() * self.priorities[self.model.object_ids], round(target))
                self.pulls = Pulls(self.model)
