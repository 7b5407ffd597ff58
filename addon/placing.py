"""Where a cloud's points lie against the build's, so that points can go from one cloud to another."""

import bpy
import numpy as np
from bpy.types import Object, PointCloud

from . import clouds, extraction, links
from .core import arrays, errors, scene, transforms

SAMPLE = 2000  # points that decide it
BAKED = "splatpick_baked"  # on a cloud: set once its shapes and harmonics were transformed with its positions


def placement(target: Object, built: scene.Scene) -> arrays.Floats:
    """The matrix (4, 4) from the capture's coordinates to the cloud's: a shift, unless a transform was baked."""
    ids = clouds.column(clouds.of(target), clouds.SPLAT_ID)
    rows = np.flatnonzero((ids >= 0) & (ids < len(built.splats)))
    matrix = np.eye(4)
    if not len(rows):
        return matrix
    rows = rows[:: max(1, len(rows) // SAMPLE)]
    means, places = built.splats.means[ids[rows]], clouds.read(target.data.attributes["position"])[rows]
    offsets = places - means
    matrix[:3, 3] = np.median(offsets, axis=0)
    if np.median(np.abs(offsets - matrix[:3, 3]).max(1)) <= 1e-5 * np.abs([means, offsets]).max():
        return matrix
    if not target.data.get(BAKED):
        raise errors.InputError(
            f"“{target.name}” has a transform applied to its points, which leaves their shapes behind: "
            "undo that, and use Bake Transform."
        )
    return transforms.fit_affine(means, places)


def to_world(target: Object, built: scene.Scene) -> arrays.Floats:
    """The matrix from the capture's coordinates to where this object's points are in the world."""
    return np.array(target.matrix_world) @ placement(target, built)


def uncut(members: list[Object]) -> Object | None:
    """The object that the others were extracted from."""
    return next((each for each in members if each.get(links.EXTRACTED) is None), None)


def copy_points(source: Object, rows: arrays.Ints, target: Object, built: scene.Scene) -> None:
    """Add points to another object, where they lie against its own as they did in the capture."""
    matrix = placement(target, built) @ np.linalg.inv(placement(source, built))
    add_cloud(clouds.subset(clouds.of(source), rows), matrix, target)


def add_cloud(cloud: PointCloud, matrix: arrays.Floats, target: Object) -> None:
    """Add all of a cloud to an object, through a matrix. This uses the cloud up."""
    shift = matrix[:3, 3].astype(np.float32)
    if not np.allclose(matrix[:3, :3], np.eye(3), atol=1e-6):
        transform(cloud, matrix)
        shift[:] = 0
    clouds.append(extraction.own_cloud(target), cloud, np.arange(len(cloud.points)), shift)
    bpy.data.pointclouds.remove(cloud)


def transform(cloud: PointCloud, matrix: arrays.Floats) -> None:
    splats = clouds.drawn(cloud)
    transforms.transform(splats, matrix)
    clouds.store_drawn(cloud, splats)
    cloud[BAKED] = True
