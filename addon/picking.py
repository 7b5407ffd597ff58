"""Finds what a ray through the viewport shows. Blender's own ray casts pass through splats."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from . import clouds, links
from .core import arrays

REACH = 3.0  # standard deviations
SOLID = 0.3  # opacity that a ray must gather to have hit something


@dataclass(frozen=True)
class Hit:
    target: Object
    object_id: int  # the innermost object that draws most of the pixel, or NONE
    point: Vector  # in the world, where half of the ray's light has come from


def pick(context: Context, origin: Vector, direction: Vector) -> Hit | None:
    context.view_layer.update()
    targets = [each for each in context.view_layer.objects if links.of(each) and links.holds_splats(each)]
    targets = [target for target in targets if target.visible_get()]
    met = [_meet(target, origin, direction) for target in targets]
    if not met:
        return None
    owners = np.repeat(np.arange(len(met)), [len(depths) for depths, _, _ in met])
    depths, alphas, ids = (np.concatenate(parts) for parts in zip(*met))
    order = np.argsort(depths)
    weights = alphas[order] * np.cumprod(np.append(1, 1 - alphas[order]))[:-1]
    if weights.sum() < SOLID:
        return None
    pairs, members = np.unique(np.column_stack([owners, ids])[order], axis=0, return_inverse=True)
    owner, object_id = pairs[np.bincount(members.ravel(), weights).argmax()].tolist()
    middle = order[np.searchsorted(np.cumsum(weights), weights.sum() / 2)]
    return Hit(targets[owner], object_id, origin + float(depths[middle]) * direction)


def _meet(target: Object, origin: Vector, direction: Vector) -> tuple[arrays.Floats, arrays.Floats, arrays.Ints]:
    """The depth, opacity and object ID of each splat on the ray."""
    attributes, to_own = target.data.attributes, target.matrix_world.inverted_safe()
    start, along = np.array(to_own @ origin, np.float32), np.array(to_own.to_3x3() @ direction, np.float32)
    offsets, scales = clouds.read(attributes["position"]), clouds.read(attributes["scale"])
    offsets -= start
    sideways = offsets @ np.linalg.svd(along[None])[2][1:].T
    rows = np.flatnonzero(np.einsum("ij,ij->i", sideways, sideways) < REACH**2 * np.einsum("ij,ij->i", scales, scales))

    quats, sizes = clouds.read(attributes["rotation"])[rows].astype(float), np.maximum(scales[rows], 1e-12)
    centres, steps = _unturned(quats, offsets[rows]) / sizes, _unturned(quats, along) / sizes
    depths = (centres * steps).sum(1) / (steps * steps).sum(1)
    distances = ((depths[:, None] * steps - centres) ** 2).sum(1)
    alphas = clouds.read(attributes[clouds.BASE])[rows, 3] * np.exp(-distances / 2)
    ahead = (depths > 0) & (distances < REACH**2)
    return depths[ahead], alphas[ahead], clouds.column(clouds.of(target), clouds.OBJECT_ID)[rows[ahead]]


def _unturned(quats: arrays.Floats, vectors: arrays.Floats) -> arrays.Floats:
    """The vectors in each splat's own axes."""
    turn = np.cross(vectors, quats[:, 1:])
    return vectors + 2 * (quats[:, :1] * turn + np.cross(turn, quats[:, 1:])) / (quats * quats).sum(1, keepdims=True)
