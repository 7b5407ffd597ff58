"""Writes node trees as expressions."""

from typing import Any

import bpy
from bpy.types import NodeSocket, NodeTree, Object

SPACING = 220, 260


class Graph:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree

    def add(self, kind: str, *inputs: Any, **options: Any) -> Any:
        """A new node's outputs. Inputs are sockets, values or None, in order; a capitalised option names an input."""
        node = self.tree.nodes.new(kind)
        named = {name.replace("_", " "): options.pop(name) for name in list(options) if name[0].isupper()}
        for name, value in options.items():
            setattr(node, name, value)
        column, row = divmod(len(self.tree.nodes), 5)
        node.location = column * SPACING[0], -row * SPACING[1]
        sockets = [socket for socket in node.inputs if socket.enabled]
        for socket, value in [*zip(sockets, inputs), *((node.inputs[name], value) for name, value in named.items())]:
            if isinstance(value, NodeSocket):
                self.tree.links.new(value, socket)
            elif value is not None:
                socket.default_value = value  # type: ignore[attr-defined]
        return [socket for socket in node.outputs if socket.enabled]

    def math(self, operation: str, *inputs: Any) -> NodeSocket:
        return self.add("ShaderNodeMath", *inputs, operation=operation)[0]

    def vector(self, operation: str, *inputs: Any) -> NodeSocket:
        return self.add("ShaderNodeVectorMath", *inputs, operation=operation)[0]

    def attribute(self, name: str, kind: str = "FLOAT_VECTOR") -> NodeSocket:
        return self.add("GeometryNodeInputNamedAttribute", name, data_type=kind)[0]

    def store(self, geometry: NodeSocket, name: str, kind: str, value: NodeSocket) -> NodeSocket:
        return self.add("GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=value, data_type=kind)[0]


def new_modifier_group(name: str) -> tuple[Graph, NodeSocket]:
    """An empty group, and the geometry that comes into it."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")  # type: ignore[arg-type]
    graph = Graph(tree)
    return graph, graph.add("NodeGroupInput")[0]


def add_modifier(target: Object, group: NodeTree) -> Any:
    modifier: Any = target.modifiers.new(group.name, "NODES")
    modifier.node_group, modifier.show_group_selector, modifier.show_expanded = group, False, False
    return modifier
