"""Meshes that stand in for splats, made from their rendered depth."""

import numpy as np
from scipy.ndimage import binary_fill_holes, binary_opening, gaussian_filter, label, median_filter
from skimage.measure import marching_cubes

from ..core.arrays import Bools, Floats
from ..core.cameras import Camera
from ..core.edits import Mesh
from ..core.errors import InputError
from ..core.events import Reporter, tracked
from ..core.splats import Splats
from ..core.transforms import sphere
from ..render.stills import colour_picture
from .drawing import FAR, from_afar, median_depth, sample
from .inpainting import smoothed

VOXELS = 80  # along a solid's longest edge
VIEWS = 40
SIDE = 192  # px of a view
BAND = 2.5  # voxels on each side of a surface within which a view says how far it is
CELLS = 224  # along the ground's edge
CLIFF = 6  # cells of height between neighbours, from which they are not joined
NOTHING = "The splats are too few or too faint to make a mesh of."


def solid(splats: Splats, up: Floats, report: Reporter) -> Mesh:
    """A closed mesh. From beneath only the outline counts, since a base that no photo saw is open."""
    low, high = _bounds(splats)
    step = float((high - low).max()) / VOXELS
    low, shape = low - 4 * step, tuple(np.ceil((high - low) / step).astype(int) + 9)
    voxels = (low + step * np.indices(shape).reshape(3, -1).T).astype(np.float32)
    centre, radius = voxels.mean(0, dtype=float), step * float(np.linalg.norm(shape)) / 2
    sums, votes = np.full(len(voxels), -2, np.float32), np.full(len(voxels), 2, np.float32)  # unseen means inside
    looks = []
    for direction in tracked(list(sphere(VIEWS)), "Meshing", report):
        camera = from_afar(direction, centre, radius, SIDE)
        picture, depth = colour_picture(splats, camera), median_depth(splats, camera)
        relief = np.where(picture[..., 3] > 0.5, depth - FAR * radius, 4 * radius).astype(np.float32)
        if direction @ up < -0.3:
            relief[picture[..., 3] > 0.5] = -4 * radius
        gaps = _gaps(camera, relief, voxels - centre.astype(np.float32), radius) / (BAND * step)
        sums += np.where(gaps > -1, gaps.clip(max=1), 0)
        votes += gaps > -1
        looks.append((camera, picture, relief))
    field = np.pad(gaussian_filter((sums / votes).reshape(shape), 0.7), 1, constant_values=1)
    pieces, count = label(field < 0)
    if not count:
        raise InputError(NOTHING)
    sizes = np.bincount(pieces.ravel())
    field[(sizes < 0.01 * sizes[1:].max())[pieces] | ((field >= 0) & binary_fill_holes(field < 0))] *= -1
    vertices, triangles, _, _ = marching_cubes(field, 0, allow_degenerate=False)
    vertices = low + step * (vertices - 1)
    colours = np.zeros((len(vertices), 4))
    for camera, picture, relief in looks:
        trust = 1 / (1 + (_gaps(camera, relief, vertices - centre, radius) / step) ** 2) ** 2
        colours += trust[:, None] * sample(picture, camera.project(vertices)[0])
    return Mesh(vertices, triangles, colours[:, :3] / (colours[:, 3:] + 1e-30))


def sheet(splats: Splats, up: Floats) -> Mesh:
    """The splats as seen from above, with the gaps that objects leave in them closed."""
    low, high = _bounds(splats)
    radius = 1.05 * float(np.linalg.norm(np.cross(high - low, up))) / np.sqrt(2)
    camera, cell = from_afar(up, (low + high) / 2, radius, CELLS), 2 * radius / CELLS
    picture, depth = colour_picture(splats, camera), median_depth(splats, camera) - FAR * radius
    drawn = binary_opening(picture[..., 3] > 0.5)
    if not drawn.any():
        raise InputError(NOTHING)
    looks = np.dstack([picture[..., :3] / picture[..., 3:].clip(1e-6), np.nan_to_num(depth)])
    looks = np.where(drawn[..., None], looks, smoothed(looks, drawn, 1))
    depth = _levelled(median_filter(looks[..., 3], 5), drawn, 2 * cell).ravel()
    grid = np.arange(CELLS**2).reshape(CELLS, CELLS)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], 2).reshape(-1, 4)
    quads = quads[binary_fill_holes(drawn).ravel()[quads].all(1) & (np.ptp(depth[quads], axis=1) < CLIFF * cell)]
    used, triangles = np.unique(quads[:, [0, 1, 2, 0, 2, 3]], return_inverse=True)
    pixels = np.column_stack([used % CELLS, used // CELLS]) + 0.5
    vertices = camera.unproject(pixels, depth[used] + FAR * radius)
    return Mesh(vertices, triangles.reshape(-1, 3), looks[..., :3].reshape(-1, 3)[used])


def _bounds(splats: Splats) -> tuple[Floats, Floats]:
    if np.count_nonzero(splats.opacities) < 4:
        raise InputError(NOTHING)
    reach = np.minimum(np.median(splats.scales, 1, keepdims=True), np.quantile(splats.scales, 0.9))
    low, high = (
        np.quantile(splats.means + sign * reach, share, axis=0, weights=splats.opacities, method="inverted_cdf")
        for sign, share in ((-1, 0.003), (1, 0.997))
    )
    return low.astype(float), high.astype(float)


def _gaps(camera: Camera, relief: Floats, offsets: Floats, radius: float) -> Floats:
    """How far in front of the drawn surface points lie, given from the centre of a view from afar."""
    x, y, z = camera.rotation.astype(np.float32) @ offsets.T
    zoom = camera.fx / (FAR * radius + z)
    columns, rows = ((along * zoom + SIDE / 2).astype(np.intp).clip(0, SIDE - 1) for along in (x, y))
    return relief[rows, columns] - z


def _levelled(depth: Floats, drawn: Bools, tolerance: float) -> Floats:
    """Made exactly flat where it nearly is, so that things stand still on it."""
    terms = np.dstack([np.ones_like(depth), *np.indices(depth.shape)])
    plane = np.full_like(depth, np.median(depth[drawn]))
    for width in np.geomspace(8, 1, 6) * tolerance:
        near = drawn & (np.abs(depth - plane) < width)
        plane = terms @ np.linalg.lstsq(terms[near], depth[near])[0]
    if near.sum() < 0.3 * drawn.sum():
        return depth
    return plane + (depth - plane) * (np.abs(depth - plane) / tolerance - 1).clip(0, 1)
