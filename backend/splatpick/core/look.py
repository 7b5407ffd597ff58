"""Small changes to each splat that make Blender's picture of a build match its photos.

Trainers blend sRGB values in the order of the splats' centres. Blender blends linear light, and Cycles does so in the
order in which each ray meets them. None of the changes depends on the axes, so they hold after any transform.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from . import records
from .arrays import Floats
from .scene import Scene, build_folder, photo_path
from .splats import Splats


@dataclass(frozen=True)
class Look:
    """All float32, and all zero for no change."""

    shifts: Floats  # (N, 3) added to the first harmonic
    gains: Floats  # (N, 3) logarithms of the factors on the opacity's odds, the size, and the higher harmonics

    def __neg__(self) -> Self:
        return type(self)(-self.shifts, -self.gains)

    @cached_property
    def sheen(self) -> Floats:
        """(N, 3) the factor on the higher harmonics, thrice, as numpy is slow to stretch over an axis of three."""
        return np.repeat(np.exp(self.gains[:, 2]), 3).reshape(-1, 3)

    def applied(self, splats: Splats) -> Splats:
        copy = replace(splats, scales=splats.scales.copy(), opacities=splats.opacities.copy(), sh=splats.sh.copy("K"))
        self.apply(copy)
        return copy

    def apply(self, splats: Splats) -> None:
        """In place."""
        odds, size, _ = np.exp(self.gains).T
        splats.sh[:, 1:] *= self.sheen[:, None]
        splats.sh[:, 0] += self.shifts
        splats.scales[:] *= size[:, None]
        splats.opacities[:] = with_odds(splats.opacities, odds)


def with_odds(opacities: Floats, factors: Floats) -> Floats:
    return opacities * factors / (1 - opacities + opacities * factors)


def look_folder(directory: Path, scene: Scene) -> Path:
    return build_folder(directory, scene.uuid) / "look"


def stored_look(directory: Path, scene: Scene) -> Look | None:
    """None if there is none, or it is damaged: it can always be fitted again."""
    try:
        look = records.load(look_folder(directory, scene), Look)
    except (OSError, ValueError, TypeError, EOFError):
        return None
    shape = len(scene.splats), 3
    fits = all(part.shape == shape and part.dtype == np.float32 for part in (look.shifts, look.gains))
    return look if fits and np.isfinite(look.shifts.sum() + look.gains.sum()) else None


def has_photos(directory: Path, scene: Scene) -> bool:
    folder = build_folder(directory, scene.uuid)
    return bool(scene.views) and all(photo_path(folder, view).is_file() for view in range(len(scene.views)))
