"""A capture once its photos are placed."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .cameras import Camera, View


@dataclass(frozen=True)
class Capture:
    views: list[View]
    points: Floats  # (P, 3) float32, the solve's sparse points; there may be none
    colours: Floats  # (P, 3) float32, sRGB from 0 to 1

    def depth_range(self, camera: Camera) -> tuple[float, float, float]:
        """The near, middle and far depth of what a camera sees. Without points, the cameras' spread has to do."""
        pixels, depths = camera.project(self.points[:: max(1, len(self.points) // 20_000)])
        depths = depths[camera.contains(pixels)]
        if len(depths) >= 10:
            near, middle, far = np.quantile(depths, [0.01, 0.5, 0.99])
            return 0.7 * near, middle, 2 * far
        spread = float(np.linalg.norm(np.std([view.camera.position for view in self.views], axis=0))) or 1.0
        return 0.3 * spread, 1.2 * spread, 20 * spread
