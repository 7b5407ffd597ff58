"""The CPU renderer: the Numba kernels as steps of torch's autograd."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from ...core.cameras import Camera
from ..interface import Projection, Renderer, blend_in_parts
from . import blend, harmonics, project
from .bins import Bins, sort_into_bins

CHANNEL_COUNTS = (3, 4, 19)  # kernels are compiled for colour alone, with one more channel, and with identities


def array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


class _Project(Function):
    @staticmethod
    def forward(ctx: Any, camera: Camera, means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor) -> Any:
        n = len(means)
        outputs = torch.zeros(n, 2), torch.zeros(n, 3), torch.zeros(n), torch.zeros(n, 2, dtype=torch.int32)
        ctx.camera = project.pack_camera(camera)
        project.project(ctx.camera, *map(array, (means, quats, scales, opacities, *outputs)))
        ctx.save_for_backward(means, quats, scales, outputs[1])
        ctx.mark_non_differentiable(*outputs[2:])
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> Any:
        d_inputs = [torch.zeros(saved.shape) for saved in ctx.saved_tensors[:3]]
        project.project_backward(ctx.camera, *map(array, (*ctx.saved_tensors, *d_outputs[:2], *d_inputs)))
        return None, *d_inputs, None


class _Shade(Function):
    @staticmethod
    def forward(ctx: Any, sh: Tensor, means: Tensor, projection: Projection) -> Tensor:
        colours = torch.zeros(len(means), 3)
        ctx.eye, ctx.shape = tuple(projection.camera.position.tolist()), sh.shape
        harmonics.shade(ctx.eye, *map(array, (means, sh, projection.visible, colours)))
        ctx.save_for_backward(means, colours)
        return colours

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> Any:
        d_sh = torch.empty(ctx.shape)
        harmonics.shade_backward(ctx.eye, *map(array, (*ctx.saved_tensors, *d_outputs, d_sh)))
        return d_sh, None, None


class _Blend(Function):
    @staticmethod
    def forward(ctx: Any, bins: Bins, means2d: Tensor, conics: Tensor, opacities: Tensor, channels: Tensor) -> Tensor:
        ctx.bins, ctx.channels = bins, array(channels.index_select(0, torch.from_numpy(bins.splats)))
        picture = torch.from_numpy(blend.blend(bins, ctx.channels))
        ctx.save_for_backward(means2d, opacities, picture)
        return picture

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> Any:
        means2d, opacities, picture = ctx.saved_tensors
        d = blend.blend_backward(ctx.bins, ctx.channels, array(picture), array(d_outputs[0]), len(opacities))
        d_means2d, pull, d_conics, d_log, d_channels = torch.from_numpy(d).split([2, 2, 3, 1, ctx.channels.shape[1]], 1)
        means2d.absgrad = pull
        return None, d_means2d, d_conics, d_log[:, 0] / opacities.clamp(min=1e-6), d_channels


class CpuRenderer(Renderer):
    name = "Numba on the CPU"
    device = torch.device("cpu")

    def project(self, camera: Camera, means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor) -> Projection:
        means2d, conics, depths, radii = _Project.apply(camera, means, quats, scales, opacities)
        bins = sort_into_bins(camera, *map(array, (means2d, conics, opacities, depths, radii)))
        return Projection(camera, means2d, conics, opacities, depths, radii[:, 0] > 0, bins)

    def shade(self, projection: Projection, means: Tensor, sh: Tensor) -> Tensor:
        return _Shade.apply(sh, means.detach(), projection)

    def blend(self, projection: Projection, channels: Tensor) -> Tensor:
        def blend_part(part: Tensor) -> Tensor:
            return _Blend.apply(projection.bins, projection.means2d, projection.conics, projection.opacities, part)

        return blend_in_parts(blend_part, channels, CHANNEL_COUNTS)
