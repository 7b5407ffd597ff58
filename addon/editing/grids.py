"""Neighbours among points, found on a grid: Blender has no scipy, and its own tree is filled one point at a time."""

from itertools import product

import numpy as np

from ..core import arrays

FEW = 20_000  # points that stand for the rest in a statistic
WIDTH = 1 << 20  # cells along each axis, so that a cell's three numbers fit in one
STEPS = np.array([(x * WIDTH + y) * WIDTH + z for x, y, z in sorted(product((0, -1, 1), repeat=3), key=np.linalg.norm)])


def few(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // FEW + 1]


def size(points: arrays.Floats) -> float:
    """The diagonal of the box round the points, without strays."""
    low, high = np.percentile(few(points), [2, 98], axis=0)
    return max(float(np.linalg.norm(high - low)), 1e-9)


def neighbours(points: arrays.Floats, among: arrays.Floats, reach: float) -> arrays.Ints:
    """For each point, the row of one of `among` that lies within about `reach` of it, or -1."""
    found = np.full(len(points), -1)
    if not (len(points) and len(among)):
        return found
    cell, origin = reach / 1.5, np.median(few(among), axis=0)
    asking, offering = _within(points, among, 2 * cell), _within(among, points, 2 * cell)
    if not (len(asking) and len(offering)):
        return found
    cells, homes = np.unique(_cells(points[asking], origin, cell), return_inverse=True)
    taken, firsts = np.unique(_cells(among[offering], origin, cell), return_index=True)
    best = np.full(len(cells), -1)
    for step in STEPS[::-1]:  # the nearest cells last
        hits, places = _look_up(taken, cells + step)
        best[hits] = offering[firsts[places]]
    found[asking] = best[homes]
    return found


def islands(points: arrays.Floats, cell: float) -> arrays.Ints:
    """For each point, a number that it shares with all that it is joined to through touching cells."""
    cells, homes = np.unique(_cells(points, np.median(few(points), axis=0), cell), return_inverse=True)
    a, b = np.concatenate([_look_up(cells, cells + step) for step in STEPS[STEPS > 0]], axis=1)
    roots = np.arange(len(cells))
    while (apart := roots[a] != roots[b]).any():
        a, b = a[apart], b[apart]
        roots[np.maximum(roots[a], roots[b])] = np.minimum(roots[a], roots[b])
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return roots[homes]


def _within(points: arrays.Floats, others: arrays.Floats, margin: float) -> arrays.Ints:
    """The rows of the points that lie in the box round the others."""
    inside = np.ones(len(points), bool)
    for own, theirs in zip(points.T, others.T):
        inside &= (own >= theirs.min() - margin) & (own <= theirs.max() + margin)
    return np.flatnonzero(inside)


def _cells(points: arrays.Floats, origin: arrays.Floats, cell: float) -> arrays.Ints:
    x, y, z = ((points - origin) / np.float32(cell) + WIDTH // 2).clip(1, WIDTH - 2).astype(np.int64).T
    return (x * WIDTH + y) * WIDTH + z


def _look_up(known: arrays.Ints, wanted: arrays.Ints) -> tuple[arrays.Ints, arrays.Ints]:
    """Which of the wanted cells are among the sorted known ones, and where."""
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    hits = np.flatnonzero(known[places] == wanted)
    return hits, places[hits]
