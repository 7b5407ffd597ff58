"""What a surface would look like from each photo's side, had an object never stood on it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import (
    binary_dilation,
    binary_erosion,
    binary_fill_holes,
    gaussian_filter,
    maximum_filter,
    minimum_filter,
)

from ..core.arrays import Bools, Floats, Pixels
from ..core.cameras import Camera
from ..core.splats import Splats
from ..core.transforms import harmonics
from .atlas import Atlas
from .drawing import alpha, alpha_at, cropped, median_depth, sample
from .inpainting import blended, calmed, copy_patches, slopes, smoothed

SIDE = 256  # px of the views that tell what is in the way
SHEEN = 5.0  # texels over which the look from one side may differ from the mean look
SHADED, DARK = 1.05, 1.5  # the gains from which a texel is in shadow, and too deep in it to show its texture
HUE_RIDGE = 3e-5  # the variance in hue below which a surface counts as one material
OFFSET = 0.03  # keeps logarithms of dark colours calm


@dataclass(frozen=True)
class Sightings:
    """The atlas in each of V photos."""

    photos: list[tuple[Camera, Pixels]]
    colours: Floats  # (V, H, W, 3)
    clear: Floats  # (V, H, W) how squarely it is seen, and 0 where something is in the way
    mirrored: Floats  # (V, H, W) how much it would mirror what is removed, if it is glossy
    backed: Floats  # (V, H, W) how much the surface's own splats draw there, rather than what lies beyond its edge

    @property
    def eyes(self) -> Floats:  # (V, 3)
        return np.array([camera.position for camera, _ in self.photos])


def sight(
    atlas: Atlas, photos: Iterable[tuple[Camera, Pixels]], slab: Splats, staying: Splats, removed: Splats
) -> Sightings:
    """`slab` are the splats of the surface, and `staying` those over it."""
    normal, origin = atlas.surface.axes[2], atlas.surface.origin
    mirror = np.eye(4)
    mirror[:3] -= 2 * np.outer(normal, [*normal, -normal @ origin])
    normals = atlas.surface.frames(atlas.local)[..., 2]
    used, colours, clear, mirrored, backed = [], [], [], [], []
    for camera, photo in photos:
        rays = camera.position - atlas.points
        facing = (rays * normals).sum(1) / np.linalg.norm(rays, axis=1)
        if facing.mean() < 0.08 or not (view := cropped(camera, atlas.points, SIDE)):
            continue
        pixels, in_view = camera.project(atlas.points)[0], view.project(atlas.points)[0]
        blocked = np.maximum(maximum_filter(alpha(removed, view), 5), maximum_filter(alpha(staying, view), 3))
        open_ = camera.contains(pixels) & (sample(blocked, in_view) < 0.25)
        if atlas.surface.bend.any():  # the rim of a bowl hides its floor
            coarse = view.within(SIDE // 2)
            places, depths = coarse.project(atlas.points)
            open_ &= ~(sample(median_depth(slab, coarse), places) < depths - 0.1 * atlas.radius)
        if photo.shape[2] == 4:
            open_ &= sample(photo[..., 3], pixels) > 250
        used.append((camera, photo))
        colours.append(sample(photo[..., :3], pixels) / 255)
        clear.append(open_ * facing.clip(0))
        beneath = replace(view.within(SIDE // 3), pose=tuple((view.viewmat @ mirror)[:3].ravel().tolist()))
        mirrored.append(alpha_at(removed, beneath, atlas.points))
        backed.append(alpha_at(slab, view, atlas.points))
    grid = -1, *atlas.shape
    soft = gaussian_filter(np.reshape(mirrored, grid), SHEEN, axes=(1, 2))
    return Sightings(
        used,
        np.reshape(colours, (*grid, 3)),
        np.reshape(clear, grid),
        (5 * soft).clip(0, 1),
        np.reshape(backed, grid),
    )


def extent(sightings: Sightings) -> Bools:
    """Where the surface is, as a table ends somewhere. Where it was hidden, it carries on from round about."""
    clear = sightings.clear > 0
    agreed = ((sightings.backed > 0.5) & clear).sum(0) / clear.sum(0).clip(1)
    return binary_fill_holes(blended((agreed > 0.8)[..., None] * 1.0, clear.sum(0) < 3)[..., 0] > 0.5)


def mean_look(sightings: Sightings, present: Bools) -> tuple[Floats, Bools]:
    """The texture that all sides share, and where enough photos saw it."""
    weights = (sightings.clear**2 * present * (1.02 - sightings.mirrored)).astype(np.float32)
    sheen = np.zeros_like(sightings.colours)
    for last in False, False, True:
        texture = np.einsum("vyx,vyxc->yxc", weights, sightings.colours - sheen) / (weights.sum(0)[..., None] + 1e-9)
        if not last:
            sheen = _sheen(sightings, texture, present, 3 * SHEEN)
            sheen -= sheen.mean(0)
    counts = (sightings.clear > 0).sum(0)
    return texture, present & (counts >= max(2, 0.2 * np.quantile(counts[present], 0.9)))


def repaint(texture: Floats, seen: Bools, present: Bools, before: Floats, after: Floats) -> Floats:
    """The texture with its unseen parts made up and the lighting changed."""
    gain = after / before
    known = binary_erosion(seen & (gain < DARK), iterations=3, border_value=1)
    clean = known & (gain <= max(SHADED, np.quantile(gain[seen], 0.25)))
    albedo = np.log(texture.clip(0) + OFFSET) - np.log(before)[..., None]
    steps = slopes(albedo)
    # In shadow, gentle slopes are more likely what is left of the shadow than a pattern, so they are levelled.
    bound = (3 * maximum_filter(np.abs(slopes(np.log(gain)[..., None])).max(2), 7) + 0.05 * (gain - 1))[..., None]
    steps -= smoothed(steps, known, 2).clip(-bound, bound) * ~clean[..., None]
    albedo = np.where(known[..., None], albedo, smoothed(albedo, known, 1))
    albedo = blended(albedo, present & ~clean, steps * known[..., None], clean)
    wanted = present & ~known & binary_dilation(gain >= SHADED, iterations=4)
    grain = smoothed(np.abs(steps).mean(2, keepdims=True), known, 1.5)  # so that a plain area is filled from plain ones
    steps = copy_patches(np.concatenate([albedo, 8 * grain], 2), steps, known, wanted) * (known | wanted)[..., None]
    steps = calmed(steps, known, wanted)
    albedo = blended(albedo, present & ~clean, steps, clean)
    repainted = np.exp(albedo) * after[..., None] - OFFSET
    # Where all of a small surface lay in shadow, nothing says how much brighter than its brightest it would be.
    return repainted * min(1, np.quantile(texture[seen].mean(1), 0.9) / np.median(repainted[present].mean(1)))


def looks(sightings: Sightings, texture: Floats, repainted: Floats, usable: Bools) -> Floats:
    """(V, H, W, 3) the repainted texture with the sheen that each photo shows round the object."""
    # Materials differ in gloss, so the part of the sheen that goes with the hue is carried across by the hue.
    hues = gaussian_filter(repainted - repainted.mean(2, keepdims=True), (1, 1, 0))
    terms = np.dstack([hues, np.ones(usable.shape)]).reshape(-1, 4)
    by_hue = np.empty_like(sightings.colours)
    for view, weights in enumerate(_untouched(sightings, usable).reshape(len(by_hue), -1, 1)):
        ridge = (1 + weights.sum()) * np.diag([*[HUE_RIDGE] * 3, 1e-6])
        sheen = (sightings.colours[view] - texture).reshape(-1, 3)
        by_hue[view] = hues @ np.linalg.solve(terms.T @ (weights * terms) + ridge, terms.T @ (weights * sheen))[:3]
    return repainted + by_hue + _sheen(sightings, texture + by_hue, usable, SHEEN)


def change(sightings: Sightings, errors: Floats) -> Floats:
    """(H, W) how large errors (V, H, W, 3) are where the photos see them, leaving fine detail aside."""
    seen = (sightings.clear > 0).astype(np.float32)
    shares = gaussian_filter(seen, (0, 3, 3))
    differences = gaussian_filter(errors.mean(3) * seen, (0, 3, 3)) / (shares + 1e-3)
    return np.sqrt((differences**2 * shares).sum(0) / (shares.sum(0) + 1e-3))


def detail(atlas: Atlas, sightings: Sightings, local: Floats) -> Floats:
    """(N, 3) what the photos show at these places that is finer than a texel."""
    points, sums, total = atlas.surface.world(local), np.zeros((len(local), 3)), np.full((len(local), 1), 0.05)
    for (camera, photo), colours, clear in zip(sightings.photos, sightings.colours, sightings.clear):
        weights = atlas.at(minimum_filter(clear, 3), local)[:, None] ** 2
        sums += weights * (sample(photo[..., :3], camera.project(points)[0]) / 255 - atlas.at(colours, local))
        total += weights
    return sums / total


def as_harmonics(points: Floats, eyes: Floats, colours: Floats, count: int) -> Floats:
    """(N, count, 3) that give points (N, 3) these colours (V, N, 3) from the eyes, and stay tame from elsewhere."""
    basis = harmonics((points[:, None] - eyes).astype(np.float32), count)
    ridge = len(eyes) * np.diag([1e-9, *[2e-4] * (count - 1)])
    return np.linalg.solve(basis.mT @ basis + ridge, basis.mT @ (colours.transpose(1, 0, 2) - 0.5))


def as_seen(points: Floats, eyes: Floats, sh: Floats) -> Floats:
    """The inverse of `as_harmonics`."""
    return 0.5 + (harmonics((points[:, None] - eyes).astype(np.float32), sh.shape[1]) @ sh).transpose(1, 0, 2)


def _untouched(sightings: Sightings, usable: Bools) -> Floats:
    """(V, H, W) how far each photo shows the surface as it would be without the object."""
    return (sightings.clear > 0) * usable * (1.001 - sightings.mirrored)


def _sheen(sightings: Sightings, texture: Floats, usable: Bools, sigma: float) -> Floats:
    weights = _untouched(sightings, usable)
    return np.array([smoothed(each, weight, sigma) for each, weight in zip(sightings.colours - texture, weights)])
