"""Wholes that SAM does not offer: a bowl together with what is in it."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import binary_closing, binary_fill_holes
from scipy.spatial import ConvexHull

from ..core.arrays import Bools, Floats
from ..core.objects import ObjectTree
from .masks import LOGIT_STEPS, Lift
from .tracks import Track

ENCLOSED = 0.75  # share of a content's pixels, over all views, that lie within its container's outline
FULL = 0.15  # the contents' area, as a share of the container's, from which the whole looks like something else


def filled_containers(tracks: list[Track], tree: ObjectTree, lifts: list[Lift]) -> list[Track]:
    outermost = [
        track for track, lineage in zip(tracks, tree.lineages)
        if track.is_thing and not any(tracks[whole].is_thing for whole in lineage[1:])
    ]  # fmt: skip
    wholes, taken = [], set()
    for container in sorted(outermost, key=lambda track: -track.agreement):
        if id(container) in taken or container.agreement < 0.5:
            continue
        outlines = {view: _hull(mask.pixels) for view, mask in container.masks.items()}
        contents = [other for other in outermost if other is not container and _enclosed(other, outlines)]
        contents = [other for other in contents if id(other) not in taken]
        if sum(other.mean_area for other in contents) > FULL * container.mean_area:
            taken |= {id(track) for track in [container, *contents]}
            wholes.append(_union(container, contents, lifts))
    return wholes


def _hull(mask: Bools) -> Bools:
    points = np.argwhere(mask)[:, ::-1]
    image = Image.new("1", mask.shape[::-1])
    if len(points) > 2:
        ImageDraw.Draw(image).polygon(points[ConvexHull(points, qhull_options="QJ").vertices].ravel().tolist(), 1)
    return np.asarray(image)


def _enclosed(track: Track, outlines: dict[int, Bools]) -> bool:
    pairs = [(mask.pixels, outlines[view]) for view, mask in track.masks.items() if view in outlines]
    inside = sum(np.count_nonzero(pixels & outline) for pixels, outline in pairs)
    return len(pairs) > 2 and bool(inside > ENCLOSED * sum(np.count_nonzero(pixels) for pixels, _ in pairs))


def _union(container: Track, contents: list[Track], lifts: list[Lift]) -> Track:
    masks = {}
    for view in container.masks.keys() & max(contents, key=lambda track: track.mean_area).masks.keys():
        logits: Floats = np.maximum.reduce(
            [track.masks[view].logits for track in [container, *contents] if view in track.masks]
        )
        filled = binary_fill_holes(binary_closing(logits > 0) | (logits > 0))
        logits = np.where(filled & (logits <= 0), LOGIT_STEPS, logits) / LOGIT_STEPS
        [masks[view]] = lifts[view].masks(logits[None], np.array([container.masks[view].quality]))
    return Track(masks, container.seen, support=0)  # SAM never offered it
