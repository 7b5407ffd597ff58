"""The key views' masks, at the size of a training step."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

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


def target_for(grouping: Grouping, view: int, full: Camera, camera: Camera, device: torch.device) -> Target | None:
    """None unless this is a key view. `full` is its camera at the size of its labels."""
    if view not in grouping.views:
        return None
    key = grouping.views.index(view)
    labels = grouping.labels[key, : full.height, : full.width]
    if camera != full:
        rows = ((np.arange(camera.height) + 0.5) * full.height / camera.height).astype(int)
        labels = labels[rows][:, ((np.arange(camera.width) + 0.5) * full.width / camera.width).astype(int)]
    trust = np.where(labels == NONE, np.float32(UNMASKED_TRUST), np.float32(1))
    arrays = labels.astype(np.int32), trust, grouping.stand_ins[key].astype(np.int32)
    return Target(camera, *(torch.as_tensor(array, device=device) for array in arrays))
