"""Changing an object's colours. The change is linear in sRGB values, so it applies to every harmonic alike."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .splats import SH_DC, Splats
from .stacking import in_parts

LUMA = (0.2126, 0.7152, 0.0722)
GAMMA = 2.2  # a gain in light is this root of it in sRGB values


@dataclass(frozen=True)
class Grade:
    hue: float = 0.0  # radians, from red towards green
    saturation: float = 1.0
    exposure: float = 0.0  # stops
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)  # a gain in linear light for each channel

    @property
    def matrix(self) -> Floats:  # (3, 3)
        cos, sin = math.cos(self.hue), math.sin(self.hue)
        hue = cos * np.eye(3) + (1 - cos) / 3 + sin / math.sqrt(3) * np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
        saturation = self.saturation * np.eye(3) + (1 - self.saturation) * np.array([LUMA] * 3)
        return np.diag((2**self.exposure * np.array(self.tint)) ** (1 / GAMMA)) @ saturation @ hue


def recolour(splats: Splats, grade: Grade) -> None:
    """In place."""
    matrix = grade.matrix.T.astype(np.float32)

    def change(part: Splats) -> None:
        part.sh[:, 0] += 0.5 / SH_DC
        for band in part.sh.transpose(1, 0, 2):
            band[:] = band @ matrix
        part.sh[:, 0] -= 0.5 / SH_DC

    if grade != Grade():
        list(in_parts([splats], change))
