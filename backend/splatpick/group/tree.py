"""Arranging tracks as parts and wholes."""

import numpy as np

from ..core.arrays import Floats
from ..core.objects import NONE, ObjectTree
from .tracks import Track, rows_of

TWINS = 0.85  # share of each of two tracks that lies in the other, from which they are one object
INSIDE = 0.7  # share of a part that must lie in its whole
APART = 0.35  # share of the smaller that two neighbours may have in common


def _containment(tracks: list[Track]) -> tuple[Floats, Floats]:
    """The share (T, T) of each row's track that lies in each column's, and their sizes (T,).

    Masks in the same view are compared directly. Shared splats are coarser, and count as just one more view.
    """
    seen = tracks[0].seen
    roots = np.sqrt(seen.sum(0))
    vectors = rows_of([track.splats for track in tracks], [roots[track.splats] for track in tracks], len(roots))
    overlaps = (vectors @ vectors.T).toarray()
    sizes = overlaps.diagonal() + 1e-9
    overlaps /= np.array([len(track.masks) for track in tracks])[:, None]
    areas = np.repeat(overlaps.diagonal()[:, None] + 1e-9, len(tracks), 1)
    for view in range(len(seen)):
        present = [index for index, track in enumerate(tracks) if view in track.masks]
        if present:
            pixels = np.array([tracks[index].masks[view].pixels.ravel() for index in present], np.float32)
            overlaps[np.ix_(present, present)] += pixels @ pixels.T
            areas[np.ix_(present, present)] += pixels.sum(1, keepdims=True)
    return overlaps / areas, sizes


def compatible(tracks: list[Track]) -> list[Track]:
    """The best supported tracks that fit in one tree. A twin hands its masks to the one that is kept."""
    tracks = sorted((track for track in tracks if len(track.splats)), key=lambda track: -track.support)
    if not tracks:
        return []
    (inside, _), kept = _containment(tracks), []
    for index, track in enumerate(tracks):
        less, more = np.sort([inside[index, kept], inside[kept, index]], 0)
        if less.max(initial=0) > TWINS:
            tracks[kept[less.argmax()]].absorb(track)
        elif not ((more > APART) & (more < INSIDE) & (less > 0.1)).any():  # a speck cannot contradict a table
            kept.append(index)
    return [tracks[index] for index in kept]


def arrange(tracks: list[Track]) -> tuple[list[Track], ObjectTree]:
    """The tracks, largest first, with the smallest one that holds each as its parent."""
    if not tracks:
        return [], ObjectTree(np.zeros(0, np.int32))
    inside, sizes = _containment(tracks)
    order = np.argsort(-sizes)
    holders = [np.flatnonzero(row[:node] > INSIDE) for node, row in enumerate(inside[np.ix_(order, order)])]
    return [tracks[index] for index in order], ObjectTree(np.array([h.max(initial=NONE) for h in holders], np.int32))
