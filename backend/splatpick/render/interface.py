"""What every renderer offers. All tensors are float32 on the renderer's device, and all steps are differentiable."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d

from ..core.cameras import Camera
from .maths.adam import EPSILON, KEEP_MEAN, KEEP_SQUARE
from .maths.ssim import C1, C2, REACH, SSIM_SHARE, WINDOW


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
    """The loss and the optimiser are given here in plain torch, which is the reference for the fused ones."""

    name: str
    device: torch.device

    @abstractmethod
    def project(self, camera: Camera, means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor) -> Projection:
        """`quats` are wxyz, of any length."""

    def project_in_haste(self, camera: Camera, *splats: Tensor) -> Projection:
        """As `project`, for a training step. Rather than wait for the device, it may now and then find none visible."""
        return self.project(camera, *splats)

    def start_afresh(self) -> None:  # noqa: B027
        """Say that the next hasty projections will be unlike the last: of another size, or of other splats."""

    @abstractmethod
    def shade(self, projection: Projection, means: Tensor, sh: Tensor) -> Tensor:
        """Colours (N, 3) from harmonics (N, K, 3). No gradient reaches `means` through the view direction."""

    @abstractmethod
    def blend(self, projection: Projection, channels: Tensor) -> Tensor:
        """The picture (C + 1, H, W) of any channels (N, C) over zeros. Its last plane is alpha."""

    def photo_gradient(self, picture: Tensor, photo: Tensor, out: Tensor) -> None:
        """Write the gradient of 0.8 L1 + 0.2 D-SSIM, summed over the pixels. All are (3, H, W) and contiguous."""
        x, y = picture.detach().requires_grad_(), photo
        window = torch.as_tensor(WINDOW, device=x.device).expand(12, 1, 1, -1)
        rows = conv2d(torch.cat([x, y, x * x + y * y, x * y]), window, padding=(0, REACH), groups=12)
        mean_x, mean_y, squares, products = conv2d(rows, window.mT, padding=(REACH, 0), groups=12).split(3)
        alike, apart = mean_x * mean_y, mean_x**2 + mean_y**2
        ssim = (2 * alike + C1) * (2 * (products - alike) + C2) / ((apart + C1) * (squares - apart + C2))
        out.copy_(torch.autograd.grad((x - y).abs().lerp(-ssim, float(SSIM_SHARE)).sum(), x)[0])

    def adam_step(
        self, value: Tensor, gradient: Tensor, moments: Tensor, rates: Tensor, scale: float, seen: Tensor
    ) -> None:
        """Step `value`, (N, D), and its `moments`, (2, N, D), in the rows `seen`, at `scale` times `rates`, (D,)."""
        on = seen[:, None].float()
        moments[0].lerp_(gradient, on * (1 - KEEP_MEAN))
        moments[1].lerp_(gradient * gradient, on * (1 - KEEP_SQUARE))
        value -= on * scale * rates * moments[0] / (moments[1].sqrt() + EPSILON)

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
