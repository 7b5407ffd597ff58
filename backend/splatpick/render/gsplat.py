"""gsplat's kernels as a renderer, for a card on which ours fail their check."""

import math

import gsplat
import torch
from torch import Tensor

from ..core.cameras import Camera
from .constants import BLUR, NEAR
from .interface import Projection, Renderer, blend_in_parts

TILE = 16
CHANNEL_COUNTS = (1, 2, 3, 4, 5, 8, 9, 16, 17, 32)  # wider kernels exist, but overflow small cards' shared memory


class GsplatRenderer(Renderer):
    name = "gsplat on CUDA"
    device = torch.device("cuda")

    def project(self, camera: Camera, means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor) -> Projection:
        viewmats, intrinsics = self.tensor(camera.viewmat[None]), self.tensor(camera.intrinsics[None])
        radii, means2d, depths, conics, _ = gsplat.fully_fused_projection(
            means, None, quats, scales, viewmats, intrinsics, camera.width, camera.height,
            eps2d=BLUR, near_plane=NEAR, opacities=opacities.detach(),
        )  # fmt: skip
        across, down = math.ceil(camera.width / TILE), math.ceil(camera.height / TILE)
        _, keys, splats = gsplat.isect_tiles(means2d, radii, depths, TILE, across, down)
        offsets = gsplat.isect_offset_encode(keys, 1, across, down)
        visible = (radii[0] > 0).all(1)
        depths = torch.where(visible, depths[0].detach(), 0)  # gsplat leaves the other rows unwritten
        return Projection(camera, means2d[0], conics[0], opacities, depths, visible, (offsets[0], splats))

    def shade(self, projection: Projection, means: Tensor, sh: Tensor) -> Tensor:
        directions = means.detach() - self.tensor(projection.camera.position)
        colours = gsplat.spherical_harmonics(math.isqrt(sh.shape[1]) - 1, directions, sh, masks=projection.visible)
        return torch.where(projection.visible[:, None], (colours + 0.5).clamp(min=0), 0)

    def blend(self, projection: Projection, channels: Tensor) -> Tensor:
        def blend_part(part: Tensor) -> Tensor:
            planes = gsplat.rasterize_to_pixels(
                projection.means2d, projection.conics, part, projection.opacities,
                projection.camera.width, projection.camera.height, TILE, *projection.bins, absgrad=True,
            )  # fmt: skip
            return torch.cat(planes, 2).permute(2, 0, 1)

        return blend_in_parts(blend_part, channels, CHANNEL_COUNTS)
