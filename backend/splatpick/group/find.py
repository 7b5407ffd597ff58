"""The grouping stage: probe the key views, join the masks into tracks, then look for each track in the other views."""

from itertools import chain

import numpy as np
from PIL import Image
from torch import Tensor

from ..core.arrays import Floats
from ..core.events import Reporter, tracked
from ..core.grouping import Grouping
from ..core.parallel import in_parallel
from ..core.splats import Splats
from ..train.photos import Photos
from .containers import filled_containers
from .labels import summarise
from .masks import SMALLEST, Lift, Mask, distinct, stability, without_crumbs
from .prompts import gap_points, outline_prompt, probe_points
from .sam import INSIDE, Segmenter
from .settings import Masking
from .tracks import Track, join_masks, rows_of
from .tree import arrange, compatible
from .wholes import with_wholes

STABLE = 0.6  # what a probe's mask must reach. SAM's own score is low for many good masks, so other views judge.
SURE = 0.6  # quality from which a mask is taken to explain its pixels
FOUND_AGAIN = 0.6  # IoU with where a track's splats are drawn
WAVE = 8  # views that are followed at once. Tracks grow between waves, so the result does not depend on the cores.


def find_objects(photos: Photos, splats: Splats, segmenter: Segmenter, settings: Masking, report: Reporter) -> Grouping:
    views = photos.spread_out(settings.views)
    features, lifts, masks = _probe(photos, views, splats, segmenter, settings, report)
    seen = np.stack([lift.seen for lift in lifts])
    tracks = compatible([track for track in join_masks(masks, seen) if track.credible])
    tracks = _complete(tracks, features, lifts, segmenter, settings, report)
    return with_wholes(summarise(*arrange(tracks), photos, views, len(splats)), masks, seen)


def _probe(
    photos: Photos, views: list[int], splats: Splats, segmenter: Segmenter, settings: Masking, report: Reporter
) -> tuple[list[list[Tensor]], list[Lift], list[Mask]]:
    def probe(key: int) -> tuple[list[Tensor], Lift, list[Mask]]:
        view = views[key]
        photo = photos.image(view)
        features, lift = segmenter.encode(photo), Lift(key, splats, photos.cameras[view], segmenter.grid(photo))
        interest = _interest(lift, splats, photos, view)
        return features, lift, lift.masks(*_probe_view(photo, features, interest, segmenter, settings.probes, view))

    features, lifts, masks = zip(*in_parallel(probe, range(len(views)), "Finding objects", report))
    return list(features), list(lifts), list(chain(*masks))


def _probe_view(
    photo: Image.Image, features: list[Tensor], interest: Floats, segmenter: Segmenter, count: int, seed: int
) -> tuple[Floats, Floats]:
    """Masks and their qualities. Half the probes go by colour, and the others where the masks so far leave gaps."""
    logits, qualities = np.empty((0, *interest.shape), np.float32), np.empty(0)
    tried = points = probe_points(photo, count // 2, interest, seed)
    while len(points):
        found, scores = segmenter.decode(features, points[:, None], np.full((len(points), 1), INSIDE))
        steadiness = stability(found)
        good = steadiness > STABLE
        logits = np.concatenate([logits, found[good]])
        qualities = np.concatenate([qualities, ((0.3 + 0.7 * scores) * steadiness)[good]])
        kept = distinct(logits, qualities)
        logits, qualities = logits[kept], qualities[kept]
        points = gap_points(logits[qualities > SURE] > 0, tried, min(max(1, count // 4), count - len(tried)), interest)
        tried = np.concatenate([tried, points])
    return np.array([without_crumbs(mask) for mask in logits]), qualities


def _interest(lift: Lift, splats: Splats, photos: Photos, view: int) -> Floats:
    """People walk up to what they want, so near things deserve more probes than the background."""
    depths = np.maximum(photos.cameras[view].project(splats.means)[1], 1e-6)
    nearness = lift.shares @ (1 / depths)
    return np.minimum(nearness / (np.quantile(nearness, 0.6) + 1e-9), 1).reshape(lift.shape) ** 2


def _complete(
    tracks: list[Track],
    features: list[list[Tensor]],
    lifts: list[Lift],
    segmenter: Segmenter,
    settings: Masking,
    report: Reporter,
) -> list[Track]:
    def follow(lift: Lift) -> list[tuple[Track, Mask]]:
        missing = [track for track in tracks if lift.view not in track.masks]
        return _follow(missing, lift, features[lift.view], segmenter, settings)

    for wave in tracked(range(0, len(lifts), WAVE), "Following objects", report):
        in_parallel(lambda track: track.votes, tracks)  # once, rather than by each view
        for track, mask in chain(*in_parallel(follow, lifts[wave : wave + WAVE])):
            track.add(mask)
    tracks, tree = arrange(compatible(tracks))
    return tracks + filled_containers(tracks, tree, lifts)


def _follow(
    tracks: list[Track], lift: Lift, features: list[Tensor], segmenter: Segmenter, settings: Masking
) -> list[tuple[Track, Mask]]:
    """Prompt with where each track's splats are drawn, and find the mask that agrees."""
    if not tracks:
        return []
    members = [track.splats for track in tracks]
    drawn = rows_of(members, [np.ones(len(splats), np.float32) for splats in members], len(lift.seen)) @ lift.shares.T
    regions = (drawn > 0.5).toarray()
    asked = np.flatnonzero(regions.sum(1) >= SMALLEST)[: settings.follow_ups]
    if not len(asked):
        return []
    points, kinds = zip(*(outline_prompt(regions[index].reshape(lift.shape)) for index in asked))
    logits, scores = segmenter.decode(features, np.array(points), np.array(kinds))
    # A mask may reach beyond what the track's views saw.
    seen, found = tracks[0].seen, []
    had = np.array([[view in tracks[index].masks for view in range(len(seen))] for index in asked], seen.dtype)
    for index, options, qualities, watched in zip(asked, logits, scores, had @ seen):
        known = lift.shares @ (watched > 0.3 * lift.seen) > 0.5
        pixels, region = options.reshape(len(options), -1) > 0, regions[index]
        ious = (pixels & region).sum(1) / (pixels & known | region).sum(1)
        best = int(np.argmax(ious + 0.2 * qualities))
        if ious[best] > FOUND_AGAIN:
            [mask] = lift.masks(without_crumbs(options[best])[None], qualities[[best]])
            found.append((tracks[index], mask))
    return found
