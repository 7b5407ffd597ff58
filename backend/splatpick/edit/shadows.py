"""How a surface is lit with an object and without it, from the shadows that the photos show."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import nnls

from ..core.arrays import Bools, Floats
from ..core.grades import GAMMA
from ..core.splats import Splats
from ..core.transforms import sphere
from .atlas import Atlas

LIGHTS = sphere(160)[:68]  # from overhead down to about 9° above the surface
SIDE = 96  # px of a light's view
AMBIENT = 0.05  # the least share of the light that nothing blocks


def lighting(atlas: Atlas, texture: Floats, seen: Bools, casters: list[Splats]) -> tuple[Floats, Floats, Floats]:
    """Gains (H, W) on sRGB values: in the photos, once the earlier objects are gone, and once this one is too.

    `casters` are what stays, the object, and the earlier objects. Distant lights are given the strengths that best
    explain the texture's brightness by the shadows of them all.
    """
    height = np.quantile(atlas.surface.local(casters[1].means)[:, 2], 0.98)
    casters = [each[np.linalg.norm(each.means - atlas.surface.origin, axis=1) < 2 * atlas.radius] for each in casters]
    stay, going, gone = (1 - np.array([atlas.covered(each, light, SIDE) for light in LIGHTS]) for each in casters)
    blur = max(1.0, 0.05 * height / atlas.step)  # each light stands for the directions round it
    before, between, after = (
        np.array([gaussian_filter(plane, blur / light[2]) for plane, light in zip(lit, LIGHTS)])
        for lit in (stay * going * gone, stay * going, stay)
    )
    brightness = texture.mean(2).clip(0.01)[seen][::5] ** GAMMA
    brightness /= np.median(brightness)
    terms = np.column_stack([before[:, seen][:, ::5].T, np.ones(len(brightness))])
    weights = np.ones(len(brightness))
    for _ in range(4):  # reweighted, since the surface's own pattern is no shadow
        ridge = np.sqrt(0.003 * weights.sum()) * np.eye(len(LIGHTS), len(LIGHTS) + 1)
        rows = np.vstack([terms * np.sqrt(weights)[:, None], ridge])
        strengths = nnls(rows, np.pad(brightness * np.sqrt(weights), (0, len(LIGHTS))))[0]
        predicted = (terms @ strengths).clip(0.05)
        weights = 1 / (1 + (np.log(brightness / predicted) / 0.3) ** 2) / predicted
    strengths /= strengths.sum()
    first, second, third = (
        (np.tensordot(strengths[:-1], lit, 1) + strengths[-1] + AMBIENT) ** (1 / GAMMA)
        for lit in (before, between, after)
    )
    return first, second, third
