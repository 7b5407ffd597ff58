"""Draws splats in Blender 5.2, which has no type for them: each is a quad that faces the scene's camera."""

import bpy
from bpy.types import Material, NodeSocket, NodeTree, Object, Scene

from . import clouds, nodes
from .core import splats

NAME = "Splatpick Quads"
REACH = 3.0  # standard deviations from a quad's centre to its edge
BOUNCES = 256
COLOUR, CORNER = "splat_colour", "splat_corner"
# The real spherical harmonics after the first, as sums of a factor times a product of the direction's coordinates.
HARMONICS: list[dict[str, float]] = [
    {"y": -0.488603},
    {"z": 0.488603},
    {"x": -0.488603},
    {"xy": 1.092548},
    {"yz": -1.092548},
    {"zz": 0.630783, "xx": -0.315392, "yy": -0.315392},
    {"xz": -1.092548},
    {"xx": 0.546274, "yy": -0.546274},
    {"xxy": -1.770131, "yyy": 0.590044},
    {"xyz": 2.890611},
    {"yzz": -2.285229, "y": 0.457046},
    {"zzz": 1.865882, "z": -1.119529},
    {"xzz": -2.285229, "x": 0.457046},
    {"xxz": 1.445306, "yyz": -1.445306},
    {"xxx": -0.590044, "xyy": 1.770131},
]


def attach(target: Object, scene: Scene) -> None:
    if NAME not in target.modifiers:
        modifier = nodes.add_modifier(target, bpy.data.node_groups.get((NAME, None)) or _group())
        modifier.use_pin_to_last, modifier.show_in_editmode = True, False
    if cycles := getattr(scene, "cycles", None):  # with fewer, rays give up halfway and leave black
        cycles.transparent_max_bounces = max(cycles.transparent_max_bounces, BOUNCES)
        cycles.min_transparent_bounces = max(cycles.min_transparent_bounces, BOUNCES)


def _group() -> NodeTree:
    graph, points = nodes.new_modifier_group(NAME)
    add = graph.add
    eye = add("GeometryNodeObjectInfo", add("GeometryNodeInputActiveCamera")[0], transform_space="RELATIVE")[1]
    position, scale = add("GeometryNodeInputPosition")[0], graph.attribute("scale")
    rotation, ray = graph.attribute("rotation", "QUATERNION"), graph.vector("SUBTRACT", position, eye)
    points = graph.store(points, COLOUR, "FLOAT_COLOR", _colour(graph, graph.vector("NORMALIZE", ray)))
    points = add("GeometryNodeRemoveAttribute", points, Pattern_Mode="Wildcard", Name="radiance:*")[0]

    # In the splat's own axes and units it is a ball, whose picture is a disc square to the ray.
    own_ray = add("FunctionNodeRotateVector", ray, add("FunctionNodeInvertRotation", rotation)[0])[0]
    facing = add("FunctionNodeAlignRotationToVector", Vector=graph.vector("DIVIDE", own_ray, scale))[0]
    placed = add("FunctionNodeCombineTransform", position, rotation, scale)[0]
    matrix = add("FunctionNodeMatrixMultiply", placed, add("FunctionNodeCombineTransform", None, facing)[0])[0]
    quad = graph.store(add("GeometryNodeMeshGrid", 2 * REACH, 2 * REACH, 2, 2)[0], CORNER, "FLOAT_VECTOR", position)
    quad = add("GeometryNodeSetMaterial", quad, Material=_material())[0]
    quads = add("GeometryNodeInstanceOnPoints", points, Instance=quad)[0]
    quads = add("GeometryNodeSetInstanceTransform", quads, Transform=matrix)[0]
    add("NodeGroupOutput", add("GeometryNodeRealizeInstances", quads)[0])
    return graph.tree


def _colour(graph: nodes.Graph, direction: NodeSocket) -> NodeSocket:
    """In linear light, with the opacity as alpha."""
    products = dict(zip("xyz", graph.add("ShaderNodeSeparateXYZ", direction)))

    def product(letters: str) -> NodeSocket:
        if letters not in products:
            products[letters] = graph.math("MULTIPLY", product(letters[:-1]), products[letters[-1]])
        return products[letters]

    base = graph.attribute(clouds.BASE, "FLOAT_COLOR")
    colour = graph.vector("MULTIPLY_ADD", base, [splats.SH_DC] * 3, [0.5] * 3)
    for name, terms in zip(clouds.BANDS, HARMONICS):  # a band that the cloud lacks reads as zero
        weight: NodeSocket | float = 0.0
        for letters, factor in terms.items():
            weight = graph.math("MULTIPLY_ADD", product(letters), factor, weight)
        colour = graph.vector("MULTIPLY_ADD", graph.attribute(name), weight, colour)
    colour = graph.vector("MAXIMUM", colour, [0] * 3)
    curved = graph.vector(
        "POWER", graph.vector("MULTIPLY_ADD", colour, [1 / 1.055] * 3, [0.055 / 1.055] * 3), [2.4] * 3
    )
    channels = graph.add("ShaderNodeSeparateXYZ", curved)
    return graph.add("FunctionNodeCombineColor", *channels, graph.add("FunctionNodeSeparateColor", base)[3])[0]


def _material() -> Material:
    material = bpy.data.materials.new(NAME)
    material.node_tree.nodes.clear()
    if cycles := getattr(material, "cycles", None):
        cycles.emission_sampling = "NONE"  # or every quad would be a lamp
    graph = nodes.Graph(material.node_tree)
    colour, _, _, opacity = graph.add("ShaderNodeAttribute", attribute_name=COLOUR)
    corner = graph.add("ShaderNodeAttribute", attribute_name=CORNER)[1]
    falloff = graph.math("EXPONENT", graph.math("MULTIPLY", graph.vector("DOT_PRODUCT", corner, corner), -0.5))
    clear, glow = graph.add("ShaderNodeBsdfTransparent")[0], graph.add("ShaderNodeEmission", colour)[0]
    mix = graph.add("ShaderNodeMixShader", graph.math("MULTIPLY", falloff, opacity), clear, glow)[0]
    graph.add("ShaderNodeOutputMaterial", mix)
    return material
