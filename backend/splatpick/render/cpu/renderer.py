"""The CPU renderer: Numba's kernels on torch's tensors."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ...core.cameras import Camera
from ..autograd import KernelRenderer
from . import adam, blend, harmonics, photo_loss, project
from .bins import Bins, sort_into_bins
from .lanes import WIDTH


def array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy()


class CpuRenderer(KernelRenderer):
    name = "Numba on the CPU"
    device = torch.device("cpu")
    projecting, shading = project, harmonics

    def for_splats(self, kernel: Callable[..., None], camera: tuple[float, ...], *tensors: Tensor) -> None:
        kernel(camera, *map(array, tensors))

    def sort(self, camera: Camera, *projected: Tensor, haste: bool) -> tuple[Tensor, Bins]:
        return projected[-1][:, 0] > 0, sort_into_bins(camera, *map(array, projected))

    def draw(self, bins: Bins, channels: Tensor) -> Tensor:
        return torch.from_numpy(blend.blend(bins, _by_depth(bins, channels)))

    def draw_backward(self, bins: Bins, channels: Tensor, picture: Tensor, d_picture: Tensor) -> Tensor:
        arrays = _by_depth(bins, channels), array(picture), array(d_picture)
        return torch.from_numpy(blend.blend_backward(bins, *arrays, len(channels)))

    def photo_gradient(self, picture: Tensor, photo: Tensor, out: Tensor) -> None:
        if picture.shape[2] < WIDTH:
            super().photo_gradient(picture, photo, out)
        else:
            photo_loss.photo_gradient(*map(array, (picture, photo, out)))

    def adam_step(
        self, value: Tensor, gradient: Tensor, moments: Tensor, rates: Tensor, scale: float, seen: Tensor
    ) -> None:
        tensors = value, gradient, moments[0], moments[1], (scale * rates).repeat(adam.RUN)
        adam.step_runs(array(seen), *(array(tensor).ravel() for tensor in tensors))


def _by_depth(bins: Bins, channels: Tensor) -> np.ndarray:
    return array(channels.detach().index_select(0, torch.from_numpy(bins.splats)))
