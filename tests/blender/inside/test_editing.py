"""The edits that need no engine, on the scene of balls."""

import math
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from ball_scene import APPLE, BALLS, HEAD, SIZE, SNOWMAN, STRAY, TABLE, cut, holds, places, values
from editing_tools import iou, select
from mathutils import Matrix
from pictures import psnr

ops = bpy.ops.splatpick
native = pytest.mark.skipif(bpy.app.version < (5, 3), reason="Blender 5.2 imports no splats")
GRADE = {"hue": 2.0, "saturation": 0.7, "exposure": -0.5, "tint": (1, 0.8, 0.9)}


@pytest.fixture
def api(addon):
    return addon.editing.api


@pytest.fixture
def apple(rest):
    return cut(APPLE, "apple")[0]


@pytest.fixture
def glossy(addon, apple):
    """The apple, near the camera, with long splats whose colours depend on the side."""
    splats, random = addon.clouds.to_splats(apple.data), np.random.default_rng(0)
    splats.sh[:, 1:4] = random.normal(0, 0.25, (3, 3))
    splats.sh[:, 4:] = random.normal(0, 0.04, (12, 3))
    splats.scales[:] *= (1.6, 0.7, 0.3)
    addon.clouds.store(apple.data, splats)
    apple.location = 0, -1.3, 0.6
    bpy.context.scene.render.resolution_x, bpy.context.scene.render.resolution_y = 48, 36
    return apple


@pytest.fixture
def flawed(addon, balls, tmp_path):
    """The apple of a build that gave its cheek to the table, and gave it a few of the far strays."""
    heights = (balls.splats.means @ balls.upright[:3, :3].T + balls.upright[:3, 3])[:, 2]
    balls.object_ids[(balls.object_ids == APPLE) & (heights > 0.36)] = TABLE
    balls.object_ids[np.flatnonzero(balls.object_ids == STRAY)[:6]] = APPLE
    addon.core.scene.save_scene(tmp_path / "balls", balls)
    ops.open(directory=str(tmp_path / "balls"))
    return bpy.context.active_object, cut(APPLE, "apple")[0]


def smooth(samples):
    """Cycles draws its own splats by chance, and 5.2's quads without noise."""
    return samples if bpy.app.version >= (5, 3) else 16


def ply_rows(path, count):
    return np.frombuffer(path.read_bytes().split(b"end_header\n")[1], "<f4").reshape(count, -1)


def near(target, ball):
    return np.linalg.norm(places(target) - BALLS[ball][0], axis=1) < 1.05 * BALLS[ball][1][0]


def test_growing_takes_in_what_touches_and_shrinking_gives_it_back(flawed, render):
    rest, apple = flawed
    before, alone, count = render("before", samples=smooth(128)), render("alone", [apple]), len(apple.data.points)
    assert ops.grow(reach=0.3) == {"FINISHED"}
    assert near(apple, APPLE).sum() == SIZE and holds(apple) == {APPLE} and not near(rest, APPLE).any()
    assert render("grown", [apple])[..., 3].sum() > alone[..., 3].sum() + 2
    assert psnr(render("after", samples=smooth(128)), before) > 38
    bpy.ops.ed.undo_push()
    grown = len(apple.data.points)
    assert ops.shrink("EXEC_DEFAULT", True, reach=0.2) == {"FINISHED"}
    assert count / 2 < len(apple.data.points) < grown and len(apple.data.points) + len(rest.data.points) == 5 * SIZE
    assert set(values(rest, "object_id")[near(rest, APPLE)]) == {TABLE}
    bpy.ops.ed.undo()
    assert len(bpy.data.objects["apple"].data.points) == grown


def test_floaters_go_back_to_their_places_though_the_object_was_moved(flawed, render):
    rest, apple = flawed
    apple.location.x -= 0.2
    apple.rotation_euler.z += 0.2
    ops.bake_transform()
    count, before = len(apple.data.points), render("before", [apple])[..., 3] > 0.2
    assert ops.drop_floaters() == {"FINISHED"}
    assert len(apple.data.points) == count - 6 and near(rest, STRAY).sum() == SIZE and APPLE not in holds(rest)
    after = render("after", [apple])[..., 3] > 0.2
    assert 5 < (before & ~after).sum() < 0.3 * after.sum()


def test_a_thin_thing_is_no_floater(addon):
    random, along = np.random.default_rng(0), np.linspace(0, 1, 40)[:, None]
    points = np.concatenate([random.normal(0, 0.03, (999, 3)), along * (1, 1, 0), along * 0.01 + (0, 1, 0)])
    islands = addon.editing.grids.islands(points, 0.04)
    assert (islands[999:1039] == islands[999]).all() and (islands == islands[999]).sum() > 1030
    assert (islands == islands[-1]).sum() == 40


@pytest.mark.parametrize("seed", range(4))
def test_neighbours_on_the_grid_agree_with_distances(addon, seed):
    points, among = np.random.default_rng(seed).normal(50, 1, (2, 600, 3)).astype(np.float32)
    found, distances = (
        addon.editing.grids.neighbours(points, among, 0.3),
        np.linalg.norm(points[:, None] - among, axis=2),
    )
    assert (found[distances.min(1) < 0.2] >= 0).all() and (found < 0).any()
    assert distances[found >= 0, found[found >= 0]].max() < 0.7


def test_a_merge_and_a_name_are_saved_for_the_next_file(addon, api, rest, apple, render, tmp_path):
    [head] = cut(HEAD, "head")
    both = render("both", [apple, head])
    head.location.x += 3
    select(apple, head)
    assert ops.merge() == {"FINISHED"}
    assert "head" not in bpy.data.objects and holds(apple) == {APPLE}
    assert iou(render("merged", [apple])[..., 3] > 0.5, both[..., 3] > 0.5) > 0.9
    apple.name = "lunch"
    assert ops.save_corrections() == {"FINISHED"}
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.open(directory=str(tmp_path / "balls"))
    ops.browse()
    assert "lunch" in [row.name for row in addon.results.shown().rows]
    assert len(cut(APPLE)[0].data.points) == 2 * SIZE and len(cut(SNOWMAN)[0].data.points) == SIZE


def test_points_selected_in_edit_mode_move_in_and_out(addon, flawed, render):
    rest, apple = flawed

    def edit(target, chosen):
        addon.clouds.put(target.data, ".selection", "BOOLEAN", chosen)
        select(target)
        bpy.ops.object.mode_set(mode="EDIT")

    before = render("before", [apple])[..., 3]
    edit(rest, near(rest, APPLE))
    assert ops.add_points(target="apple") == {"FINISHED"}
    edit(apple, near(apple, STRAY))
    assert ops.remove_points() == {"FINISHED"}
    assert near(apple, APPLE).all() and len(apple.data.points) == SIZE and holds(apple) == {APPLE}
    assert near(rest, STRAY).sum() == SIZE and APPLE not in holds(rest)
    change = render("after", [apple])[..., 3] - before
    assert change.max() > 0.4 and change.min() < -0.4
    edit(apple, np.zeros(SIZE, bool))
    with pytest.raises(RuntimeError, match="Select some"):
        ops.remove_points()


def test_a_copy_or_the_uncut_scene_is_not_corrected(addon, api, rest):
    ops.extract_one(object_id=APPLE, text="apple", copy=True)
    with pytest.raises(RuntimeError, match="is a copy"):
        ops.grow()
    with pytest.raises(addon.core.errors.InputError, match="not an extracted"):
        api.shrink(bpy.context, rest)


def test_recolouring_is_live_and_reversible(addon, api, rest, apple, render):
    before, points = render("before"), values(apple, "radiance:base", "vector")
    mask = render("alone", [apple])[..., 3]
    assert ops.recolour(hue=2 * math.pi / 3) == {"FINISHED"}
    turned = render("turned")
    np.testing.assert_allclose(turned[mask > 0.99].mean(0)[:3], (0.1, 0.1, 0.8), atol=0.05)
    assert psnr(turned[mask == 0], before[mask == 0]) > 40
    ops.recolour(**GRADE)
    wanted = addon.core.grades.Grade(**GRADE).matrix @ BALLS[APPLE][2]
    np.testing.assert_allclose(render("graded")[mask > 0.99].mean(0)[:3], wanted, atol=0.04)
    assert (values(apple, "radiance:base", "vector") == points).all()
    assert ops.reset_colour() == {"FINISHED"}
    assert psnr(render("reset"), before) > 60


@pytest.mark.parametrize("scale", [(1.3, 1.3, 1.3), (-1.2, 1.2, 1.2), (1.6, 0.9, -1.2)])
def test_baking_a_transform_changes_no_pixel(glossy, render, scale):
    glossy.rotation_euler.rotate(Matrix.Rotation(1.9, 3, (1, 2, 3)))
    glossy.scale = np.multiply(glossy.scale, scale)
    glossy.delta_location.z = 0.1
    bpy.context.scene.collection.objects.link(child := bpy.data.objects.new("child", None))
    child.parent, child.location = glossy, (1, 2, 3)
    before, place = render("before", [glossy], smooth(1024)), child.matrix_world.copy()
    assert ops.bake_transform() == {"FINISHED"}
    assert glossy.matrix_basis == Matrix.Identity(4) and before[..., 3].mean() > 0.05
    np.testing.assert_allclose(child.matrix_world, place, atol=1e-5)
    assert psnr(render("after", [glossy], smooth(1024)), before) >= 40


def test_a_baked_object_can_be_put_back_and_an_animated_one_is_not_baked(rest, apple):
    apple.scale, apple.location = (2, -1, 0.5), (1, 2, 3)
    ops.bake_transform(location=False)
    assert apple.location[:] == (1, 2, 3)
    apple.keyframe_insert("scale")
    with pytest.raises(RuntimeError, match="animated"):
        ops.bake_transform()
    assert ops.put_back() == {"FINISHED"} and near(rest, APPLE).sum() == SIZE


@native
@pytest.mark.parametrize(("suffix", "least"), [("ply", 40), ("spz", 36)])
def test_blenders_importers_read_an_export_back(glossy, rest, render, tmp_path, suffix, least):
    glossy.scale = np.multiply(glossy.scale, (1.5, -1, 1.2))
    ops.recolour(**GRADE)
    before = render("before", samples=512)
    assert ops.export(filepath=str(tmp_path / f"all.{suffix}")) == {"FINISHED"}
    assert ops.export(filepath=str(tmp_path / f"one.{suffix}"), selected=True) == {"FINISHED"}
    getattr(bpy.ops.wm, f"{suffix}_import")(filepath=str(tmp_path / f"all.{suffix}"))
    assert psnr(render("after", [bpy.context.active_object], 512), before) >= least
    getattr(bpy.ops.wm, f"{suffix}_import")(filepath=str(tmp_path / f"one.{suffix}"))
    assert len(bpy.context.active_object.data.points) == SIZE


def test_an_export_can_be_in_the_captures_axes_and_leaves_out_what_is_hidden(api, balls, rest, apple, tmp_path):
    rest.hide_render = True
    rest.parent.scale *= 3
    assert api.export(bpy.context, tmp_path / "apple.ply", axes="CAPTURE") == SIZE
    rows = ply_rows(tmp_path / "apple.ply", SIZE)
    np.testing.assert_allclose(rows[:, :3], balls.splats.means[balls.object_ids == APPLE], atol=1e-4)
    with pytest.raises(RuntimeError, match="PLY or SPZ"):
        ops.export(filepath=str(tmp_path / "apple.obj"))


@pytest.mark.parametrize(
    ("name", "kind", "wanted"), [("a.spz", ".ply", "a.spz"), ("a.ply", ".spz", "a.spz"), ("v1.2", ".ply", "v1.2.ply")]
)
def test_the_file_browser_keeps_the_name_and_the_format_in_step(addon, tmp_path, name, kind, wanted):
    fields = SimpleNamespace(filepath=str(tmp_path / name), format=kind, agreed=".ply")
    check = addon.editing.edit_operators.SPLATPICK_OT_export.check
    assert check(fields, None) and not check(fields, None)
    assert (fields.filepath, fields.format) == (str(tmp_path / wanted), wanted[-4:])


def test_only_an_export_for_blender_has_the_look(addon, api, balls, tmp_path):
    look = addon.core.look.Look(*np.full((2, 5 * SIZE, 3), 0.2, np.float32))
    addon.core.records.save(addon.core.look.look_folder(tmp_path / "balls", balls), look)
    ops.open(directory=str(tmp_path / "balls"))
    ops.bake_transform()
    for fitted, splats in (False, balls.splats), (True, look.applied(balls.splats)):
        api.export(bpy.context, tmp_path / "all.ply", axes="CAPTURE", fitted=fitted)
        addon.core.export.export(splats, tmp_path / "wanted.ply")
        rows, wanted = (ply_rows(tmp_path / name, 5 * SIZE) for name in ("all.ply", "wanted.ply"))
        np.testing.assert_allclose(rows[:, :-4], wanted[:, :-4], atol=1e-3)  # a rotation's sign is free


def test_an_object_is_graded_through_its_cryptomatte(api, rest, apple, render):
    [head] = cut(HEAD, "head")
    before, mask = render("before"), render("alone", [apple])[..., 3]
    assert ops.set_up_compositing() == {"FINISHED"}
    assert psnr(render("neutral"), before) > 50
    count = len(bpy.context.scene.compositing_node_group.nodes)
    api.set_up_compositing(bpy.context)[apple].inputs["Saturation"].default_value = 0
    apple.name = "pear"
    assert set(api.set_up_compositing(bpy.context)) == {apple, head}
    assert len(bpy.context.scene.compositing_node_group.nodes) == count
    graded = render("graded")
    assert np.ptp(graded[mask > 0.99][:, :3], axis=1).mean() < 0.05
    assert psnr(graded[mask == 0], before[mask == 0]) > 45


def test_a_users_compositor_is_left_as_it_is(apple, render):
    tree = bpy.context.scene.compositing_node_group = bpy.data.node_groups.new("Mine", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    mine = [tree.nodes.new(kind) for kind in ("CompositorNodeRLayers", "CompositorNodeInvert", "NodeGroupOutput")]
    tree.links.new(mine[0].outputs[0], mine[1].inputs["Color"])
    tree.links.new(mine[1].outputs[0], mine[2].inputs[0])
    before = render("before")
    ops.set_up_compositing()
    assert [node.inputs[0].links[0].from_node for node in mine[1:]] == mine[:2]
    assert all(node.location[:] == (0, 0) and not node.parent for node in mine)
    assert [node.matte_id for node in tree.nodes if hasattr(node, "matte_id")] == ["apple"]
    assert psnr(render("after"), before) > 60


def test_holdout_cuts_a_hole_and_toggles(rest, apple, render):
    before, mask = render("before"), render("alone", [apple])[..., 3] > 0.99
    ops.holdout()
    assert render("hole")[mask][:, 3].mean() < 0.05 < 0.95 < before[mask][:, 3].mean()
    ops.holdout()
    assert psnr(render("again"), before) > 60


def test_the_panels_offer_every_operator(addon, rest, apple, sidebar):
    panels = addon.editing.panels.CLASSES
    assert {"Remove", "Fill Beneath", "Grow", "Recolour", "Export Splats", "Of Ground"} <= set(sidebar(*panels))
    ops.recolour()
    bpy.context.scene.splatpick_editing.source = "VIDEO"
    assert {"Reset Colour", "Camera from Video"} <= set(sidebar(*panels))
    bpy.ops.object.mode_set(mode="EDIT")
    assert {"Move Into", "Move Out"} <= set(sidebar(*panels))
