# /// script
# requires-python = "==3.13.*"
# dependencies = ["bpy==5.3.1"]
# ///
"""The shot that docs/editing.md walks through, with a picture of each step. Set SPLATPICK_ENGINE first.

uv run samples/edit_shot.py dist/splatpick-0.1.0.zip splatpick-demo/scene docs/images
"""

import argparse
import importlib
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

VIEW = 6  # photos on from the first


def steps(addon: ModuleType) -> Iterator[str]:
    """Edit the sample, which has just been opened, and yield a name after each step."""
    import bpy
    from mathutils import Vector

    context, api, edit = bpy.context, addon.api, addon.editing.api
    splats = context.active_object
    bpy.ops.splatpick.match_photos()
    bpy.ops.splatpick.view_photo(step=VIEW)
    yield "captured"

    [apple] = api.extract(context, "green apple")
    spot, size = apple.matrix_world.translation.copy(), 0.07 * splats.matrix_world.median_scale
    edit.remove(context, [apple])
    yield "removed"

    [mug] = api.extract(context, "blue mug")
    edit.fill(context, [mug])
    right = context.scene.camera.matrix_world.col[0].xyz
    mug.location += size * (0.9 * Vector((0, 0, 1)).cross(right) - 1.3 * right)  # back, and to the camera's left
    edit.recolour(mug, hue=math.radians(70), exposure=0.3)
    yield "moved"

    ground = edit.make_proxy(context, role="CATCHER")
    edit.make_proxy(context, mug, role="CASTER")
    bpy.ops.object.light_add(type="SUN", rotation=(0.75, 0, -1.0))
    context.object.data.energy, context.object.data.angle = 3, 0.15
    context.scene.world = bpy.data.worlds.new("World")
    context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = 0.4, 0.4, 0.4, 1
    inverse = ground.matrix_world.inverted()
    foot = ground.matrix_world @ ground.closest_point_on_mesh(inverse @ spot)[1]
    bpy.ops.mesh.primitive_cone_add(radius1=0.45 * size, depth=1.3 * size, location=foot + Vector((0, 0, 0.65 * size)))
    yield "shadow"

    [teapot] = api.extract(context, "red teapot")
    edit.set_up_compositing(context)[teapot].inputs["Hue"].default_value = 0.95
    yield "graded"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, text in ("extension", "the zip"), ("scene", "the sample's scene folder"), ("output", "a folder"):
        parser.add_argument(name, type=Path, help=text)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as resources:
        os.environ["BLENDER_USER_RESOURCES"] = resources  # read when bpy is imported
        import bpy

        zipped = str(arguments.extension.resolve())
        bpy.ops.extensions.package_install_files(filepath=zipped, repo="user_default", enable_on_install=True)
        bpy.ops.wm.read_homefile(use_empty=True)
        scene = bpy.context.scene
        scene.render.engine, scene.cycles.samples, scene.render.resolution_percentage = "CYCLES", 16, 100
        scene.render.image_settings.file_format = "JPEG"
        addon = importlib.import_module("bl_ext.user_default.splatpick")
        addon.api.load(bpy.context, arguments.scene)
        for name in steps(addon):
            scene.render.filepath = str(arguments.output.resolve() / f"editing-{name}.jpg")
            bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
