"""A grid of texels on a surface, round an object."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.splats import Splats
from ..core.transforms import quaternions
from .drawing import alpha_at, from_afar, sample
from .support import Surface

MOST_TEXELS = 224  # along an edge
FEWEST_TEXELS = 96
OVERHEAD = np.array([0.0, 0, 1])


@dataclass(frozen=True)
class Atlas:
    surface: Surface
    corner: Floats  # (2,) along the surface
    step: float  # a texel's edge
    shape: tuple[int, int]
    pixel: float  # the edge of a photo's pixel on the surface

    @classmethod
    def around(cls, surface: Surface, body: Floats, pixel: float) -> Self:
        """Wide enough for the body's shadow and for texture to copy, and as fine as a photo's pixel if it can be."""
        low, high = np.quantile(surface.local(body), [0.01, 0.99], axis=0)
        extent = high - low
        margin = max(1.5 * high[2], 0.9 * extent[:2].min(), 0.5 * extent[:2].max())
        size = extent[:2] + 2 * margin
        step = float(np.clip(pixel, size.max() / MOST_TEXELS, size.max() / FEWEST_TEXELS))
        width, height = np.ceil(size / step).astype(int).tolist()
        return cls(surface, low[:2] - margin, step, (height, width), pixel)

    def refined(self) -> Self:
        """The same area in texels nearer to a pixel, of which there are at most four times as many."""
        factor = float(np.clip(self.step / self.pixel, 1, 2))
        height, width = (int(side * factor) for side in self.shape)
        return replace(self, step=self.step / factor, shape=(height, width))

    @cached_property
    def local(self) -> Floats:  # (texels, 3)
        rows, columns = np.indices(self.shape).reshape(2, -1) + 0.5
        return np.column_stack([self.corner + self.step * np.column_stack([columns, rows]), np.zeros(len(rows))])

    @cached_property
    def points(self) -> Floats:  # (texels, 3)
        return self.surface.world(self.local)

    @property
    def radius(self) -> float:
        return self.step * float(np.hypot(*self.shape)) / 2

    def at(self, texture: np.ndarray, local: Floats) -> Floats:
        """A texture's values beneath these places. Its edge runs on beyond it."""
        return sample(texture.astype(np.float32), (local[:, :2] - self.corner) / self.step)

    def covered(self, splats: Splats, direction: Floats, side: int) -> Floats:
        """How much the splats cover the line through each texel along a direction, given in the surface's axes."""
        camera = from_afar(direction @ self.surface.axes, self.points.mean(0), self.radius, side)
        return alpha_at(splats, camera, self.points).reshape(self.shape)

    def discs(self, chosen: Bools, heights: Floats | float, opacities: Floats, sh: Floats) -> Splats:
        """A flat splat for each chosen texel."""
        local = self.local[chosen.ravel()]
        local[:, 2] = heights
        scales = np.tile(self.step * np.array([0.7, 0.7, 0.1]), (len(local), 1))
        arrays = self.surface.world(local), quaternions(self.surface.frames(local)), scales, opacities, sh
        return Splats(*(np.ascontiguousarray(values, np.float32) for values in arrays))
