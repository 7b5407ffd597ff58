"""Splats as Blender's native Gaussian-splat point clouds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object, PointCloud

from .core import arrays, look, splats

type Attribute = Any  # the stubs give `data` only to its subclasses

SPLAT_ID = "splat_id"
OBJECT_ID = "object_id"
BASE = "radiance:base"  # the first harmonic, and opacity
BANDS = [f"radiance:sh_{k}" for k in range(15)]
SHIFTS, GAINS = "look_shifts", "look_gains"  # the `Look` that the other attributes include, if any
NATIVE = bpy.app.version >= (5, 3)  # whether Blender draws splats itself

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


def create(name: str, source: splats.Splats, object_ids: arrays.Ints, fitted: look.Look | None = None) -> PointCloud:
    cloud = bpy.data.pointclouds.new(name)
    fill(cloud, source, object_ids, fitted)
    return cloud


def fill(cloud: PointCloud, source: splats.Splats, object_ids: arrays.Ints, fitted: look.Look | None = None) -> None:
    cloud.resize(len(source))
    if NATIVE:
        cloud.type = "GAUSSIAN_SPLAT"
    if fitted:
        put(cloud, SHIFTS, "FLOAT_VECTOR", fitted.shifts)
        put(cloud, GAINS, "FLOAT_VECTOR", fitted.gains)
    store(cloud, source)
    put(cloud, SPLAT_ID, "INT", np.arange(len(source), dtype=np.int32))
    put(cloud, OBJECT_ID, "INT", object_ids)


def store(cloud: PointCloud, source: splats.Splats) -> None:
    """Write splats over a cloud of as many points, and keep its other attributes. The inverse of `to_splats`."""
    if fitted := look_of(cloud):  # the higher harmonics follow one by one, which saves a copy of them all
        store_drawn(cloud, fitted.applied(replace(source, sh=source.sh[:, :1])))
        _store_bands(cloud, source.sh, fitted.sheen)
    else:
        store_drawn(cloud, source)


def store_drawn(cloud: PointCloud, source: splats.Splats) -> None:
    """The inverse of `drawn`."""
    put(cloud, "position", "FLOAT_VECTOR", source.means)
    put(cloud, "scale", "FLOAT_VECTOR", source.scales)
    put(cloud, "rotation", "QUATERNION", source.quats)
    put(cloud, BASE, "FLOAT4", np.column_stack([source.sh[:, 0], source.opacities]))
    _store_bands(cloud, source.sh)
    cloud.update_tag()


def to_splats(cloud: PointCloud) -> splats.Splats:
    """The cloud's splats in its own axes, as the engine and other viewers expect them. Modifiers are not applied."""
    return (-fitted).applied(drawn(cloud)) if (fitted := look_of(cloud)) else drawn(cloud)


def drawn(cloud: PointCloud, most: int = 16) -> splats.Splats:
    """The splats with their look, and at most so many harmonics, which lie band after band as Blender's do."""
    attributes = cloud.attributes
    base = read(attributes[BASE])
    sh = np.empty((min(most, harmonics(cloud)), len(base), 3), np.float32)
    sh[0] = base[:, :3]
    for name, band in zip(BANDS, sh[1:]):
        read(attributes[name], band)
    means, quats, scales = (read(attributes[name]) for name in ("position", "rotation", "scale"))
    return splats.Splats(means, quats, scales, base[:, 3].copy(), sh.transpose(1, 0, 2))


def harmonics(cloud: PointCloud) -> int:
    return max(k for k in (1, 4, 9, 16) if all(name in cloud.attributes for name in BANDS[: k - 1]))


def column(cloud: PointCloud, name: str) -> arrays.Ints:
    """(N,) an attribute of whole numbers."""
    return read(cloud.attributes[name]).ravel().astype(np.int32, copy=False)


def put(cloud: PointCloud, name: str, kind: Any, values: np.ndarray) -> None:
    """Write an attribute, which is made if the cloud lacks it."""
    write(cloud.attributes.get(name) or cloud.attributes.new(name, kind, "POINT"), values)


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


def subset(cloud: PointCloud, rows: arrays.Ints) -> PointCloud:
    """A new cloud with copies of these points."""
    piece = cloud.copy()
    piece.resize(len(rows))
    for attribute in cloud.attributes:
        write(piece.attributes[attribute.name], read(attribute).take(rows, axis=0))
    return piece


def append(cloud: PointCloud, other: PointCloud, rows: arrays.Ints, shift: arrays.Floats) -> None:
    """Add copies of another cloud's points, moved by `shift`. An attribute that one of them lacks is zero there."""
    kinds = {attribute.name: attribute.data_type for attribute in (*other.attributes, *cloud.attributes)}
    count = len(cloud.points)
    cloud.resize(count + len(rows))
    for name, kind in kinds.items():
        attribute = cloud.attributes.get(name) or cloud.attributes.new(name, kind, "POINT")
        source: Attribute = other.attributes.get(name)
        values = read(attribute)
        values[count:] = read(source)[rows] if source and source.data_type == kind else b"" if kind == "STRING" else 0
        if name == "position":
            values[count:] += shift
        write(attribute, values)
    cloud.update_tag()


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


def look_of(cloud: PointCloud) -> look.Look | None:
    attributes = cloud.attributes
    if SHIFTS in attributes and GAINS in attributes:
        return look.Look(read(attributes[SHIFTS]), read(attributes[GAINS]))
    return None


def _store_bands(cloud: PointCloud, sh: arrays.Floats, factors: arrays.Floats | None = None) -> None:
    by_band = sh[:, 0].flags.c_contiguous
    bands = _as_items(sh if by_band else np.ascontiguousarray(sh, np.float32))  # (N, K)
    band = np.empty((len(sh), 3), np.float32)
    for k, name in enumerate(BANDS[: bands.shape[1] - 1], 1):
        if not by_band:
            _as_items(band)[:] = bands[:, k]
        values = sh[:, k] if by_band else band
        put(cloud, name, "FLOAT_VECTOR", values if factors is None else np.multiply(values, factors, out=band))


def _empty(attribute: Attribute) -> np.ndarray:
    _, dtype, width = LAYOUTS[attribute.data_type]
    return np.empty((len(attribute.data), width), dtype)


def _as_items(values: np.ndarray) -> np.ndarray:
    """A view with the last axis as one opaque item, which numpy gathers three times as fast."""
    return values.view(f"V{values.shape[-1] * values.itemsize}")[..., 0]
