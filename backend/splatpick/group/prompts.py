"""Where to point SAM."""

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt, gaussian_filter, label, maximum_filter, minimum_filter
from scipy.spatial.distance import cdist

from ..core.arrays import Bools, Floats, Ints
from .sam import BOTTOM_RIGHT, INSIDE, TOP_LEFT

SIDE = 128  # px; the size at which the photo is searched for patches
COLOUR_WEIGHT = 1.6  # the colour difference, in Lab with L from 0 to 1, that counts as a photo's width is 1 / this
POINTS = 3  # inside an object that is followed


def probe_points(photo: Image.Image, count: int, interest: Floats, seed: int) -> Floats:
    """The middles of patches of like colour, (count, 2) as shares of the photo's size.

    A grid would need hundreds of points to hit a small thing, but its colour earns it a patch. Patches are smaller
    where the colour stands out, and where `interest`, a picture of any size, is high.
    """
    size = [max(1, round(SIDE * edge / max(photo.size))) for edge in photo.size]
    lab = np.asarray(photo.resize(size, Image.Resampling.BOX).convert("LAB"))
    colours = np.dstack([lab[..., 0] / 255 * 0.6, lab[..., 1:].view(np.int8) / 100])
    places = np.mgrid[: size[1], : size[0]][::-1].reshape(2, -1).T + 0.5
    features = np.column_stack([places / SIDE, COLOUR_WEIGHT * gaussian_filter(colours, (0.7, 0.7, 0)).reshape(-1, 3)])
    weights = np.asarray(Image.fromarray(interest.astype(np.float32)).resize(size, Image.Resampling.BILINEAR)).ravel()
    oddness = np.linalg.norm(colours - gaussian_filter(colours, (8, 8, 0)), axis=2)
    weights = weights * (0.03 + gaussian_filter(oddness, 1).ravel()) + 1e-9

    # k-means++, then a few rounds of k-means
    random, gaps, centres = np.random.default_rng(seed), np.ones(len(features)), np.empty((count, 5))
    for centre in centres:
        chances = weights * gaps + 1e-18
        centre[:] = features[random.choice(len(features), p=chances / chances.sum())]
        gaps = np.minimum(gaps, ((features - centre) ** 2).sum(1))
    for _ in range(3):
        owners = cdist(features, centres, "sqeuclidean").argmin(1)
        sums = np.stack([np.bincount(owners, weights * column, count) for column in features.T], 1)
        centres = sums / np.maximum(np.bincount(owners, weights, count), 1e-18)[:, None]
    return places[cdist(features, centres, "sqeuclidean").argmin(0)] / size


def gap_points(masks: Bools, tried: Floats, count: int, interest: Floats) -> Floats:
    """Up to `count` middles of the regions that the masks, (K, h, w), outline but no probe has touched.

    A hole in the table's mask is a thing on the table.
    """
    regions = np.tensordot(np.random.default_rng(0).random(len(masks)), masks, 1)  # equal where the same masks cover
    inner = maximum_filter(regions, 2) - minimum_filter(regions, 2) < 1e-9
    parts, _ = label(inner)
    depths = distance_transform_edt(np.pad(inner, 1))[1:-1, 1:-1]
    columns, rows = (tried * inner.shape[::-1]).astype(int).T
    untouched = ~np.isin(parts, parts[rows, columns])
    # Depth counts only up to a point, so that small things get their turn; beyond, it just finds the middle.
    merits = (
        (np.minimum(depths, 3) + 0.1 * depths)
        * np.sqrt(interest)
        * np.where(masks.any(0), 0.6 * untouched, 0.4 + 0.6 * untouched)
    )
    merits[depths < 1.4] = 0
    points: list[Ints] = []
    while len(points) < count and merits.any():
        row, column = np.unravel_index(merits.argmax(), merits.shape)
        points.append(np.array([column, row]))
        merits[parts == parts[row, column]] *= 0.3
        reach = int(2 * depths[row, column]) + 2
        merits[max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1] = 0
    return (np.reshape(points, (-1, 2)) + 0.5) / inner.shape[::-1]


def outline_prompt(region: Bools) -> tuple[Floats, Ints]:
    """A region's box and a few points spread well inside it, as shares of the picture's size, and their kinds."""
    rows, columns = np.nonzero(region)
    low, high = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
    depths = distance_transform_edt(np.pad(region[low[1] : high[1], low[0] : high[0]], 1))[
        rows - low[1] + 1, columns - low[0] + 1
    ]
    pixels = np.column_stack([columns, rows]) + 0.5
    points, gaps = [], np.full(len(pixels), np.inf)
    for _ in range(POINTS):
        points.append(pixels[np.argmax(depths * np.minimum(gaps, 1e3))])
        gaps = np.minimum(gaps, np.linalg.norm(pixels - points[-1], axis=1))
    return np.array([low, high, *points]) / region.shape[::-1], np.array([TOP_LEFT, BOTTOM_RIGHT, *[INSIDE] * POINTS])
