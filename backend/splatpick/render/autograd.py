"""Our own kernels, for the CPU or for CUDA, as steps of torch's autograd."""

from abc import abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from ..core.cameras import Camera
from .interface import Projection, Renderer, blend_in_parts
from .maths.project import pack_camera

CHANNEL_COUNTS = (3, 4, 19)  # kernels are compiled for colour alone, with one more channel, and with identities


class KernelRenderer(Renderer):
    projecting: ModuleType  # with the kernels `project` and `project_backward`
    shading: ModuleType  # with `shade` and `shade_backward`

    @abstractmethod
    def for_splats(self, kernel: Callable[..., None], camera: tuple[float, ...], *tensors: Tensor) -> None:
        """Run a kernel for each row of the tensors, which are contiguous."""

    @abstractmethod
    def sort(self, camera: Camera, *projected: Tensor, haste: bool) -> tuple[Tensor, Any]:
        """Which splats are visible, and the bins, from means2d, conics, opacities, depths and radii."""

    @abstractmethod
    def draw(self, bins: Any, channels: Tensor) -> Tensor: ...

    @abstractmethod
    def draw_backward(self, bins: Any, channels: Tensor, picture: Tensor, d_picture: Tensor) -> Tensor:
        """Each splat's gradient, (N, GEOMETRY + C)."""

    def project(self, camera: Camera, means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor) -> Projection:
        return self._project(camera, (means, quats, scales, opacities), haste=False)

    def project_in_haste(self, camera: Camera, *splats: Tensor) -> Projection:
        return self._project(camera, splats, haste=True)

    def _project(self, camera: Camera, splats: tuple[Tensor, ...], haste: bool) -> Projection:
        *shapes, opacities = (tensor.contiguous() for tensor in splats)
        means2d, conics, depths, radii = _Project.apply(self, pack_camera(camera), *shapes, opacities)
        visible, bins = self.sort(camera, means2d, conics, opacities, depths, radii, haste=haste)
        return Projection(camera, means2d, conics, opacities, depths, visible, bins)

    def shade(self, projection: Projection, means: Tensor, sh: Tensor) -> Tensor:
        return _Shade.apply(self, projection, means.detach().contiguous(), sh.contiguous())

    def blend(self, projection: Projection, channels: Tensor) -> Tensor:
        shapes = projection.means2d, projection.conics, projection.opacities
        return blend_in_parts(
            lambda part: _Blend.apply(self, projection.bins, *shapes, part.contiguous()), channels, CHANNEL_COUNTS
        )


class _Project(Function):
    @staticmethod
    def forward(ctx: Any, renderer: KernelRenderer, camera: tuple[float, ...], *splats: Tensor) -> Any:
        n, zeros = len(splats[0]), splats[0].new_zeros
        outputs = zeros(n, 2), zeros(n, 3), zeros(n), zeros(n, 2, dtype=torch.int32)
        renderer.for_splats(renderer.projecting.project, camera, *splats, *outputs)
        ctx.renderer, ctx.camera = renderer, camera
        ctx.save_for_backward(*splats[:3], outputs[1])
        ctx.mark_non_differentiable(*outputs[2:])
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> Any:
        saved, renderer = ctx.saved_tensors, ctx.renderer
        d_inputs = [torch.zeros_like(tensor) for tensor in saved[:3]]
        d_means2d, d_conics = (tensor.contiguous() for tensor in d_outputs[:2])
        renderer.for_splats(renderer.projecting.project_backward, ctx.camera, *saved, d_means2d, d_conics, *d_inputs)
        return None, None, *d_inputs, None


class _Shade(Function):
    @staticmethod
    def forward(ctx: Any, renderer: KernelRenderer, projection: Projection, means: Tensor, sh: Tensor) -> Tensor:
        colours = torch.empty_like(means)
        ctx.renderer, ctx.eye, ctx.shape = renderer, tuple(projection.camera.position.tolist()), sh.shape
        renderer.for_splats(renderer.shading.shade, ctx.eye, means, sh, projection.visible, colours)
        ctx.save_for_backward(means, colours)
        return colours

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> Any:
        renderer, d_sh = ctx.renderer, d_outputs[0].new_empty(ctx.shape)
        renderer.for_splats(
            renderer.shading.shade_backward, ctx.eye, *ctx.saved_tensors, d_outputs[0].contiguous(), d_sh
        )
        return None, None, None, d_sh


class _Blend(Function):
    @staticmethod
    def forward(ctx: Any, renderer: KernelRenderer, bins: Any, *inputs: Tensor) -> Tensor:
        means2d, _, opacities, channels = inputs
        ctx.renderer, ctx.bins, picture = renderer, bins, renderer.draw(bins, channels)
        ctx.save_for_backward(means2d, opacities, channels, picture)
        return picture

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> Any:
        means2d, opacities, channels, picture = ctx.saved_tensors
        d = ctx.renderer.draw_backward(ctx.bins, channels, picture, d_outputs[0].contiguous())
        d_means2d, means2d.absgrad, d_conics, d_log, d_channels = d.split([2, 2, 3, 1, channels.shape[1]], 1)
        return None, None, d_means2d, d_conics, d_log[:, 0] / opacities.clamp(min=1e-6), d_channels
