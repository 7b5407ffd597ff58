"""Giving finished splats their objects, while the splats themselves stay exactly as they are.

The masks' votes count only what shows. But a splat under a mug, or a wide one at its foot, shows once the mug is drawn
alone. So each splat in or near a thing learns whether that thing is better with it or without.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy.ndimage import binary_dilation, distance_transform_edt
from scipy.spatial import KDTree
from torch import Tensor

from ..core.arrays import Bools, Floats, Ints
from ..core.cameras import Camera
from ..core.events import Reporter, tracked
from ..core.grouping import Grouped, Grouping
from ..core.objects import NONE
from ..core.splats import Splats
from ..render.cpu.shares import pixel_shares
from ..render.interface import Renderer
from ..render.stills import colour_picture
from ..train.model import Model, Parameter
from ..train.photos import Photos
from ..train.settings import Training
from ..train.silhouettes import Silhouettes
from ..train.strays import without_strays
from ..train.targets import Targets

ROUNDS, RATE = 4, 0.3  # over the key views, and Adam's rate for the memberships' logits
PRIOR = 1.5  # logit that the votes start from
REACH = 4  # typical splats' sizes, within which a splat may join a thing
RIM = 0.01  # of a picture's width: how far from emptiness a mask may end
ALONE, IN_SCENE = 0.3, 0.5  # weight of a pixel where a thing is drawn alone, and where it is seen in the scene
MISSED = 0.7  # of that, outside the masks: SAM leaves out handles and rims more often than it adds to them


class Members(Model):
    """Splats that are drawn as far as they belong to their things. Only that is learnt."""

    def __init__(self, renderer: Renderer, splats: Splats, object_ids: Ints, inside: Bools) -> None:
        super().__init__(renderer, replace(splats, sh=splats.sh[:, :1]))
        self.parameters["logits"] = Parameter.starting_at(renderer.tensor(np.where(inside, PRIOR, -PRIOR)))
        self.object_ids = torch.as_tensor(object_ids.astype(np.int64), device=renderer.device)
        self._own = renderer.tensor(splats.opacities)

    @property
    def memberships(self) -> Tensor:
        return super().opacities

    @property
    def opacities(self) -> Tensor:
        return self._own * self.memberships


def label(
    photos: Photos, splats: Splats, grouping: Grouping, renderer: Renderer, settings: Training, report: Reporter
) -> Grouped:
    cameras, ids = photos.cameras, grouping.object_ids.copy()
    if (ids == NONE).all():
        return Grouped(splats, ids)
    grouping = _spread_into_emptiness(grouping, splats, cameras)
    gaps, things = _nearest(splats.means, ids, grouping.in_thing[ids])
    misfits, unmasked = _evidence(splats, things, cameras, grouping, report)
    # Of millions of splats, most are too small or too deep to get a vote.
    ids = _nearest(splats.means, ids, (ids != NONE) | unmasked)[1]
    inside = grouping.in_thing[ids]
    if not inside.any():
        return Grouped(splats, ids)
    others = _nearest(splats.means, ids, ~inside)[1]
    rows = np.flatnonzero(inside | (gaps < REACH * np.median(splats.scales[inside].max(1)) + 2 * splats.scales.max(1)))

    members = Members(renderer, splats[rows], things[rows], inside[rows])
    pulls = renderer.tensor(IN_SCENE * misfits[rows])
    silhouettes = Silhouettes(members, grouping, replace(settings, solid_weight=ALONE, spill_weight=ALONE))
    targets, adam = Targets(grouping, cameras, renderer.device), torch.optim.Adam([members["logits"]], RATE, eps=1e-4)
    renderer.start_afresh()
    for view in tracked(grouping.views * ROUNDS, "Cleaning objects", report):
        adam.zero_grad()
        if target := targets.get(view, cameras[view]):
            silhouettes.add_gradient(target)
        (members.memberships @ pulls).backward()
        adam.step()
    ids[rows] = np.where((members.memberships > 0.5).cpu().numpy(), things[rows], others[rows])
    return Grouped(splats, without_strays(splats.means, ids, grouping, cameras))


def _nearest(means: Floats, ids: Ints, among: Bools) -> tuple[Floats, Ints]:
    """Each splat's distance to the nearest of these, and that one's ID. For one of them, it is itself."""
    gaps, found = np.zeros(len(ids)), np.where(among, ids, NONE)
    if among.any():
        gaps[~among], nearest = KDTree(means[among]).query(means[~among], workers=-1)
        found[~among] = ids[among][nearest]
    return gaps, found


def _spread_into_emptiness(grouping: Grouping, splats: Splats, cameras: list[Camera]) -> Grouping:
    """A rim against nothing can only belong to what lies within it, wherever SAM ended the mask."""
    spread = grouping.labels.copy()
    for labels, camera in zip(spread, (cameras[view] for view in grouping.views)):
        empty, labels = colour_picture(splats, camera)[..., 3] < 0.5, labels[: camera.height, : camera.width]
        rim = binary_dilation(empty, iterations=max(1, round(RIM * camera.width)))
        if rim.any() and not rim.all():
            within = labels[*distance_transform_edt(rim, return_distances=False, return_indices=True)]
            np.copyto(labels, within, where=empty | ~grouping.in_thing[labels])
    return replace(grouping, labels=spread)


def _evidence(
    splats: Splats, things: Ints, cameras: list[Camera], grouping: Grouping, report: Reporter
) -> tuple[Floats, Bools]:
    """What each splat draws outside all things, less what it draws of its own, in pixels of a mean view.

    Also whether most of what it draws has no mask at all.
    """
    lineages = [*grouping.tree.lineages, ()]
    outermost = np.array([next((node for node in each[::-1] if grouping.things[node]), NONE) for each in lineages])
    misfits, bare = np.zeros((2, len(splats)))
    for key, view in enumerate(tracked(grouping.views, "Labelling splats", report)):
        labels = grouping.labels[key, : cameras[view].height : 2, : cameras[view].width : 2]
        shares = pixel_shares(splats, cameras[view].resized(*labels.shape[::-1])).tocoo()
        under, own = labels.ravel()[shares.row], outermost[grouping.stand_ins[key]][things[shares.col]]
        signs = (own != NONE) * (MISSED * (outermost[under] == NONE) - (outermost[under] == own))
        misfits += np.bincount(shares.col, 4 * signs * shares.data, len(splats))
        bare += np.bincount(shares.col, np.where(under == NONE, shares.data, -shares.data), len(splats))
    return misfits / len(grouping.views), bare > 0
