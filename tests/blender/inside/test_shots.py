"""The edits that need the engine, on the sample."""

import os
import runpy
from pathlib import Path

import bpy
import numpy as np
import pytest
from clicks import tick
from editing_tools import iou, read_grey, select
from mathutils import Vector

ops = bpy.ops.splatpick
SHOT = Path(__file__).parents[3] / "samples" / "edit_shot.py"


@pytest.fixture
def api(addon):
    return addon.editing.api


@pytest.fixture
def table(built):
    return opened(built)


@pytest.fixture
def apple(table):
    return extracted("green apple")


@pytest.fixture
def small(render):
    return lambda name, only=None, samples=12: render(name, only, samples, width=120)


def opened(directory):
    ops.open(directory=str(directory), fit_look=False)
    return bpy.context.active_object


def extracted(text):
    assert ops.extract(text=text) == {"FINISHED"}
    return bpy.context.active_object


def blurred(picture):
    return np.lib.stride_tricks.sliding_window_view(np.pad(picture, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1)).mean(
        (3, 4)
    )


def counts(addon):
    return sum(len(each.data.points) for each in addon.editing.baking.rendered(bpy.context))


def test_the_documented_shot(addon, table, render):
    pictures = {}
    for name in runpy.run_path(str(SHOT))["steps"](addon):
        pictures[name] = blurred(render(name, samples=12, width=120))[..., :3]
    red, green, blue = np.moveaxis(pictures["captured"], 2, 0)
    masks = {"apple": green > 1.1 * red + 0.03, "mug": blue > 2 * red + 0.05, "teapot": red > 3 * green + 0.1}
    masks["apple"] &= green > blue
    assert all(mask.sum() > 60 for mask in masks.values())

    def wooden(pixels):
        return ((pixels[:, 0] > pixels[:, 1]) & (pixels[:, 1] > pixels[:, 2]) & (pixels[:, 2] > 0.15)).mean()

    assert wooden(pictures["captured"][masks["apple"]]) == 0 and wooden(pictures["removed"][masks["apple"]]) > 0.6
    assert wooden(pictures["moved"][masks["mug"]]) > 0.7
    red, green, blue = np.moveaxis(pictures["moved"], 2, 0)
    assert (np.minimum(red, blue) > green + 0.2).sum() > 0.5 * masks["mug"].sum()
    change = (pictures["shadow"] - pictures["moved"]).mean(2)
    assert (change > 0.15).sum() > 20 and (change < -0.08).sum() > 40 and np.median(np.abs(change)) < 0.02
    assert (pictures["graded"][masks["teapot"]].argmax(1) != 0).mean() > 0.9
    assert np.median(np.abs(pictures["graded"] - pictures["shadow"])[~masks["teapot"]]) < 0.01


def test_a_clicked_fill_leaves_wood_and_a_cap_and_can_be_undone(addon, click, sidebar, table, apple, small):
    foot = apple.matrix_world.translation.copy()
    bpy.ops.object.camera_add(location=foot + Vector((0, 0, 1.5)))
    bpy.context.scene.camera, bpy.context.object.data.lens = bpy.context.object, 400
    bpy.context.scene.render.resolution_x = bpy.context.scene.render.resolution_y = 24
    apple.location.x += 9
    select(apple)
    bare, count, own = small("bare"), counts(addon), len(apple.data.points)
    bpy.ops.ed.undo_push()
    fill = click(addon.editing.edit_operators.SPLATPICK_OT_fill)
    assert "Remove" not in sidebar(*addon.editing.panels.CLASSES) and not ops.remove.poll()
    assert tick(fill) == {"FINISHED"}
    bpy.ops.ed.undo_push()
    filled = small("filled")
    wood = np.array([0.6, 0.45, 0.33, 1])
    assert np.abs(filled.mean((0, 1)) - wood).max() < 0.1 < np.abs(bare.mean((0, 1)) - wood).max()
    ids = np.concatenate([addon.clouds.column(each.data, "splat_id") for each in (table, apple)])
    assert len(apple.data.points) > own + 100 and len(np.unique(ids)) == len(ids)
    bpy.ops.ed.undo()
    assert counts(addon) == count


@pytest.mark.slow
def test_what_was_deleted_is_filled_and_a_second_patch_replaces_the_first(addon, api, table, apple):
    bpy.ops.object.delete()
    count = counts(addon)
    assert api.fill(bpy.context, []) == 1
    added = counts(addon) - count
    assert ops.fill() == {"FINISHED"}
    assert added > 500 and abs(counts(addon) - count - added) < 0.1 * added


def test_removing_a_copy_fills_nothing_and_a_cancel_changes_nothing(addon, click, table):
    count = counts(addon)
    ops.extract(text="banana", copy=True)
    assert ops.remove() == {"FINISHED"} and counts(addon) == count
    with pytest.raises(RuntimeError, match="Nothing has left a hole"):
        ops.fill()
    extracted("banana")
    remove = click(addon.editing.edit_operators.SPLATPICK_OT_remove)
    ops.cancel_edit()
    assert tick(remove) == {"CANCELLED"} and counts(addon) == count and "banana" in bpy.data.objects


@pytest.mark.slow
def test_a_proxy_has_the_outline_and_takes_light_and_occludes(table, render, small):
    teapot = extracted("red teapot")
    teapot.scale.x *= -1.2
    ops.bake_transform()
    outline = render("splats", [teapot], 12)[..., 3] > 0.5
    assert ops.proxy(role="VISIBLE") == {"FINISHED"}
    proxy = bpy.context.active_object
    assert teapot.hide_render and proxy.rigid_body.type == "PASSIVE"
    dark = render("dark", [proxy], 4)
    assert iou(dark[..., 3] > 0.5, outline) >= 0.85 and dark[..., :3].max() < 0.05
    bpy.ops.object.light_add(type="SUN", rotation=bpy.context.scene.camera.matrix_world.to_euler())
    bpy.context.object.data.energy = 3
    red, green, _, _ = np.median(render("lit", [proxy, bpy.context.object], 4)[outline], 0)
    assert red > 0.5 > 0.35 > green
    select(proxy)
    ops.set_role(role="OCCLUDER")
    assert not teapot.hide_render and np.median(render("occluder", [proxy, table], 4)[outline, 3]) < 0.05


@pytest.mark.slow
def test_a_rigid_body_lands_on_the_table(table, apple):
    foot, scene = apple.matrix_world.translation.copy(), bpy.context.scene
    apple.users_collection[0].objects.unlink(apple)
    scene.collection.objects.link(apple)  # where an import puts splats
    assert ops.proxy(ground=True) == {"FINISHED"}
    assert apple.name not in scene.view_layers["Splatpick Shadows"].objects and apple.visible_get()
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=foot + Vector((0, 0, 0.5)))
    bpy.ops.rigidbody.object_add()
    for frame in range(1, 40):
        bpy.context.scene.frame_set(frame)
    rest = table.matrix_world.inverted() @ (bpy.context.object.matrix_world.translation - Vector((0, 0, 0.1)))
    assert abs(rest.z) < 0.003  # metres over the sample's table


@pytest.mark.parametrize("kind", ["PERSP", pytest.param("ORTHO", marks=pytest.mark.slow)])
def test_mattes_line_up_with_renders_from_an_animated_camera(table, apple, render, tmp_path, kind):
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y, scene.render.pixel_aspect_x = 110, 120, 1.3
    scene.frame_start, scene.frame_end = 4, 5
    camera = scene.camera.data
    camera.type, camera.ortho_scale, camera.shift_x, camera.shift_y, camera.lens = kind, 1.5, 0.1, -0.05, 50
    for frame in 4, 5:
        for target, axis in (apple, 2), (scene.camera, 0):
            target.location[axis] += 0.1
            target.keyframe_insert("location", frame=frame)
    assert ops.mattes(text="green apple", directory=str(tmp_path), source="CAMERA") == {"FINISHED"}
    table.is_holdout = True
    for frame in 4, 5:
        scene.frame_set(frame)
        matte = read_grey(tmp_path / "green apple" / f"{frame:05}.png")
        assert iou(matte > 0.5, render("shot", samples=16)[..., 3] > 0.5) > 0.9 and ((matte > 0) & (matte < 1)).any()


@pytest.mark.slow
def test_mattes_of_the_photos_respect_a_merge_that_is_not_saved(table, apple, truth, tmp_path):
    select(apple, extracted("blue mug"))
    ops.merge()
    assert ops.mattes(text="green apple", directory=str(tmp_path)) == {"FINISHED"}
    wanted = np.isin(np.rint(255 * read_grey(truth / "masks" / "photo_07.png")), [1, 4])
    assert iou(read_grey(tmp_path / "green apple" / "photo_07.png") > 0.5, wanted) > 0.85
    with pytest.raises(RuntimeError, match="No match"):
        ops.mattes(text="piano", directory=str(tmp_path))


@pytest.mark.slow
def test_the_videos_camera_and_mattes_match_each_other(render, tmp_path):
    footage = Path(os.environ["TEST_FOOTAGE"])
    table, scene = opened(footage / "scene"), bpy.context.scene
    extracted("red teapot")
    assert ops.video_camera(video=str(footage / "video.mp4")) == {"FINISHED"}
    assert (scene.frame_end, scene.render.fps, scene.render.resolution_x) == (19, 24, 320)
    assert scene.camera.data.background_images[0].clip.frame_duration == 19
    ops.mattes(text="red teapot", directory=str(tmp_path), source="VIDEO", video=str(footage / "video.mp4"))
    table.is_holdout = True
    for frame in 6, 19:
        scene.frame_set(frame)
        matte = read_grey(tmp_path / "red teapot" / f"{frame:05}.png")
        assert iou(matte > 0.5, render("shot", samples=4, width=320)[..., 3] > 0.5) > 0.93


@pytest.mark.slow
def test_eevee_does_not_draw_a_shadow_catcher(addon, api, render):
    bpy.ops.object.camera_add(location=(0, 0, 3))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.mesh.primitive_plane_add(size=9)
    bpy.context.object.data.materials.append(bpy.data.materials.new(f"{addon.editing.proxies.MATERIAL}.001"))
    for role, opacity in ("VISIBLE", 1), ("CATCHER", 0):
        api.set_role(bpy.context, bpy.context.object, role)
        assert render(role, samples=1, engine="BLENDER_EEVEE", width=40)[..., 3].mean() == opacity
