"""The sample's scene: six things on a wooden table, in a tiled room. Z is up, and the table's top is at z = 0."""

from collections.abc import Sequence
from math import radians
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from shapes import AROUND, lathe, tube

type Colour = tuple[float, float, float]  # linear
type Part = tuple[np.ndarray, bpy.types.Material]


def add_node(material: bpy.types.Material, kind: str, **inputs: Any) -> bpy.types.Node:
    """A shader node whose inputs are set to values, or linked to sockets."""
    node = material.node_tree.nodes.new(f"ShaderNode{kind}")
    for name, value in inputs.items():
        _feed(material, node.inputs[name.replace("_", " ")], value)
    return node


def _feed(material: bpy.types.Material, socket: bpy.types.NodeSocket, value: Any) -> None:
    if isinstance(value, bpy.types.NodeSocket):
        material.node_tree.links.new(value, socket)
    else:
        socket.default_value = value


def _noise(material: bpy.types.Material, scale: Sequence[float], **inputs: Any) -> bpy.types.NodeSocket:
    place = add_node(material, "Mapping", Vector=add_node(material, "TexCoord").outputs["Object"], Scale=scale)
    return add_node(material, "TexNoise", Vector=place.outputs[0], Scale=1, **inputs).outputs[0]


def _ramp(material: bpy.types.Material, value: bpy.types.NodeSocket, stops: dict[float, Colour]) -> Any:
    node = add_node(material, "ValToRGB")
    _feed(material, node.inputs[0], value)
    elements = node.color_ramp.elements
    elements.remove(elements[1])
    elements[0].color = (*next(iter(stops.values())), 1)
    for position, colour in stops.items():
        elements.new(position).color = (*colour, 1)
    return node.outputs[0]


def mottled(
    stops: dict[float, Colour], scale: Sequence[float], roughness: float, pores: float = 0, warp: float = 0
) -> bpy.types.Material:
    """A surface whose colour follows noise from 0 to 1. `pores` is the number of small dents to a metre."""
    material = bpy.data.materials.new("mottled")
    shader = material.node_tree.nodes["Principled BSDF"]
    noise = _noise(material, scale, Detail=5, Roughness=0.62, Distortion=warp)
    _feed(material, shader.inputs["Base Color"], _ramp(material, noise, stops))
    shader.inputs["Roughness"].default_value = roughness
    shader.inputs["Specular IOR Level"].default_value = 0.3
    if pores:
        bump = add_node(material, "Bump", Height=_noise(material, [pores] * 3), Strength=0.8, Distance=0.001)
        _feed(material, shader.inputs["Normal"], bump.outputs[0])
    return material


def plain(colour: Colour, roughness: float) -> bpy.types.Material:
    return mottled({0.5: colour}, (1, 1, 1), roughness)


def _overlay(material: bpy.types.Material, tint: bpy.types.NodeSocket) -> bpy.types.Material:
    """Multiply the material's colour by another."""
    colour = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    mix = add_node(material, "VectorMath")
    mix.operation = "MULTIPLY"
    _feed(material, mix.inputs[0], colour.links[0].from_socket)
    _feed(material, mix.inputs[1], tint)
    _feed(material, colour, mix.outputs[0])
    return material


def _flecked(material: bpy.types.Material, scale: Sequence[float], start: float, tint: Colour) -> bpy.types.Material:
    flecks = _ramp(material, _noise(material, scale, Detail=3), {start: (1, 1, 1), start + 0.1: tint})
    return _overlay(material, flecks)


def _laid(material: bpy.types.Material, length: float, width: float, joint: float) -> bpy.types.Material:
    """Divide the material into planks or tiles."""
    bricks = add_node(
        material,
        "TexBrick",
        Vector=add_node(material, "TexCoord").outputs["Object"],
        Color1=(1, 1, 1, 1),
        Color2=(0.7, 0.68, 0.66, 1),
        Mortar=(0.3, 0.27, 0.25, 1),
        Scale=1,
        Mortar_Size=joint,
        Brick_Width=length,
        Row_Height=width,
    )
    return _overlay(material, bricks.outputs[0])


def apple() -> list[Part]:
    profile = [(0, 9), (7, 6), (14, -2), (27, 2), (40, 26), (44, 50), (36, 72), (20, 79), (8, 72), (3, 64), (0, 63)]
    body = lathe(np.array(profile) / 1000)
    body[..., :2] *= (1 + 0.015 * np.cos(5 * AROUND))[:, None]
    body[..., 2] *= 1 + 0.03 * np.cos(AROUND) * np.linalg.norm(body[..., :2], axis=2) / 0.04
    skin = mottled({0.3: (0.15, 0.38, 0.015), 0.55: (0.27, 0.5, 0.03), 0.75: (0.45, 0.56, 0.06)}, (55, 55, 14), 0.3)
    stem = tube(np.array([(0, 60, 1.6), (0, 78, 1.6), (5, 91, 2.2), (7, 94, 2.8), (7.3, 94.4, 0)]) / 1000)
    return [(body, _flecked(skin, [420] * 3, 0.63, (1.5, 1.25, 4))), (stem, plain((0.1, 0.05, 0.015), 0.8))]


def orange() -> list[Part]:
    turn = np.linspace(0, np.pi, 13)
    profile = np.column_stack([40 * np.sin(turn), 37 - 37.5 * np.cos(turn)])
    profile[-1, 1] -= 2.5
    peel = mottled({0.3: (0.85, 0.19, 0.004), 0.7: (0.92, 0.29, 0.008)}, [45] * 3, 0.38, pores=380)
    button = lathe(np.array([(4, 71), (4, 74.5), (1.5, 75.5), (0, 75)]) / 1000)
    button[..., :2] *= (1 + 0.25 * np.cos(5 * AROUND))[:, None]
    return [(lathe(profile / 1000), peel), (button, plain((0.13, 0.15, 0.025), 0.7))]


def banana() -> list[Part]:
    def bent(steps: list[tuple[float, float]]) -> np.ndarray:
        """Along an arc, from (degrees, radius in mm), lying on its side."""
        path = [(105 * np.sin(radians(at)), 105 * np.cos(radians(at)) - 85, radius) for at, radius in steps]
        return tube(np.array(path) / 1000, ridges=0.8)[..., [0, 2, 1]] + (0, 0, 0.0185)

    body = bent([(-52, 4), (-47, 12), (-37, 19), (-15, 21), (10, 21), (32, 19), (43, 12), (48, 5.5), (58, 5.5)])
    skin = mottled({0.3: (0.72, 0.48, 0.02), 0.65: (0.86, 0.65, 0.06)}, (15, 90, 90), 0.5)
    dark = plain((0.05, 0.03, 0.012), 0.8)
    return [
        (body, _flecked(skin, (110, 220, 220), 0.63, (0.35, 0.18, 0.2))),
        (bent([(-54, 0), (-53.8, 4.5), (-52, 5), (-50.5, 6.5)]), dark),
        (bent([(50, 5.9), (54, 5.9), (58.5, 6)]), plain((0.33, 0.33, 0.04), 0.6)),
        (bent([(58, 6), (60, 6.8), (61, 6.5), (61.2, 0)]), dark),
    ]


def mug() -> list[Part]:
    glaze = mottled({0.3: (0.012, 0.075, 0.46), 0.7: (0.02, 0.12, 0.58)}, [40] * 3, 0.25)
    outside = [(0, 0), (34, 0), (41, 0), (42, 10), (42, 88), (42, 97), (38, 97), (38, 92)]
    inside = [(38, 92), (38, 80), (38, 14), (36, 7), (0, 7)]
    handle = [(40, 78, 6.5), (56, 84, 6), (74, 73, 6), (75, 44, 6), (58, 24, 6), (40, 22, 6.5)]
    return [
        (lathe(np.array(outside) / 1000), glaze),
        (lathe(np.array(inside) / 1000), plain((0.8, 0.8, 0.78), 0.3)),
        (tube(np.array(handle) / 1000) * (1, 1.3, 1), glaze),
    ]


def teapot() -> list[Part]:
    glaze = mottled({0.3: (0.48, 0.012, 0.012), 0.7: (0.6, 0.022, 0.018)}, [30] * 3, 0.25)
    body = [(0, 0), (36, 0), (38, 4), (56, 16), (65, 46), (54, 78), (33, 88), (34, 94), (30, 94), (29, 86)]
    lid = [(29, 88), (29, 96), (18, 103), (5, 104), (4, 109), (11, 114), (8, 122), (0, 122)]
    spout = [(50, 32, 17), (76, 36, 13), (84, 62, 9), (92, 82, 7), (104, 90, 6)]
    handle = [(-48, 74, 5.5), (-72, 88, 5.5), (-98, 76, 5.5), (-96, 44, 5.5), (-72, 26, 5.5), (-52, 24, 5.5)]
    grids = [lathe(body), lathe(lid), tube(spout), tube(handle)]
    return [(grid / 1000, glaze) for grid in grids]


def table() -> list[Part]:
    stops = {0.3: (0.13, 0.065, 0.03), 0.48: (0.33, 0.2, 0.1), 0.7: (0.52, 0.37, 0.21)}
    wood = _flecked(mottled(stops, (9, 48, 20), 0.65, warp=1.2), (60, 100, 60), 0.56, (0.42, 0.34, 0.28))
    top = lathe([(0, -0.03), (0.45, -0.03), (0.46, -0.03), (0.46, 0), (0.45, 0), (0.44, 0), (0, 0)])
    leg = lathe([(0.2, -0.4), (0.05, -0.38), (0.05, -0.1), (0.1, -0.03)])
    return [(top, _laid(wood, 3, 0.13, 0.001)), (leg, wood)]


def room() -> list[Part]:
    stone = mottled({0.35: (0.22, 0.23, 0.24), 0.65: (0.55, 0.55, 0.53)}, [11] * 3, 0.8, warp=0.8)
    plaster = mottled({0.35: (0.4, 0.37, 0.32), 0.65: (0.7, 0.67, 0.6)}, [7] * 3, 0.9, warp=0.8)
    return [
        (lathe([(0, -0.4), (1.35, -0.4)]), _laid(stone, 0.3, 0.3, 0.005)),
        (lathe([(1.3, -0.4), (1.3, 0.3)]), plaster),
    ]


def place(name: str, parts: list[Part], x: float = 0, y: float = 0, turn: float = 0) -> bpy.types.Object:
    """Make one object of the parts, turned by `turn` degrees about z."""
    mesh = bpy.data.meshes.new(name)
    faces, slots, start = [], [], 0
    for slot, (grid, material) in enumerate(parts):
        here = start + np.arange(grid[..., 0].size).reshape(grid.shape[:2])
        beside = np.roll(here, -1, axis=1)
        quads = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=2).reshape(-1, 4)
        faces += quads.tolist()
        slots += [slot] * len(quads)
        start += here.size
        mesh.materials.append(material)
    mesh.from_pydata(np.concatenate([grid.reshape(-1, 3) for grid, _ in parts]).tolist(), [], faces)
    mesh.polygons.foreach_set("material_index", slots)
    mesh.shade_smooth()
    thing = bpy.data.objects.new(name, mesh)
    thing.location, thing.rotation_euler = (x, y, 0), (0, 0, radians(turn))
    bpy.context.scene.collection.objects.link(thing)
    return thing


def build() -> list[tuple[str, bpy.types.Object]]:
    """Fill an empty scene. Returns the things on the table, each with the words that describe it."""
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.75, 0.75, 0.75, 1)
    sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
    sun.data.energy, sun.data.angle = 1.7, radians(30)
    sun.rotation_euler = Vector((0.5, -0.45, 1)).to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(sun)
    place("table", table())
    place("room", room())
    things = [
        ("green apple", apple(), -0.005, 0.0, 0),  # the mug and the teapot hide parts of it from many sides
        ("orange", orange(), 0.135, -0.035, 0),
        ("orange", orange(), -0.135, 0.105, 70),
        ("blue mug", mug(), -0.08, -0.055, 205),
        ("banana", banana(), 0.035, -0.135, 195),
        ("red teapot", teapot(), 0.05, 0.105, -20),
    ]
    return [(name, place(name, *rest)) for name, *rest in things]
