"""Splats as Blender's native Gaussian-splat point clouds."""

from collections.abc import Sequence
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object, PointCloud

from .core import arrays, splats

type Attribute = Any  # the stubs give `data` only to its subclasses

SPLAT_ID = "splat_id"
OBJECT_ID = "object_id"

# By attribute type: the field that holds it without loss, the dtype that Blender copies in one go, and its width.
LAYOUTS: dict[str, tuple[str, str, int]] = {
    "BOOLEAN": ("value", "bool", 1),
    "INT8": ("value", "int8", 1),
    "INT": ("value", "int32", 1),
    "INT16_2D": ("value", "int16", 2),
    "INT32_2D": ("value", "int32", 2),
    "FLOAT": ("value", "float32", 1),
    "FLOAT2": ("vector", "float32", 2),
    "FLOAT_VECTOR": ("vector", "float32", 3),
    "FLOAT4": ("vector", "float32", 4),
    "QUATERNION": ("value", "float32", 4),
    "FLOAT4X4": ("value", "float32", 16),
    "FLOAT_COLOR": ("color", "float32", 4),
    "BYTE_COLOR": ("color_srgb", "float32", 4),
    "STRING": ("value", "object", 1),  # only ever copied one by one
}


def of(target: Object) -> PointCloud:
    return cast(PointCloud, target.data)


def create(name: str, source: splats.Splats, object_ids: arrays.Ints) -> PointCloud:
    cloud = bpy.data.pointclouds.new(name)
    cloud.resize(len(source))
    cloud.type = "GAUSSIAN_SPLAT"
    write(cloud.attributes["position"], source.means)

    def add(name: str, kind: Any, values: np.ndarray) -> None:
        write(cloud.attributes.new(name, kind, "POINT"), values)

    bands = _as_items(np.ascontiguousarray(source.sh, np.float32))  # (N, K)
    add("scale", "FLOAT_VECTOR", source.scales)
    add("rotation", "QUATERNION", source.quats)
    add("radiance:base", "FLOAT4", np.column_stack([source.sh[:, 0], source.opacities]))
    band = np.empty(len(source), bands.dtype)
    for k in range(1, bands.shape[1]):
        band[:] = bands[:, k]
        add(f"radiance:sh_{k - 1}", "FLOAT_VECTOR", band.view(np.float32))
    add(SPLAT_ID, "INT", np.arange(len(source), dtype=np.int32))
    add(OBJECT_ID, "INT", object_ids)
    return cloud


def split(cloud: PointCloud, groups: Sequence[arrays.Ints]) -> list[PointCloud]:
    """Move groups of points, which must not overlap, into new clouds, with all their attributes and materials."""
    leaving = np.concatenate(groups)
    stays = np.ones(len(cloud.points), bool)
    stays[leaving] = False
    order = np.concatenate([np.flatnonzero(stays), leaving])
    pieces = [cloud.copy() for _ in groups]  # these share its arrays until they are resized
    for piece, rows in zip(pieces, groups):
        piece.resize(len(rows))
    # Fresh memory costs more than the copying, so sort in place through buffers that are used again.
    buffers: dict[tuple[str, int], tuple[np.ndarray, np.ndarray]] = {}
    for attribute in cloud.attributes:
        shape = LAYOUTS[attribute.data_type][1:]
        if shape not in buffers:
            buffers[shape] = _empty(attribute), _empty(attribute)
        values, ordered = buffers[shape]
        read(attribute, values)
        for piece, rows in zip(pieces, groups):
            write(piece.attributes[attribute.name], values.take(rows, axis=0))
        write(attribute, values.take(order, axis=0, out=ordered, mode="clip"))  # "raise" would copy `out`
    cloud.resize(len(order) - len(leaving))
    cloud.update_tag()
    return pieces


def read(attribute: Attribute, out: np.ndarray | None = None) -> np.ndarray:
    """The attribute's values, (N, width)."""
    values = _empty(attribute) if out is None else out
    if attribute.data_type == "STRING":
        values[:, 0] = [item.value for item in attribute.data]
    else:
        attribute.data.foreach_get(LAYOUTS[attribute.data_type][0], values.ravel())
    return values


def write(attribute: Attribute, values: np.ndarray) -> None:
    if attribute.data_type == "STRING":
        for item, value in zip(attribute.data, values.ravel()):
            item.value = value
    else:
        field, dtype, _ = LAYOUTS[attribute.data_type]
        attribute.data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())


def _empty(attribute: Attribute) -> np.ndarray:
    _, dtype, width = LAYOUTS[attribute.data_type]
    return np.empty((len(attribute.data), width), dtype)


def _as_items(values: np.ndarray) -> np.ndarray:
    """A view with the last axis as one opaque item, which numpy gathers three times as fast."""
    return values.view(f"V{values.shape[-1] * values.itemsize}")[..., 0]
