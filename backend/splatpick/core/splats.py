"""Gaussian splats as plain arrays."""

from dataclasses import dataclass
from typing import Self

from .arrays import Bools, Floats, Ints

SH_DC = 0.28209479177387814  # a splat's mean colour is 0.5 + SH_DC * sh[:, 0], in sRGB


@dataclass(frozen=True)
class Splats:
    """All float32, in the capture's coordinates."""

    means: Floats  # (N, 3)
    quats: Floats  # (N, 4) wxyz, unit length
    scales: Floats  # (N, 3) standard deviations
    opacities: Floats  # (N,) from 0 to 1
    sh: Floats  # (N, K, 3) with K = (degree + 1)²

    def __post_init__(self) -> None:
        n = len(self.means)
        shapes = [self.means.shape, self.quats.shape, self.scales.shape, self.opacities.shape]
        if shapes != [(n, 3), (n, 4), (n, 3), (n,)] or self.sh.shape not in [(n, k, 3) for k in (1, 4, 9, 16)]:
            raise ValueError("the splats' arrays differ in shape")

    def __len__(self) -> int:
        return len(self.means)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(self.means[rows], self.quats[rows], self.scales[rows], self.opacities[rows], self.sh[rows])
