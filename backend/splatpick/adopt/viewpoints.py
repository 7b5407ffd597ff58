"""Choosing cameras for splats that come without any.

Many level cameras are tried, each aimed at some splat. Those are kept that add most to how well every patch of the
scene is seen from every side. That circles a thing, and stays inside a room, with no rule for either.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Floats
from ..core.cameras import Camera
from ..core.events import Reporter, tracked
from ..core.splats import Splats
from ..render.constants import NEAR
from ..render.cpu.shares import pixel_shares
from .surfaces import USUAL_UP, Surfaces, sample

WIDTH, HEIGHT, FOCAL = 96, 72, 100  # px of a trial
TRIALS = 12  # for each camera that is kept
STAND_INS = 40_000  # splats that a trial draws
PATCHES, SIDES = 1500, 6
PITCHES = 12, 50  # degrees below the horizon
REACH = 0.06, 0.9  # least and most share of the scene's worth that a trial is framed for
ENOUGH = 8  # px of a trial, from which a patch counts as seen
BLURRED = 5  # px of a trial, beyond which a splat only hides others
OPEN = 0.25  # share of the pictures that is empty, from which a scene was cropped to its subject
WHOLE = 1 / 3  # share of the cameras that frame all of such a scene


def choose_cameras(splats: Splats, count: int, side: int, report: Reporter) -> list[Camera]:
    """With `side` pixels along their width."""
    surfaces, random = Surfaces(splats), np.random.default_rng(0)
    ground, worths = surfaces.ground(), surfaces.worths()
    up = USUAL_UP if ground is None else ground
    around = np.linalg.svd(up[None])[2][1:]  # two level axes
    patches = random.permutation(len(worths))[:PATCHES]
    centres, drawn = surfaces.points[patches], _thinned(splats)
    owners = KDTree(centres).query(drawn.means)[1]

    trials, filled, sights = [], [], np.zeros((TRIALS * count, len(centres), SIDES), np.float32)
    for sight in tracked(sights, "Choosing cameras", report):
        trials.append(_trial(surfaces.points, worths, up, around, random))
        pixels = pixel_shares(drawn, trials[-1]).sum(0)
        filled.append(pixels.sum() / (WIDTH * HEIGHT))
        sharp = np.bincount(owners, np.minimum(pixels, BLURRED), len(centres))
        clarity = sharp.sum() / (pixels.sum() + 1e-9)  # low behind a wall, and from a side that no photo saw
        bearings = np.arctan2(*(around @ (trials[-1].position - centres).T))
        sight[:] = _by_side(bearings) * (clarity**2 * sharp**2 / (sharp**2 + ENOUGH**2))[:, None]

    kept = _most_telling(sights.reshape(len(sights), -1), np.repeat(worths[patches], SIDES), count)
    cameras = [trials[index] for index in kept]
    if ground is None or np.mean(np.array(filled)[kept]) < 1 - OPEN:  # what no picture holds whole is no thing
        cameras = [*_orbit(surfaces.points, up, around, ground is not None, round(WHOLE * count)), *cameras][:count]
    return [camera.resized(side, round(side * HEIGHT / WIDTH)) for camera in cameras]


def _thinned(splats: Splats) -> Splats:
    """Fewer and larger splats, which hide about as much."""
    kept = splats[sample(splats, STAND_INS)]
    growth = np.sqrt(splats.opacities.sum() / (kept.opacities.sum() + 1e-9))
    return replace(
        kept, scales=np.minimum(kept.scales * growth, kept.scales + (growth - 1) * np.median(kept.scales.max(1)))
    )


def _trial(points: Floats, worths: Floats, up: Floats, around: Floats, random: np.random.Generator) -> Camera:
    """Frames the splats nearest to one of them."""
    distances = np.linalg.norm(points - points[random.choice(len(points), p=worths / worths.sum())], axis=1)
    near = distances <= _quantile(distances, np.exp(random.uniform(*np.log(REACH))), worths)
    target = np.average(points[near], 0, worths[near])
    radius = _quantile(np.linalg.norm(points[near] - target, axis=1), 0.8, worths[near])
    return _framing(target, radius, random.uniform(*PITCHES), random.uniform(0, 360), up, around)


def _orbit(points: Floats, up: Floats, around: Floats, grounded: bool, count: int) -> list[Camera]:
    """The corners of a ground may leave the picture, and it has no underside."""
    margin, pitches = (0.85, (10, 25, 40)) if grounded else (1.25, (-10, 15, 40))
    target = np.quantile(points, [0.02, 0.98], 0).mean(0)
    radius = margin * np.quantile(np.linalg.norm(points - target, axis=1), 0.98)
    return [_framing(target, radius, pitches[i % len(pitches)], 360 * i / count, up, around) for i in range(count)]


def _framing(target: Floats, radius: float, pitch: float, bearing: float, up: Floats, around: Floats) -> Camera:
    """A level camera whose picture a ball fills from top to bottom. The angles are in degrees."""
    (across, east), (rise, north) = np.cos(np.radians([pitch, bearing])), np.sin(np.radians([pitch, bearing]))
    distance = max(radius * 2 * FOCAL / HEIGHT, 3 * NEAR)
    position = target + distance * (across * np.array([east, north]) @ around + rise * up)
    return Camera.looking_at(position, target, up, WIDTH, HEIGHT, FOCAL)


def _quantile(values: Floats, share: float, weights: Floats) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def _by_side(bearings: Floats) -> Floats:
    """(N, SIDES) each bearing shared between the two sides next to it."""
    steps = (bearings[:, None] * SIDES / (2 * np.pi) - np.arange(SIDES) + SIDES / 2) % SIDES - SIDES / 2
    return np.maximum(0, 1 - np.abs(steps))


def _most_telling(sights: Floats, worths: Floats, count: int) -> list[int]:
    """Greedily, the rows whose sum has the highest total of logarithms: what is seen least gains most."""
    seen = np.full(sights.shape[1], 0.5, np.float32)
    kept: list[int] = []
    for _ in range(count):
        gains = np.log1p(sights / seen) @ worths.astype(np.float32)
        gains[kept] = -1
        kept.append(int(gains.argmax()))
        seen += sights[kept[-1]]
    return kept
