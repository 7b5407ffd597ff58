"""What every renderer offers. All tensors are float32 on the renderer's device, and all steps are differentiable."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera


@dataclass
class Projection:
    """Splats as one camera sees them. Rows of splats that are not visible mean nothing."""

    camera: Camera
    means2d: Tensor  # (N, 2) px. After a backward pass, its `absgrad` sums the gradient's magnitude over the pixels.
    conics: Tensor  # (N, 3) the inverse covariance's xx, xy and yy
    opacities: Tensor  # (N,)
    depths: Tensor  # (N,) not differentiable
    visible: Tensor  # (N,) bool
    bins: Any  # the renderer's own lists of which splats touch which pixels


class Renderer(ABC):
    name: str
    device: torch.device

    @abstractmethod
    def project(self, camera: Camera, means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor) -> Projection:
        """`quats` are wxyz, of any length."""

    @abstractmethod
    def shade(self, projection: Projection, means: Tensor, sh: Tensor) -> Tensor:
        """Colours (N, 3) from harmonics (N, K, 3). No gradient reaches `means` through the view direction."""

    @abstractmethod
    def blend(self, projection: Projection, channels: Tensor) -> Tensor:
        """The picture (C + 1, H, W) of any channels (N, C) over zeros. Its last plane is alpha."""

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(array, np.float32), device=self.device)


def blend_in_parts(blend: Callable[[Tensor], Tensor], channels: Tensor, counts: tuple[int, ...]) -> Tensor:
    """Blend any number of channels with kernels that take only these ascending counts of them."""
    if channels.shape[1] in counts:
        return blend(channels)
    planes = []
    for part in channels.split(counts[-1], 1):
        used = part.shape[1]
        picture = blend(torch.nn.functional.pad(part, (0, min(n for n in counts if n >= used) - used)))
        planes.append(picture[:used])
    return torch.cat([*planes, picture[-1:]])
