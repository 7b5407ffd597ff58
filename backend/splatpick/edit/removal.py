"""Taking objects out of a scene, and mending the surfaces that they stood on."""

from pathlib import Path

import numpy as np
from scipy.ndimage import (
    binary_dilation,
    binary_erosion,
    binary_fill_holes,
    binary_opening,
    binary_propagation,
    distance_transform_edt,
)
from scipy.spatial.transform import Rotation

from ..core.arrays import Bools, Floats, Ints
from ..core.edits import Mend
from ..core.events import Notice, Reporter, tracked
from ..core.objects import NONE
from ..core.scene import Scene
from ..core.splats import SH_DC, Splats
from ..core.stacking import joined
from . import repainting
from .atlas import OVERHEAD, Atlas
from .caps import cap
from .drawing import plain, read_photo
from .shadows import lighting
from .sites import Site, survey

NOTICEABLE = 0.03  # a change in sRGB values that is worth new splats
FEATHER = 5  # texels over which a patch fades into the splats round it


def remove(directory: Path, scene: Scene, objects: list[int], report: Reporter, fill: bool = True) -> Splats:
    """All the scene's splats but those of the objects, with the holes filled."""
    wholes = [node for node in dict.fromkeys(objects) if set(objects).isdisjoint(scene.tree.lineages[node][1:])]
    bodies: list[Ints] = [np.flatnonzero(scene.tree.select([node], scene.object_ids)) for node in wholes]
    gone = scene.tree.select(objects, scene.object_ids)
    mends = mend_all(directory, scene, bodies, gone, report) if fill else []
    for mend in mends:
        gone[mend.strays] = gone[mend.cleared] = True
    return joined([scene.splats[~gone], *(mend.patch for mend in mends)])


def mend_all(directory: Path, scene: Scene, bodies: list[Ints], gone: Bools, report: Reporter) -> list[Mend]:
    """A mend for each body. `gone` are all the splats that have left their places, the bodies' among them."""
    mends = [_mend(directory, scene, body, gone) for body in tracked(bodies, "Filling", report)]
    if bare := sum(not len(mend.patch) for mend in mends):
        text = f"No surface was found to fill beneath {bare} of {len(mends)} objects, so what is behind them shows."
        report(Notice(text, warning=True))
    return mends


def _mend(directory: Path, scene: Scene, rows: Ints, gone: Bools) -> Mend:
    none, empty = np.zeros(0, int), scene.splats[:0]
    site = survey(scene, rows, gone)
    if site is None:
        return Mend(none, none, empty, NONE, empty)
    patch, cleared = _patch(directory, scene, site) or (empty, none)
    base = cap(site.atlas, scene.splats[site.body], site.cameras[:12])
    return Mend(np.setdiff1d(site.body, rows), cleared, patch, site.support, base)


def _patch(directory: Path, scene: Scene, site: Site) -> tuple[Splats, Ints] | None:
    """New splats for the surface, and the rows of the old ones that they replace."""
    atlas, splats = site.atlas, plain(scene.splats)
    body, earlier, over = splats[site.body], splats[site.earlier], splats[site.over]
    photos = ((camera, read_photo(directory, scene, view)) for view, camera in zip(site.views, site.cameras))
    sightings = repainting.sight(atlas, photos, splats[site.slab], over, joined([body, earlier]))
    if len(sightings.eyes) < 2 or not (present := repainting.extent(sightings)).any():
        return None
    texture, seen = repainting.mean_look(sightings, present)
    if seen.mean() < 0.03:
        return None
    before, between, after = lighting(atlas, texture, seen, [over, body, earlier])
    repainted = repainting.repaint(texture, seen, present, before, after)
    looks = repainting.looks(sightings, texture, repainted, seen & (after < 1.25 * before))

    outline = atlas.covered(body, OVERHEAD, 256) > 0.5
    if (footprint := outline & present).sum() < 0.3 * outline.sum():  # it held that surface up, as a table does a vase
        return None
    touched = (after > 1.03 * between) | (sightings.mirrored.mean(0) > 0.1)
    bands = scene.splats.sh.shape[1]
    sh = repainting.as_harmonics(atlas.points, sightings.eyes, looks.reshape(len(looks), -1, 3), bands)
    fitted = repainting.as_seen(atlas.points, sightings.eyes, sh).reshape(looks.shape)
    # Harmonics cannot draw a sharp glare, which the old splats do by their depth: so those stay unless they are worse.
    wrong, left = (repainting.change(sightings, looks - each) for each in (sightings.colours, fitted))
    stale = binary_opening(touched & (wrong > np.maximum(NOTICEABLE, 1.5 * left)), iterations=3)
    stale |= footprint | (~seen & binary_dilation(footprint, iterations=8)) | (after > 1.15 * between)
    stale = binary_fill_holes(binary_propagation(footprint, mask=stale & present))
    if not stale.any():
        return None
    inward = distance_transform_edt(np.pad(present, 1))[1:-1, 1:-1]
    cover = np.minimum(1.4 - distance_transform_edt(~stale) / FEATHER, inward / FEATHER).clip(0, 1)
    under = atlas.surface.local(splats.means[site.skin])
    rim = atlas.at(inward, under) * atlas.step < -3 * under[:, 2]  # the side of a table is seen from round its edge
    cleared = site.skin[(_overlaid(atlas, cover, splats[site.skin]) > 0.9) & ~rim]
    buried = site.buried[atlas.at(cover, atlas.surface.local(splats.means[site.buried])) > 0.9]
    return _discs(atlas, sightings, cover, sh, seen & (after < repainting.DARK * before)), np.union1d(cleared, buried)


def _discs(atlas: Atlas, sightings: repainting.Sightings, cover: Floats, sh: Floats, lit: Bools) -> Splats:
    """The patch itself, which is finer than the atlas if the photos are."""
    fine = atlas.refined()
    opacities = 0.95 * atlas.at(cover, fine.local) ** 2
    chosen = opacities > 0.01
    local = fine.local[chosen]
    sh = atlas.at(sh.reshape(*atlas.shape, -1), local).reshape(len(local), -1, 3)
    if fine.step < atlas.step:
        sh[:, 0] += repainting.detail(atlas, sightings, local) * atlas.at(binary_erosion(lit), local)[:, None] / SH_DC
    return fine.discs(chosen, 0.0, opacities[chosen], sh)


def _overlaid(atlas: Atlas, cover: Floats, splats: Splats) -> Floats:
    """How much of each splat a patch lies over."""
    axes = Rotation.from_quat(splats.quats, scalar_first=True).as_matrix() * splats.scales[:, None]
    offsets = 1.5 * np.concatenate([axes, -axes], 2).transpose(2, 0, 1)
    return np.mean([atlas.at(cover, atlas.surface.local(splats.means + offset)) for offset in offsets], 0)
