"""Looking at, browsing, measuring, moving and saving the scene of balls. No engine runs."""

import shutil
from dataclasses import replace

import addon_utils
import bpy
import numpy as np
import pytest
from ball_scene import APPLE, BALLS, HEAD, SIZE, SNOWMAN, TABLE, UPRIGHT, cut, holds, places, save_balls, values
from mathutils import Matrix, Vector
from pictures import psnr

EYE = Vector((0.3, -3, 1.5))
ops = bpy.ops.splatpick


def listed():
    listing = bpy.context.window_manager.splatpick
    return [row.object_id for row in listing.rows], listing.rows[listing.index].object_id


def pick(point):
    assert ops.pick(origin=EYE, direction=Vector(point) - EYE) == {"FINISHED"}
    return listed()[1]


def save_picture(path, colour):
    path.parent.mkdir(exist_ok=True)
    image = bpy.data.images.new("picture", 12, 9)
    image.generated_color = colour
    image.file_format = {".png": "PNG", ".jpg": "JPEG"}[path.suffix]
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


@pytest.fixture
def folder(addon, balls, tmp_path):
    return addon.core.scene.build_folder(tmp_path / "balls", balls.uuid)


def test_a_look_is_drawn_and_undone(addon, balls, folder, tmp_path):
    rng = np.random.default_rng(2)
    look = addon.core.look.Look(*rng.normal(0, 0.4, (2, len(balls.splats), 3)).astype(np.float32))
    addon.core.records.save(folder / "look", look)
    rest = addon.api.open_scene(bpy.context, tmp_path / "balls")
    np.testing.assert_allclose(values(rest, "scale", "vector"), look.applied(balls.splats).scales)
    [apple] = cut(APPLE)
    splats, original = addon.clouds.to_splats(apple.data), balls.splats[values(apple, "splat_id")]
    for name in ("quats", "scales", "opacities", "sh"):
        np.testing.assert_allclose(getattr(splats, name), getattr(original, name), atol=1e-5)
    drawn = values(apple, "radiance:base", "vector")
    addon.clouds.store(apple.data, splats)
    np.testing.assert_allclose(values(apple, "radiance:base", "vector"), drawn, atol=1e-5)


@pytest.mark.parametrize("engine", ["CYCLES", "BLENDER_EEVEE"])
def test_a_splat_has_the_colour_of_its_harmonics(addon, balls, render, tmp_path, engine):
    """Against the harmonics' definition by Legendre polynomials, with every band in use."""
    rng = np.random.default_rng(3)
    sh = rng.normal(0, 0.12, (1, 16, 3)).astype(np.float32)
    camera = balls.views[0].camera
    mean = camera.unproject(np.array([[60.0, 45]]), np.array([6.0]))
    parts = np.repeat(mean, 4, 0), np.eye(4), np.full((4, 3), 0.5), np.full(4, 0.99), np.repeat(sh, 4, 0)
    splats = addon.core.splats.Splats(*(part.astype(np.float32) for part in parts))
    addon.core.scene.save_scene(tmp_path / "one", replace(balls, splats=splats, object_ids=np.zeros(4, np.int32)))
    ops.open(directory=str(tmp_path / "one"))
    x, y, z = (mean[0] - camera.position) / np.linalg.norm(mean[0] - camera.position)
    basis = []
    for degree in range(4):
        for order in range(-degree, degree + 1):
            m, turn = abs(order), (-complex(x, y)) ** abs(order)
            norm = (2 * degree + 1) / (4 * np.pi) / np.prod(np.arange(degree - m + 1, degree + m + 1.0))
            around = 1 if order == 0 else 2**0.5 * (turn.real if order > 0 else turn.imag)
            basis.append(norm**0.5 * np.polynomial.Legendre.basis(degree).deriv(m)(z) * around)
    pixel = render("one", samples=4, engine=engine)[44:46, 59:61].mean((0, 1))
    assert pixel[3] > 0.9  # 5.3 lets a few samples through
    np.testing.assert_allclose(pixel[:3] / pixel[3], 0.5 + np.array(basis) @ sh[0], atol=0.015)


def test_cameras_come_hidden_with_their_photos(addon, folder, tmp_path):
    save_picture(addon.core.scene.photo_path(folder, 0), (1, 0, 0, 1))
    bpy.ops.object.camera_add()
    bpy.context.scene.camera = bpy.context.active_object
    ops.open(directory=str(tmp_path / "balls"), fit_look=False)
    [camera] = bpy.data.collections["balls cameras"].objects
    assert not camera.visible_get() and camera.data.show_background_images
    assert camera.data.background_images[0].image.size[:] == (12, 9)
    ops.view_photo()
    assert bpy.context.scene.camera == camera and bpy.context.scene.render.resolution_x == 120 and camera.visible_get()


def test_a_view_transform_that_washes_out_is_fixed_in_one_click(rest, sidebar):
    bpy.context.scene.view_settings.view_transform = "AgX"
    assert "Match the Photos" in sidebar()
    ops.match_photos()
    assert bpy.context.scene.view_settings.view_transform == "Standard" and "Match the Photos" not in sidebar()


def test_density_thins_the_viewport_and_not_the_render(rest, render):
    def drawn(target):
        shown = target.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
        if shown.mesh:
            return len(shown.mesh.polygons)
        assert shown.pointcloud.type == "GAUSSIAN_SPLAT"
        return len(shown.pointcloud.points)

    [apple] = cut(APPLE)
    before = render("all", samples=4)
    assert drawn(apple) == SIZE
    bpy.context.scene.splatpick.density = 25
    assert drawn(apple) == pytest.approx(SIZE / 4, rel=0.3) and drawn(rest) == pytest.approx(SIZE, rel=0.2)
    assert len(apple.data.points) == SIZE and psnr(render("thinned", samples=4), before) > 60


def test_a_large_scene_starts_thinned(addon, balls, tmp_path, monkeypatch):
    monkeypatch.setattr(addon.display, "SMOOTH", len(balls.splats) // 4)
    ops.open(directory=str(tmp_path / "balls"))
    assert bpy.context.scene.splatpick.density == pytest.approx(25)


def test_two_points_and_a_distance_give_real_size(addon, rest):
    [apple] = cut(APPLE)
    apple.location.x += 1
    before, camera = places(apple), bpy.context.scene.camera.matrix_world.translation.copy()
    hits = [addon.picking.pick(bpy.context, Vector((x, 0, 3)), Vector((0, 0, -1))) for x in (-0.5, 1.5)]
    assert [hit.point.z for hit in hits] == pytest.approx([0.8, 0.37], abs=0.04)
    ops.set_scale(first=hits[0].point, second=hits[1].point, distance=(hits[0].point - hits[1].point).length / 10)
    np.testing.assert_allclose(places(apple), before / 10, atol=1e-5)
    np.testing.assert_allclose(bpy.context.scene.camera.matrix_world.translation, camera / 10, atol=1e-5)
    np.testing.assert_allclose(apple.location, apple.matrix_world.translation, atol=1e-5)
    with pytest.raises(RuntimeError, match="two different points"):
        ops.set_scale(distance=1)


def test_results_are_ranked_with_scores_or_offer_the_nearest(addon, rest, sidebar):
    answers, link = addon.core.answers, addon.links.of(rest)
    addon.results.keep(link, answers.Answer("ball", [answers.Match(APPLE, 0.9), answers.Match(HEAD, 0.7)], []))
    rows = bpy.context.window_manager.splatpick.rows
    assert [(row.name, row.object_id, round(row.score, 2)) for row in rows] == [("ball", 3, 0.9), ("ball", 2, 0.7)]
    addon.results.keep(link, answers.Answer("pear", [], [answers.Match(TABLE, 0.4)]))
    shown = sidebar()
    assert "No match for “pear”" in shown and 'text="Object 0"' in shown["Extract This"]["operator"]


def test_browsing_lists_wholes_above_their_parts_and_keeps_a_new_name(addon, rest):
    ops.browse()
    assert listed()[0] == [SNOWMAN, HEAD, APPLE, TABLE]
    listing = bpy.context.window_manager.splatpick
    assert addon.results.unfolded(listing) == [True, False, True, True]
    ops.step(up=False)
    assert all(addon.results.unfolded(listing))
    listing.rows[2].name = "Granny Smith"
    ops.extract_one(object_id=APPLE)
    assert bpy.context.active_object.name == "Granny Smith"


def test_a_pick_finds_the_nearest_thing_and_steps_through_its_parts(rest):
    assert pick(BALLS[APPLE][0]) == APPLE and pick((0, -0.9, -0.1)) == TABLE
    assert pick(BALLS[HEAD][0]) == SNOWMAN
    for up, expected in (False, HEAD), (False, HEAD), (True, SNOWMAN), (True, SNOWMAN):
        ops.step(up=up)
        assert listed()[1] == expected
    [apple] = cut(APPLE)
    apple.location = EYE.lerp(Vector(BALLS[HEAD][0]), 0.5) - Vector((0, 0, 0.2))
    assert pick(BALLS[HEAD][0]) == APPLE
    apple.hide_set(True)
    assert pick(BALLS[HEAD][0]) == SNOWMAN
    with pytest.raises(RuntimeError, match="no object along"):
        pick((0, 0, 9))


def test_a_group_of_neighbours_hides_none_of_them_from_a_pick_or_the_list(addon, balls, tmp_path):
    traits = replace(balls.bags.traits, agreement=(np.arange(4) != SNOWMAN).astype(float))
    addon.core.scene.save_scene(tmp_path / "group", replace(balls, bags=replace(balls.bags, traits=traits)))
    ops.open(directory=str(tmp_path / "group"))
    assert pick(BALLS[HEAD][0]) == HEAD
    listing = bpy.context.window_manager.splatpick
    assert [row.name for row in listing.rows[:2]] == [f"Group {SNOWMAN}", f"Object {HEAD}"]
    listing.index = 2
    assert all(addon.results.unfolded(listing))


def test_the_highlight_and_the_frame_follow_an_object_and_copy_nothing(addon, rest, tmp_path):
    def size():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
        return (tmp_path / "a.blend").stat().st_size

    def marked():
        bpy.context.view_layer.update()
        return addon.highlight.bounds(np.concatenate(addon.highlight.points(bpy.context, addon.links.of(rest), APPLE)))

    before = size()
    pick(BALLS[APPLE][0])
    np.testing.assert_allclose(marked(), [(0.3, -0.1, 0), (0.7, 0.3, 0.4)], atol=0.02)
    assert size() < before + 4000
    [apple] = cut(APPLE)
    apple.location.z += 1
    np.testing.assert_allclose(marked(), [(0.3, -0.1, 1), (0.7, 0.3, 1.4)], atol=0.02)
    ops.frame()
    [space] = addon.viewport.spaces(bpy.context)
    np.testing.assert_allclose(space.region_3d.view_location, (0.5, 0.1, 1.2), atol=0.02)
    assert size() < 1.1 * before
    bpy.ops.object.delete()
    with pytest.raises(RuntimeError, match="has been deleted"):
        ops.frame()


def test_a_copy_leaves_the_scene_whole(rest):
    for _ in range(2):
        ops.extract_one(object_id=APPLE, text="apple", copy=True)
    first, second = (bpy.data.objects[name] for name in ("apple", "apple.001"))
    assert holds(first) == {APPLE} and holds(rest) == set(BALLS)
    np.testing.assert_allclose(places(second), places(rest)[values(second, "splat_id")], atol=1e-5)
    [original] = cut(APPLE)
    assert original not in (first, second) and APPLE not in holds(rest)
    original.select_set(False), second.select_set(True)
    ops.put_back()
    assert "apple.001" not in bpy.data.objects and APPLE not in holds(rest)


def test_putting_back_restores_the_scene(addon, balls, rest):
    before = places(rest)
    [snowman], [head] = cut(SNOWMAN), cut(HEAD)
    snowman.location.x += 1
    head.rotation_euler.z += 1
    ops.put_back()
    assert holds(snowman) == {SNOWMAN, HEAD} and bpy.context.selected_objects == [snowman]
    ops.put_back()
    order = np.argsort(values(rest, "splat_id"))
    np.testing.assert_allclose(places(rest)[order], before, atol=1e-5)
    assert (addon.clouds.to_splats(rest.data).sh[order] == balls.splats.sh).all()
    assert len(bpy.data.pointclouds) == 1 and not ops.put_back.poll()


def test_what_cannot_be_put_back_is_kept(rest):
    [apple] = cut(APPLE)
    for point in apple.data.points:
        point.co = Matrix.Rotation(1, 3, "X") @ point.co
    with pytest.raises(RuntimeError, match="transform applied"):
        ops.put_back()
    bpy.data.objects.remove(rest)
    with pytest.raises(RuntimeError, match="nowhere to go back"):
        ops.put_back()
    assert len(apple.data.points) == SIZE


def test_an_asset_has_its_thumbnail_as_preview(addon, folder, rest):
    save_picture(addon.core.scene.thumbnail_path(folder, APPLE), (0, 1, 0, 1))
    [apple] = cut(APPLE)
    ops.mark_asset()
    assert apple.asset_data and apple.preview.image_size[:] == (12, 9) and not bpy.data.images
    assert apple.preview.image_pixels_float[:4] == pytest.approx((0, 1, 0, 1), abs=0.02)


def test_two_scenes_are_kept_apart(addon, balls, rest, sidebar, tmp_path):
    other = save_balls(addon.core, tmp_path / "other")
    second = addon.api.open_scene(bpy.context, tmp_path / "other")
    second.parent.location.x += 10
    assert cut(APPLE)[0]["splatpick_build"] == other.uuid and APPLE in holds(rest)
    assert pick(BALLS[HEAD][0]) == SNOWMAN and cut(HEAD)[0]["splatpick_build"] == balls.uuid
    assert other.uuid in sidebar()["other"]["operator"]
    ops.choose_scene(build=other.uuid)
    assert cut(TABLE)[0].users_collection[0].name == "other"


def test_a_file_moves_with_its_scene_folder_or_is_shown_it(addon, balls, sidebar, tmp_path):
    directory = shutil.copytree(tmp_path / "balls", tmp_path / "job" / "scenes" / "fruit")
    save_picture(addon.core.scene.photo_path(addon.core.scene.build_folder(directory, balls.uuid), 0), (1, 0, 0, 1))
    ops.open(directory=str(directory), fit_look=False)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "job" / "a.blend"))
    moved = shutil.move(tmp_path / "job", tmp_path / "größer job")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "a.blend"))
    assert cut(APPLE) and bpy.data.images[0].size[0] == 12

    shutil.move(moved / "scenes" / "fruit", tmp_path / "elsewhere")
    assert "Locate" in sidebar() and "is missing." in " ".join(sidebar())
    with pytest.raises(RuntimeError, match=r"no scene folder at .*fruit: press Locate"):
        cut(HEAD)
    save_balls(addon.core, tmp_path / "another")
    with pytest.raises(RuntimeError, match="holds another build"):
        ops.locate(directory=str(tmp_path / "another"))
    ops.locate(directory=str(tmp_path / "elsewhere"))
    assert cut(HEAD) and "elsewhere" in bpy.data.images[0].filepath and "Locate" not in sidebar()


def test_a_saved_file_renders_without_the_addon_or_the_folder(addon, rest, render, tmp_path):
    cut(APPLE)
    before = render("with", samples=4)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    shutil.rmtree(tmp_path / "balls")
    addon_utils.disable(addon.__name__, default_set=True)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        assert before[..., 3].mean() > 0.1 and psnr(render("without", samples=4), before) > 60
    finally:
        addon_utils.enable(addon.__name__, default_set=True)


def test_a_preview_is_replaced_and_never_saved(addon, balls, tmp_path):
    for count in (100, 700):
        addon.core.records.save(tmp_path / str(count), addon.core.scene.Sketch(balls.splats[:count], UPRIGHT))
        addon.preview.show(bpy.context.scene, addon.core.events.Preview(str(tmp_path / str(count))))
    addon.preview.show(bpy.context.scene, addon.core.events.Preview(str(tmp_path / "gone")))
    [shown], [cloud] = bpy.data.objects, bpy.data.pointclouds
    assert len(cloud.points) == 700 and np.allclose(shown.matrix_world, UPRIGHT)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    with bpy.data.libraries.load(str(shutil.copy(tmp_path / "a.blend", tmp_path / "b.blend"))) as (saved, _):
        assert not saved.objects and not saved.pointclouds
