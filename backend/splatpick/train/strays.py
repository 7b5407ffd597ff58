"""Taking from each thing the splats that lie outside it."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..core.grouping import Grouping
from ..core.objects import NONE
from ..core.parallel import in_parallel

INSIDE = 0.3  # share of a thing's masks that must cover a splat's centre; other things may hide it in the rest


def without_strays(means: Floats, object_ids: Ints, grouping: Grouping, cameras: list[Camera]) -> Ints:
    """A splat outside a thing passes to the nearest whole that does hold it. It stays in the scene's picture."""
    tree, ids, in_thing = grouping.tree, object_ids.copy(), grouping.in_thing
    candidates = np.flatnonzero(in_thing[ids])
    under = np.full((len(grouping.views), len(candidates)), NONE, np.int16)  # the label under each centre
    framed = np.zeros(under.shape, bool)
    centres = means[candidates]

    def look(key: int) -> None:
        camera = cameras[grouping.views[key]]
        pixels = camera.project(centres)[0]
        framed[key] = camera.contains(pixels)
        columns, rows = pixels[framed[key]].astype(int).T
        under[key, framed[key]] = grouping.labels[key, rows, columns]

    in_parallel(look, range(len(grouping.views)))
    for node in np.flatnonzero(grouping.things)[::-1]:
        members, own = tree.members([node]), np.flatnonzero(ids[candidates] == node)
        cells = np.ix_(np.flatnonzero(grouping.stand_ins[:, node] == node), own)
        inside = members[under[cells]].sum(0)
        outside = (framed[cells] & ~in_thing[under[cells]]).sum(0)
        ids[candidates[own[inside <= INSIDE * (inside + outside)]]] = tree.parents[node]
    return ids
