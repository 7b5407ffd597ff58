"""Mattes and shadows in the compositor. Our nodes form one chain, which ends in a reroute of its own."""

from typing import Any, cast

import bpy
from bpy.types import Context, Node, NodeSocket, NodeTree, Object, Scene

from .. import links
from ..core import errors

RESULT, FRAME, SHADOWS = "Splatpick Result", "Splatpick", "Splatpick Shadows"  # names of nodes
MATTE = "splatpick_matte"  # on an object: the name that its Cryptomatte knows it by
PLAIN = {"R_LAYERS", "REROUTE", "GROUP_OUTPUT", "VIEWER", "FRAME"}  # nodes that leave a render as it is
WIDTH, HEIGHT = 330, 420  # of a place for one object's nodes


def set_up_compositing(context: Context) -> dict[Object, Node]:
    """Give each extracted object a Cryptomatte and a grade that it masks. Returns each one's grading node."""
    scene = context.scene
    pieces = sorted((each for each in scene.objects if is_piece(each)), key=lambda piece: piece.name)
    if not pieces:
        raise errors.InputError("Extract an object first.")
    if odd := next((piece for piece in pieces if "," in piece.name or piece.name != piece.name.strip()), None):
        raise errors.InputError(f"Cryptomatte splits names at commas and trims them: rename “{odd.name}”.")
    context.view_layer.use_pass_cryptomatte_object = True
    tree = _tree(context)
    mattes: dict[str, Any] = {node.label: node for node in tree.nodes if node.name.startswith(MATTE)}
    found = {}
    for piece in pieces:
        renamed = piece.get(MATTE, piece.name) not in scene.objects and mattes.pop(piece[MATTE], None)
        matte = mattes.get(piece.name) or renamed or _add_grade(context, tree)
        matte.label = matte.matte_id = piece[MATTE] = piece.name
        for link in matte.outputs["Matte"].links:
            if link.to_node.type == "HUE_SAT":
                found[piece], link.to_node.label = link.to_node, piece.name
    return found


def set_holdout(context: Context, targets: list[Object], holdout: bool = True) -> None:
    """Make objects cut a hole in the render, through which a background shows."""
    for target in targets:
        target.is_holdout = holdout
    if holdout:
        context.scene.render.film_transparent = True  # or the hole is black


def multiply_shadows(context: Context, layer: str) -> None:
    """Darken the picture by the Shadow Catcher pass of another view layer."""
    tree = _tree(context)
    if SHADOWS not in tree.nodes:
        mix = _append(tree, "ShaderNodeMix", "A", "Result", data_type="RGBA", blend_type="MULTIPLY", name=SHADOWS)
        source = _add(tree, "CompositorNodeRLayers", mix.location.x, HEIGHT / 2, scene=context.scene, layer=layer)
        mix.label, _socket(mix.inputs, "Factor").default_value = "Shadows", 1
        _socket(mix.inputs, "B").default_value = 1, 1, 1, 1  # for EEVEE, which lacks the pass
        tree.links.new(source.outputs["Shadow Catcher"], _socket(mix.inputs, "B"))


def connected(scene: Scene) -> bool:
    """Whether our chain leads anywhere. Among a user's own nodes, that is left to them."""
    tree = scene.compositing_node_group
    return not (tree and RESULT in tree.nodes) or tree.nodes[RESULT].outputs[0].is_linked


def is_piece(target: Object) -> bool:
    return target.get(links.EXTRACTED) is not None and links.holds_splats(target)


def _tree(context: Context) -> NodeTree:
    scene, layer = context.scene, context.view_layer.name
    scene.render.use_compositing = True
    if not (tree := scene.compositing_node_group):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")  # type: ignore[arg-type]
        tree.nodes.new("NodeGroupOutput").location = 2 * WIDTH, 0
    if RESULT in tree.nodes and tree.nodes[RESULT].inputs[0].is_linked:
        return tree
    plain = all(node.type in PLAIN for node in tree.nodes)
    left, bottom = (min((node.location_absolute[axis] for node in tree.nodes), default=0) for axis in (0, 1))
    sources: list[Any] = [node for node in tree.nodes if node.type == "R_LAYERS"]
    if not (source := next((node for node in sources if (node.scene, node.layer) == (scene, layer)), None)):
        source = cast(Any, tree.nodes.new("CompositorNodeRLayers"))
        source.scene, source.layer, source.location = scene, layer, (left - 2 * WIDTH, bottom)
    image = source.outputs["Image"]
    outputs = [node.inputs[0] for node in tree.nodes if node.type == "GROUP_OUTPUT" and not node.inputs[0].is_linked]
    outputs += [link.to_socket for link in image.links if plain]
    result: Any = tree.nodes.get(RESULT)
    if not result:
        result = _add(tree, "NodeReroute", 0, 0, name=RESULT, label=RESULT)
        result.location_absolute = source.location_absolute.x + WIDTH, bottom - 2 * HEIGHT
    tree.links.new(image, result.inputs[0])
    for socket in outputs:
        tree.links.new(result.outputs[0], socket)
    return tree


def _add_grade(context: Context, tree: NodeTree) -> Node:
    """Returns its Cryptomatte node."""
    grade = _append(tree, "CompositorNodeHueSat", "Image", "Image")
    matte = _add(tree, "CompositorNodeCryptomatteV2", grade.location.x, HEIGHT / 2, name=MATTE, scene=context.scene)
    matte.layer_name = f"{context.view_layer.name}.CryptoObject"
    tree.links.new(grade.inputs["Image"].links[0].from_socket, matte.inputs["Image"])
    tree.links.new(matte.outputs["Matte"], grade.inputs["Factor"])
    return matte


def _append(tree: NodeTree, kind: str, into: str, out: str, **options: Any) -> Any:
    """Add a node at the end of the chain."""
    result = tree.nodes[RESULT]
    node = _add(tree, kind, result.location.x, 0, **options)
    tree.links.new(result.inputs[0].links[0].from_socket, _socket(node.inputs, into))
    tree.links.new(_socket(node.outputs, out), result.inputs[0])
    result.location.x += WIDTH
    return node


def _add(tree: NodeTree, kind: str, x: float, below: float, **options: Any) -> Any:
    if FRAME not in tree.nodes:
        frame = tree.nodes.new("NodeFrame")
        frame.name = frame.label = FRAME
    node = tree.nodes.new(kind)
    for name, value in options.items():
        setattr(node, name, value)
    node.parent = tree.nodes[FRAME]
    node.location = x, tree.nodes[RESULT].location.y - below
    return node


def _socket(sockets: Any, name: str) -> NodeSocket | Any:
    """A Mix node has a socket of each name for each type of data."""
    return next(socket for socket in sockets if socket.name == name and socket.enabled)
