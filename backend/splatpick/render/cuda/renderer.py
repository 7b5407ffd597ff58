"""The CUDA renderer that needs no compiler."""

from math import ceil
from typing import NamedTuple

import torch
from torch import Tensor

from ...core.cameras import Camera
from ..autograd import KernelRenderer
from ..maths.pixels import GEOMETRY
from . import bins, blend, photo_loss, splats
from .launch import Kernel, launch

THREADS = 128
LOOK_EVERY = 128  # hasty projections from one look at the count of entries to the next
SPARE = 2  # room for this many times the most entries seen


class Bins(NamedTuple):
    shapes: Tensor  # (N, 8), of which 6 are used: a row is then one memory transaction
    starts: Tensor  # (blocks + 1,) where each block's entries begin
    splats: Tensor  # (entries,) nearest first within a block
    width: int
    height: int


class CudaRenderer(KernelRenderer):
    name = "Numba on CUDA"
    device = torch.device("cuda")
    projecting = shading = splats
    launch = staticmethod(launch)

    def __init__(self) -> None:
        self._most = torch.zeros((), dtype=torch.int64, device=self.device)  # entries in one view
        self._room, self._calls = 0, 0

    def for_splats(self, kernel: Kernel, camera: tuple[float, ...], *tensors: Tensor) -> None:
        self.launch(kernel, (ceil(len(tensors[0]) / THREADS), 1, 1), THREADS, camera, *tensors)

    def sort(self, camera: Camera, *projected: Tensor, haste: bool) -> tuple[Tensor, Bins]:
        means2d, conics, opacities, depths, radii = projected
        blocks = ceil(camera.width / bins.BLOCK), ceil(camera.height / bins.BLOCK)
        order, shapes, counts = (
            depths.argsort(stable=True),
            depths.new_empty(len(depths), 8),
            radii.new_empty(len(radii)),
        )
        self.for_splats(bins.describe, blocks, order, means2d, conics, opacities, radii, shapes, counts)
        ends = counts.cumsum(0)
        needed = ends[-1:].sum()
        room, unused = self._hasty_room(needed) if haste else int(needed), blocks[0] * blocks[1]
        keys = radii.new_full((room,), unused, dtype=torch.int16 if unused < 1 << 15 else torch.int32)
        entries = radii.new_empty(room)
        self.for_splats(bins.enter, blocks, order, means2d, radii, ends, keys, entries)
        keys, places = keys.sort(stable=True)
        starts = torch.searchsorted(keys, torch.arange(unused + 1, dtype=keys.dtype, device=self.device))
        visible = (radii[:, 0] > 0) & (needed <= room)
        return visible, Bins(shapes, starts, entries[places], camera.width, camera.height)

    def _hasty_room(self, needed: Tensor) -> int:
        """Asking how many entries there are would stall the GPU, so go by the views before."""
        self._most = torch.maximum(self._most, needed)
        self._calls += 1
        if self._calls % LOOK_EVERY == 0 or self._calls.bit_count() == 1:
            self._room = SPARE * int(self._most)
        return self._room

    def start_afresh(self) -> None:
        self._most, self._calls = torch.zeros_like(self._most), 0

    def draw(self, bins: Bins, channels: Tensor) -> Tensor:
        picture = channels.new_empty(channels.shape[1] + 1, bins.height, bins.width)
        self._for_tiles(blend.kernels(channels.shape[1]).forward, bins, channels, picture)
        return picture

    def draw_backward(self, bins: Bins, channels: Tensor, picture: Tensor, d_picture: Tensor) -> Tensor:
        d_splats = channels.new_zeros(len(channels), GEOMETRY + channels.shape[1])
        self._for_tiles(blend.kernels(channels.shape[1]).backward, bins, channels, picture, d_picture, d_splats)
        return d_splats

    def _for_tiles(self, kernel: Kernel, bins: Bins, *tensors: Tensor) -> None:
        grid = ceil(bins.width / blend.WIDTH), ceil(bins.height / blend.HEIGHT), 1
        self.launch(kernel, grid, blend.WARP, bins.shapes, bins.starts, bins.splats, *tensors)

    def photo_gradient(self, picture: Tensor, photo: Tensor, out: Tensor) -> None:
        side, slopes = photo_loss.SIDE, picture.new_empty(3, *picture.shape)
        grid = ceil(picture.shape[2] / side), ceil(picture.shape[1] / side), 3
        self.launch(photo_loss.measure_windows, grid, side * side, picture, photo, slopes)
        self.launch(photo_loss.spread_slopes, grid, side * side, picture, photo, slopes, out)

    def adam_step(
        self, value: Tensor, gradient: Tensor, moments: Tensor, rates: Tensor, scale: float, seen: Tensor
    ) -> None:
        means, squares = moments.view(2, -1)
        self.for_splats(splats.adam_step, (scale,), value.view(-1), gradient.reshape(-1), means, squares, rates, seen)
