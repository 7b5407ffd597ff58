"""A capture once its photos are placed."""

from dataclasses import dataclass

from .arrays import Floats
from .cameras import View


@dataclass(frozen=True)
class Capture:
    views: list[View]
    points: Floats  # (P, 3) float32, the solve's sparse points; there may be none
    colours: Floats  # (P, 3) float32, sRGB from 0 to 1
