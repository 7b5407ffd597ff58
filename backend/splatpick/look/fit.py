"""Gradient descent on a `Look`, with a sparse grid of rays through one photo at each step."""

import math
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from ..core.arrays import Floats, Pixels
from ..core.cameras import Camera
from ..core.events import Reporter, tracked
from ..core.look import Look, with_odds
from ..core.scene import Scene, build_folder, photo_path
from ..core.splats import SH_DC, Splats
from ..render.cpu.harmonics import shade
from .rays import cast, trace

STAGE = "Fitting Blender's look"
STEPS = 800
RAYS = 6_000, 60_000  # the fewest and the most in a step
SPLATS_PER_RAY = 8
RATES = np.array([0.04, 0.04, 0.04, 0.12, 0.025, 0.04], np.float32)  # of the shifts, then the gains
LIMITS = np.array([1.5, 1.5, 1.5, 4, 0.5, 1], np.float32)  # so that each object still looks right alone
FILTER = 0.18  # px², the variance of Cycles' default pixel filter
CACHE_BYTES = 512 << 20


def fit_look(directory: Path, scene: Scene, report: Reporter, steps: int = STEPS) -> Look:
    splats, cameras = scene.splats, [view.camera for view in scene.views]
    read = partial(_read, build_folder(directory, scene.uuid))
    photos = lru_cache(CACHE_BYTES // max(3 * camera.width * camera.height for camera in cameras))(read)
    axes = Rotation.from_quat(splats.quats, scalar_first=True).as_matrix().astype(np.float32)
    rays = np.clip(len(splats) / SPLATS_PER_RAY, *RAYS)
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(cameras)) for _ in range(steps // len(cameras) + 1)])
    state = np.zeros((len(splats), 19), np.float32)  # the look, Adam's two moments, and each splat's count of steps

    for step in tracked(range(steps), STAGE, report):
        camera = cameras[order[step]]
        stride = max(1, round(math.sqrt(camera.width * camera.height / rays)))
        columns, rows = (range(1 + rng.integers(stride), size - 1, stride) for size in (camera.width, camera.height))
        photo = _sharpened(photos(order[step]), columns, rows)
        seen, gradient = look_gradient(splats, axes, Look(state[:, :3], state[:, 3:6]), camera, columns, rows, photo)
        part = state.take(seen, 0)
        values, mean, square, count = np.split(part, [6, 12, 18], axis=1)
        count += 1
        mean += 0.2 * (gradient - mean)
        square += np.maximum(0.01, 1 / count) * (gradient * gradient - square)
        values -= min(1, 2 * (1 - step / steps) + 0.03) * RATES * mean / (np.sqrt(square) + 1e-5)
        np.clip(values, -LIMITS, LIMITS, out=values)
        state[seen] = part
    return Look(state[:, :3].copy(), state[:, 3:6].copy())


def look_gradient(
    splats: Splats, axes: Floats, look: Look, camera: Camera, columns: range, rows: range, photo: Floats
) -> tuple[np.ndarray, Floats]:
    """The splats that these pixels show, and the gradient of the pixels' error by their shifts and gains."""
    odds, size, sheen = np.exp(look.gains).T
    opacities = with_odds(splats.opacities, odds)
    rays = cast(camera, columns, rows, splats.means, axes, splats.scales * size[:, None], opacities)
    met, opacities = rays.splats, opacities[rays.splats]

    shaded, visible = np.zeros((len(splats), 3), np.float32), np.zeros(len(splats), bool)
    visible[met] = True
    shade(tuple(camera.position.tolist()), splats.means, splats.sh, visible, shaded)
    plain = 0.5 + SH_DC * splats.sh[met, 0]
    varying = sheen[met, None] * (shaded.take(met, 0) - plain)
    colours = np.maximum(plain + SH_DC * look.shifts[met] + varying, 0)
    curved = (colours + 0.055) / 1.055
    power = curved**1.4
    lights = np.where(colours < 0.04045, colours / 12.92, power * curved)

    _, by_light = trace(rays, opacities, lights, photo)
    by_colour = by_light[:, :3] * (2.4 / 1.055 * np.maximum(power, 0.034))
    by_sheen = np.einsum("ij,ij->i", by_colour, varying)
    gradient = np.column_stack([SH_DC * by_colour, by_light[:, 3] * (1 - opacities), by_light[:, 4], by_sheen])
    shown = np.flatnonzero(by_light[:, 3])
    return met[shown], gradient.take(shown, 0)


def _read(folder: Path, view: int) -> Pixels:
    with Image.open(photo_path(folder, view)) as photo:
        return np.asarray(photo.convert("RGBA").convert("RGBa"))[..., :3].copy()


def _sharpened(photo: Pixels, columns: range, rows: range) -> Floats:
    """What a point sample must show for the pixel to match once it is filtered."""

    def shifted(x: int, y: int) -> Floats:
        return photo[np.array(rows, int)[:, None] + y, np.array(columns, int) + x] * np.float32(1 / 255)

    return (1 + 2 * FILTER) * shifted(0, 0) - FILTER / 2 * (
        shifted(1, 0) + shifted(-1, 0) + shifted(0, 1) + shifted(0, -1)
    )
