"""Live changes of colour, by a modifier of plain nodes that does what `core.grades` does to arrays."""

import math
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import NodeSocket, NodeTree, Object

from .. import clouds, nodes
from ..core import errors, grades, splats

NAME = "Splatpick Colour"
# By field of `Grade`: the socket's type, and its settings.
INPUTS: dict[str, tuple[str, dict[str, Any]]] = {
    "hue": ("Float", {"subtype": "ANGLE", "min_value": -math.pi, "max_value": math.pi}),
    "saturation": ("Float", {"default_value": 1, "min_value": 0, "max_value": 4}),
    "exposure": ("Float", {"min_value": -10, "max_value": 10, "description": "In stops"}),
    "tint": ("Color", {"default_value": (1, 1, 1, 1), "description": "Multiplies the colour"}),
}


def recolour(target: Object, **changes: Any) -> grades.Grade:
    """Set any of `hue` (radians), `saturation`, `exposure` (stops) and `tint` (RGB), and keep the others."""
    if not holds_gaussians(target):
        raise errors.InputError(f"“{target.name}” is not a splat object.")
    if NAME not in target.modifiers:
        count = clouds.harmonics(clouds.of(target))
        name = f"{NAME} (degree {math.isqrt(count) - 1})"
        nodes.add_modifier(target, bpy.data.node_groups.get((name, None)) or _group(name, count)).name = NAME
    modifier: Any = target.modifiers[NAME]
    modifier.show_render = modifier.show_viewport = True
    grade = replace(grade_of(target), **changes)
    for field, control in controls(target).items():
        control.value = (*grade.tint[:3], 1) if field == "tint" else getattr(grade, field)
    target.update_tag()
    return grade_of(target)


def reset_colour(target: Object) -> None:
    if NAME in target.modifiers:
        target.modifiers.remove(target.modifiers[NAME])


def grade_of(target: Object) -> grades.Grade:
    """The change that renders show."""
    if not (found := controls(target)) or not target.modifiers[NAME].show_render:
        return grades.Grade()
    return grades.Grade(**{key: each.value[:3] if key == "tint" else each.value for key, each in found.items()})


def controls(target: Object) -> dict[str, Any]:
    """The modifier's inputs by field of `Grade`, if the object has one."""
    modifier: Any = target.modifiers.get(NAME)
    if not (modifier and modifier.node_group):
        return {}
    sockets = modifier.node_group.interface.items_tree
    return {field: getattr(modifier.properties.inputs, sockets[field.title()].identifier) for field in INPUTS}


def holds_gaussians(target: Object) -> bool:
    """Whether it is a splat object, which need not come from Splatpick."""
    return target.type == "POINTCLOUD" and clouds.BASE in target.data.attributes


def _group(name: str, count: int) -> NodeTree:
    graph, points = nodes.new_modifier_group(name)
    for field, (kind, options) in INPUTS.items():
        socket = graph.tree.interface.new_socket(field.title(), socket_type=f"NodeSocket{kind}")  # type: ignore[arg-type]
        for option, value in (options | {"force_non_field": True}).items():
            setattr(socket, option, value)
    matrix = _matrix(graph, *graph.add("NodeGroupInput")[1:5])

    def changed(colour: NodeSocket) -> NodeSocket:
        return graph.add("FunctionNodeTransformDirection", colour, matrix)[0]

    # Nodes cut a vector to three numbers, so the first harmonic and the opacity go through as a colour.
    base, grey = graph.attribute(clouds.BASE, "FLOAT_COLOR"), [0.5 / splats.SH_DC] * 3
    first = graph.add("ShaderNodeSeparateXYZ", graph.vector("SUBTRACT", changed(graph.vector("ADD", base, grey)), grey))
    base = graph.add("FunctionNodeCombineColor", *first, graph.add("FunctionNodeSeparateColor", base)[3])[0]
    points = graph.store(points, clouds.BASE, "FLOAT_COLOR", base)
    for band in clouds.BANDS[: count - 1]:
        points = graph.store(points, band, "FLOAT_VECTOR", changed(graph.attribute(band)))
    graph.add("NodeGroupOutput", points)
    return graph.tree


def _matrix(graph: nodes.Graph, hue: Any, saturation: Any, exposure: Any, tint: Any) -> NodeSocket:
    gain = graph.vector("POWER", graph.vector("SCALE", tint, graph.math("POWER", 2, exposure)), [1 / grades.GAMMA] * 3)
    entries = []
    for primary in (1, 0, 0), (0, 1, 0), (0, 0, 1):
        turned = graph.add("ShaderNodeVectorRotate", primary, Axis=(1, 1, 1), Angle=hue)[0]
        grey = graph.vector("DOT_PRODUCT", turned, grades.LUMA)
        column = graph.vector("MULTIPLY_ADD", graph.vector("SUBTRACT", turned, grey), saturation, grey)
        entries += [*graph.add("ShaderNodeSeparateXYZ", graph.vector("MULTIPLY", column, gain)), None]
    return graph.add("FunctionNodeCombineMatrix", *entries)[0]
