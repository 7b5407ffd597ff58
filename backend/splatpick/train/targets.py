"""The key views' masks, kept on the device, and brought to the size of a training step."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from ..core.cameras import Camera
from ..core.grouping import Grouping
from ..core.objects import NONE

UNMASKED_TRUST = 0.3  # a pixel outside every mask may only have been missed


@dataclass(frozen=True)
class Target:
    camera: Camera
    labels: Tensor  # (H, W)
    trust: Tensor  # (H, W) from 0 to 1
    stand_ins: Tensor  # (M + 1,)


class Targets:
    def __init__(self, grouping: Grouping, cameras: list[Camera], device: torch.device) -> None:
        labels = torch.as_tensor(grouping.labels, device=device)
        stand_ins = torch.as_tensor(grouping.stand_ins, device=device).int()
        self._views = {
            view: (labels[key, : cameras[view].height, : cameras[view].width], stand_ins[key])
            for key, view in enumerate(grouping.views)
        }

    def get(self, view: int, camera: Camera) -> Target | None:
        """None unless this is a key view."""
        if view not in self._views:
            return None
        labels, stand_ins = self._views[view]
        if labels.shape != (camera.height, camera.width):
            labels = interpolate(labels[None, None].float(), (camera.height, camera.width), mode="nearest-exact")[0, 0]
        return Target(camera, labels.int(), torch.where(labels == NONE, UNMASKED_TRUST, 1.0), stand_ins)
