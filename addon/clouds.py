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
    stays = np.ones(len(cloud.points), bool)
    stays[np.concatenate(groups)] = False
    whole = cloud.copy()  # shares its arrays, so it costs nothing
    pieces = [cloud.copy() for _ in groups]
    shares = list(zip([*pieces, cloud], [*groups, np.flatnonzero(stays)]))
    for piece, rows in shares:
        piece.resize(len(rows))
    for attribute in whole.attributes:
        values = read(attribute)
        for piece, rows in shares:
            write(piece.attributes[attribute.name], values.take(rows, axis=0))
    bpy.data.pointclouds.remove(whole)
    cloud.update_tag()
    return pieces


def read(attribute: Attribute) -> np.ndarray:
    """The attribute's values, (N, width)."""
    if attribute.data_type == "STRING":
        return np.array([[item.value] for item in attribute.data], object)
    field, dtype, width = LAYOUTS[attribute.data_type]
    values = np.empty((len(attribute.data), width), dtype)
    attribute.data.foreach_get(field, values.ravel())
    return values


def write(attribute: Attribute, values: np.ndarray) -> None:
    if attribute.data_type == "STRING":
        for item, value in zip(attribute.data, values.ravel()):
            item.value = value
    else:
        field, dtype, _ = LAYOUTS[attribute.data_type]
        attribute.data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())


def _as_items(values: np.ndarray) -> np.ndarray:
    """A view with the last axis as one opaque item, which numpy gathers three times as fast."""
    return values.view(f"V{values.shape[-1] * values.itemsize}")[..., 0]
