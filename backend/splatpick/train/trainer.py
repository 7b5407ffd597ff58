"""The training loop."""

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera
from ..render.interface import Projection
from .densify import Pulls, densify
from .model import Model
from .photo_loss import photo_gradient
from .photos import Photos
from .settings import Training

COVER = 0.02  # pull of each pixel's alpha towards the photo's, so that dark things are not left as holes


class Trainer:
    def __init__(self, model: Model, photos: Photos, settings: Training, depth: float) -> None:
        """`depth` is the scene's unit of length."""
        self.model, self.photos, self.settings, self.depth = model, photos, settings, depth
        self.pulls = Pulls(model)
        self.sh_rates = torch.full_like(model["sh"][0], settings.rates.harmonics)
        self.sh_rates[:3] = settings.rates.colour

    def step(self, step: int) -> None:
        model, settings = self.model, self.settings
        epoch, place = divmod(step, len(self.photos))
        view = int(np.random.default_rng(epoch).permutation(len(self.photos))[place])
        projection = model.project(self._camera(view, step))
        colours = model.renderer.shade(projection, model["means"], model.sh)
        picture = model.renderer.blend(projection, colours)
        slopes = torch.empty(picture.shape, device=picture.device)
        photo = self.photos.planes(view, projection.camera, picture.device)
        photo_gradient(picture[:3], photo[:3], slopes[:3])
        slopes[-1] = -COVER if len(photo) == 3 else (picture[-1].detach() - photo[3]).sign()
        torch.autograd.backward([picture, projection.opacities], [slopes, torch.full_like(projection.opacities, settings.fade)])
        self._descend(projection, step)

        last = settings.densify_until * settings.steps
        if step < last:
            self.pulls.add(projection)
            if (step + 1) % settings.densify_every == 0:
                target = settings.seeds + (settings.budget - settings.seeds) * min(1, (step + 1) / (0.9 * last))
                densify(model, self.pulls.scores(), round(target))
                self.pulls = Pulls(model)

    def _camera(self, view: int, step: int) -> Camera:
        camera = self.photos.cameras[view]
        small = step < self.settings.small_until * self.settings.steps
        return camera.within(max(camera.width, camera.height) // 2) if small else camera

    def _descend(self, projection: Projection, step: int) -> None:
        rates = self.settings.rates
        means_rate = rates.means * self.depth * rates.means_decay ** (step / self.settings.steps)
        by_name: dict[str, float | Tensor] = {**vars(rates), "means": means_rate, "sh": self.sh_rates}
        for name, parameter in self.model.parameters.items():
            parameter.step(by_name[name], projection.visible)
