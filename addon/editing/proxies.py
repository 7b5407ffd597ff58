"""Meshes that stand in for splats, which neither catch light nor collide."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Context, LayerCollection, Material, Mesh, Object

from .. import api, clouds, nodes, placing
from ..core import arrays, edits, errors, messages, splats, stacking
from ..flows import Steps
from . import baking, colouring, compositing
from .holdings import Holdings, link_of
from .steps import again, ask, leave_edit_mode

ROLE = "splatpick_role"  # on a proxy
ROLES = {
    "CATCHER": ("Shadow Catcher", "Other objects cast shadows on the splats there. Needs Cycles"),
    "CASTER": ("Shadow Caster", "Casts a shadow on the shadow catchers, as a moved object should. Needs Cycles"),
    "OCCLUDER": ("Occluder", "A holdout, which hides what is behind it when you render over footage"),
    "VISIBLE": ("Relit", "Rendered with its baked colours under the scene's lights, in place of the object's splats"),
    "HIDDEN": ("Not Rendered", "Only for collisions and snapping"),
}
SHADOWS = "Splatpick Shadows"  # a collection for the catchers and casters, and a view layer that renders them
SPLATS = "Splatpick Splats"  # collections that this layer leaves out
MATERIAL, COLOUR = "Splatpick Proxy", "Color"
# In the upright scene's units, where the cameras stand about 2 from the subject.
NEAR, FAR, THICKNESS = 1.5, 4.0, 0.1


def meshing(
    context: Context, target: Object | None = None, role: str = "CATCHER", collider: bool = True, sheet: bool = False
) -> Steps[Object]:
    """Make a proxy of a splat object, or else of the ground. A `sheet` is open, and made as seen from above."""
    if role not in ROLES:
        raise errors.InputError(f"There is no role called {role!r}: choose one of {', '.join(ROLES)}.")
    link = link_of([target]) if target else api.current_link(context)
    leave_edit_mode()
    held, ground = Holdings.of(context, link), target is None
    target = target or held.rest
    # In the capture's coordinates, where up is known and a stretch has not yet changed what a ball is.
    placement, up = placing.placement(target, held.built), held.built.upright[2, :3]
    model = _ground(held) if ground else baking.baked(target, np.linalg.inv(placement), most=1)
    uid, given = target.session_uid, edits.Model(model, up / np.linalg.norm(up))
    [made] = yield from ask(messages.Proxy, link, given, edits.Mesh, ground=ground or sheet)
    leave_edit_mode()
    context, target = bpy.context, again(uid)
    mesh = _mesh(f"{'ground' if ground else target.name} proxy", made, placing.placement(target, held.built))
    proxy = bpy.data.objects.new(mesh.name, mesh)
    proxy.parent = target
    context.scene.collection.objects.link(proxy)
    set_role(context, proxy, role)
    if collider:
        with context.temp_override(object=proxy, active_object=proxy):
            bpy.ops.rigidbody.object_add(type="PASSIVE")
        body = proxy.rigid_body
        body.collision_shape, body.kinematic = "MESH", True  # so that it follows its object
        body.use_margin, body.collision_margin = True, 0.001
    api.select(context, [proxy])
    return proxy


def set_role(context: Context, proxy: Object, role: str) -> None:
    if compositing.is_piece(proxy.parent or proxy) and "VISIBLE" in (role, proxy.get(ROLE)):
        proxy.parent.hide_render = role == "VISIBLE"
        proxy.parent.hide_set(role == "VISIBLE")
    proxy[ROLE] = role
    proxy.is_shadow_catcher, proxy.hide_render = role == "CATCHER", role == "HIDDEN"
    proxy.display_type = "TEXTURED" if role in ("VISIBLE", "OCCLUDER") else "BOUNDS"
    compositing.set_holdout(context, [proxy], role == "OCCLUDER")
    shading = role in ("CATCHER", "CASTER")
    if proxy.active_material and proxy.active_material.name.startswith(MATERIAL):
        proxy.active_material = _material(shading)
    home = _shadows(context) if shading else context.scene.collection
    for collection in proxy.users_collection:
        if collection != home and (collection == context.scene.collection or collection.name.startswith(SHADOWS)):
            collection.objects.unlink(proxy)
    if proxy.name not in home.objects:
        home.objects.link(proxy)


def _shadows(context: Context) -> Collection:
    """A shadow catcher hides the splats behind it, so it is rendered in a layer without them, and multiplied in."""
    scene = context.scene
    collection = _child(scene.collection, SHADOWS)
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    layer: Any = scene.view_layers.get(SHADOWS) or scene.view_layers.new(SHADOWS)
    layer.cycles.use_pass_shadow_catcher = True
    _leave_out_splats(layer.layer_collection)
    for other in scene.view_layers:
        other.layer_collection.children[collection.name].indirect_only = other != layer
    compositing.multiply_shadows(context, layer.name)
    return collection


def _leave_out_splats(layer: LayerCollection) -> None:
    """A view layer can only leave out collections, so the splats get their own, away from any lights and meshes."""
    collection = layer.collection
    if collection.name.startswith(SPLATS):
        layer.exclude = True
        return
    if collection.is_editable and (found := [each for each in collection.objects if colouring.holds_gaussians(each)]):
        own = _child(collection, SPLATS)
        for target in found:
            own.objects.link(target)
            collection.objects.unlink(target)
        bpy.context.view_layer.update()
    for child in layer.children:
        _leave_out_splats(child)


def _child(parent: Collection, name: str) -> Collection:
    if not (child := next((each for each in parent.children if each.name.startswith(name)), None)):
        parent.children.link(child := bpy.data.collections.new(name))
    return child


def _ground(held: Holdings) -> splats.Splats:
    """The backgrounds at the level where most of them lie beneath the subject, in the capture's coordinates."""
    built, parts = held.built, []
    things = built.tree.members(np.flatnonzero(built.bags.traits.things))
    for member in held.members:
        ids = clouds.column(clouds.of(member), clouds.OBJECT_ID).clip(-1, len(built.tree))
        if not things[ids].all():
            parts.append(baking.baked(member, np.linalg.inv(placing.placement(member, built)), most=1)[~things[ids]])
    every = stacking.joined(parts) if parts else built.splats[:0]
    x, y, z = built.upright[:3, :3].astype(np.float32) @ every.means.T + built.upright[:3, 3:]
    if not (near := np.hypot(x, y) < NEAR).any():
        raise errors.InputError("The scene has no ground: extract what things stand on, and make a sheet of that.")
    weights, edges = np.histogram(z[near], np.arange(-NEAR, NEAR, THICKNESS / 2), weights=every.opacities[near])
    return every[(np.abs(z - edges[weights.argmax()] - THICKNESS / 4) < THICKNESS) & (np.hypot(x, y) < FAR)]


def _mesh(name: str, made: edits.Mesh, matrix: arrays.Floats) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    triangles = made.triangles if np.linalg.det(matrix) > 0 else made.triangles[:, ::-1]
    mesh.from_pydata((made.vertices @ matrix[:3, :3].T + matrix[:3, 3]).tolist(), [], triangles.tolist(), False)
    colours = np.column_stack([made.colours.clip(0, 1), np.ones(len(made.colours))])
    clouds.write(mesh.color_attributes.new(COLOUR, "BYTE_COLOR", "POINT"), colours)
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = COLOUR
    mesh.materials.append(_material(False))
    return mesh


def _material(shading: bool) -> Material:
    name = f"{MATERIAL} for Shadows" if shading else MATERIAL
    known: Material | None = bpy.data.materials.get((name, None))
    if known:
        return known
    material = bpy.data.materials.new(name)
    material.node_tree.nodes.clear()
    graph = nodes.Graph(material.node_tree)
    colour = graph.add("ShaderNodeVertexColor", layer_name=COLOUR)[0]
    graph.add("ShaderNodeOutputMaterial", graph.add("ShaderNodeBsdfPrincipled", colour, Roughness=0.8)[0])
    if shading:  # EEVEE would draw it over the splats
        graph.add("ShaderNodeOutputMaterial", graph.add("ShaderNodeBsdfTransparent")[0], target="EEVEE")
    return material
