"""How splats are shown: their density in the viewport, and the colour settings that suit them."""

from typing import Any

import bpy
from bpy.types import Context, NodeTree, Object, Scene

from . import clouds, nodes, quads, viewport

NAME = "Splatpick Density"
SHARE = "Share"  # the node that holds the density, from 0 to 1
SMOOTH = 1_000_000 if clouds.NATIVE else 250_000  # splats that a viewport starts with, at most
MOST_GROWTH = 3.0
NEUTRAL = {"view_transform": "Standard", "look": "None", "exposure": 0, "gamma": 1}


def dress(target: Object, scene: Scene) -> None:
    """Give a splat object the modifiers that show it. They are plain nodes, which need no add-on."""
    if NAME not in target.modifiers:
        modifier = nodes.add_modifier(target, bpy.data.node_groups.get((NAME, None)) or _group())
        modifier.show_render = modifier.show_in_editmode = False
    if not clouds.NATIVE:
        quads.attach(target, scene)


def dress_all(scene: Scene) -> None:
    for target in _splat_objects(scene):
        dress(target, scene)


def density() -> float:
    """The share of all splats in the file that viewports draw."""
    return share.default_value if (share := _share()) else 1.0


def set_density(scene: Scene, value: float) -> None:
    dress_all(scene)
    if share := _share():
        share.default_value = value


def suit(scene: Scene) -> None:
    """Lower the density if the scene has more splats than a viewport draws smoothly."""
    count = sum(len(clouds.of(target).points) for target in _splat_objects(scene))
    if count * density() > SMOOTH:
        set_density(scene, SMOOTH / count)


def washed_out(scene: Scene) -> bool:
    """Whether the view transform maps the photos' colours again, as it would a render's."""
    return scene.view_settings.view_transform != NEUTRAL["view_transform"]


def colourless(space: Any) -> bool:
    """Whether a 3D viewport's shading hides or dims the splats' colours."""
    shading = space.shading
    return shading.type == "SOLID" and not (clouds.NATIVE and shading.light == "FLAT")


def match_photos(context: Context) -> None:
    for name, value in NEUTRAL.items():
        setattr(context.scene.view_settings, name, value)
    show_colours(context)


def show_colours(context: Context) -> None:
    for space in filter(colourless, viewport.spaces(context)):
        space.shading.type = "MATERIAL"


def hide_default_cube(context: Context) -> bool:
    """A new file's cube is larger than a scene's subject, and stands where that does. Returns whether there was one."""
    cube: Object = context.view_layer.objects.get("Cube")
    if bpy.data.filepath or not (cube and cube.type == "MESH" and cube.visible_get()):
        return False
    if untouched := len(cube.data.vertices) == 8 and cube.matrix_world.is_identity and not cube.modifiers:
        cube.hide_set(True)
        cube.hide_render = True
    return untouched


def _splat_objects(scene: Scene) -> list[Object]:
    found = (target for target in scene.objects if target.type == "POINTCLOUD" and target.is_editable)
    return [
        target for target in found if all(name in target.data.attributes for name in (clouds.BASE, clouds.SPLAT_ID))
    ]


def _share() -> Any:
    group: NodeTree = bpy.data.node_groups.get((NAME, None))
    return group.nodes[SHARE].outputs[0] if group and SHARE in group.nodes else None


def _group() -> NodeTree:
    graph, points = nodes.new_modifier_group(NAME)
    [share] = graph.add("ShaderNodeValue", name=SHARE, label=SHARE)
    share.default_value = 1
    lot = graph.add("FunctionNodeRandomValue", ID=graph.attribute(clouds.SPLAT_ID, "INT"))[0]
    fewer = graph.add("GeometryNodeDeleteGeometry", points, graph.math("GREATER_THAN", lot, share))[0]
    # Those that stay grow to cover the gaps.
    growth = graph.math("MINIMUM", graph.math("POWER", share, -1 / 3), MOST_GROWTH)
    fewer = graph.store(fewer, "scale", "FLOAT_VECTOR", graph.vector("SCALE", graph.attribute("scale"), growth))
    thinned = graph.math("MULTIPLY", graph.add("GeometryNodeIsViewport")[0], graph.math("LESS_THAN", share, 1))
    graph.add("NodeGroupOutput", graph.add("GeometryNodeSwitch", thinned, points, fewer, input_type="GEOMETRY")[0])
    return graph.tree
