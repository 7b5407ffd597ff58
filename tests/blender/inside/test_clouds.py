"""Opening and cutting, on a scene of coloured balls whose objects are known. No engine runs."""

import shutil
import uuid
from dataclasses import replace

import bpy
import numpy as np
import pytest
from ball_scene import APPLE, BALLS, HEAD, SNOWMAN, TABLE, UPRIGHT, cut, holds, places, transform, values

SAMPLES = 256 if bpy.app.version >= (5, 3) else 4  # native splats have noise, which a new origin changes


@pytest.mark.skipif(bpy.app.version < (5, 3), reason="it has no splat importer")
def test_splats_arrive_as_blenders_own_importer_reads_them(balls, rest, tmp_path):
    splats = balls.splats
    columns = {
        **dict(zip("xyz", splats.means.T)),
        **{f"f_dc_{i}": column for i, column in enumerate(splats.sh[:, 0].T)},
        **{f"f_rest_{i}": column for i, column in enumerate(splats.sh[:, 1:].T.reshape(45, -1))},
        "opacity": np.log(splats.opacities / (1 - splats.opacities)),
        **{f"scale_{i}": column for i, column in enumerate(np.log(splats.scales).T)},
        **{f"rot_{i}": column for i, column in enumerate(splats.quats.T)},
    }
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(splats)}"]
    header += [*(f"property float {name}" for name in columns), "end_header\n"]
    (tmp_path / "a.ply").write_bytes("\n".join(header).encode() + np.column_stack(list(columns.values())).tobytes())
    bpy.ops.wm.ply_import(filepath=str(tmp_path / "a.ply"))
    theirs = bpy.context.active_object
    assert rest.data.type == theirs.data.type == "GAUSSIAN_SPLAT"
    for name in ("position", "scale", "rotation", "radiance:base", *(f"radiance:sh_{k}" for k in range(15))):
        field = "value" if name == "rotation" else "vector"
        np.testing.assert_allclose(values(rest, name, field), values(theirs, name, field), atol=1e-5, err_msg=name)


def test_a_scene_arrives_upright_in_its_own_collection(balls, rest, tmp_path):
    assert {target.name for target in bpy.data.collections["balls"].objects} == {"balls", "balls splats"}
    np.testing.assert_allclose(places(rest), transform(UPRIGHT, balls.splats.means), atol=1e-5)
    np.testing.assert_allclose(rest.parent.matrix_world, UPRIGHT, atol=1e-5)
    assert (values(rest, "object_id") == balls.object_ids).all()
    assert (values(rest, "splat_id") == np.arange(len(balls.splats))).all()
    assert (rest["splatpick_build"], rest["splatpick_directory"]) == (balls.uuid, str(tmp_path / "balls"))


def test_the_camera_sees_what_the_first_photo_saw(balls, rest, render):
    rows, columns = np.nonzero(render("apple", only=cut(APPLE))[..., 3] > 0.5)
    [expected], _ = balls.views[0].camera.project(transform(np.linalg.inv(UPRIGHT), [BALLS[APPLE][0]]))
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(expected, abs=0.7)


def test_the_users_camera_is_kept(balls, tmp_path):
    bpy.ops.object.camera_add()
    bpy.context.scene.camera = bpy.context.active_object
    bpy.ops.splatpick.open(directory=str(tmp_path / "balls"))
    assert bpy.context.scene.camera.name == "Camera" and bpy.context.scene.render.resolution_x == 1920


def test_a_match_leaves_the_rest_in_place_with_its_origin_at_its_base(balls, rest):
    before = places(rest)
    [apple] = cut(APPLE, "green apple")
    assert (apple.name, apple.type, apple.parent) == ("green apple", "POINTCLOUD", rest.parent)
    assert apple.users_collection == rest.users_collection and apple["splatpick_build"] == balls.uuid
    assert holds(apple) == {APPLE} and holds(rest) == set(BALLS) - {APPLE}
    assert sorted([*values(apple, "splat_id"), *values(rest, "splat_id")]) == list(range(len(before)))
    for piece in (apple, rest):
        np.testing.assert_allclose(places(piece), before[values(piece, "splat_id")], atol=1e-5)
    np.testing.assert_allclose([apple.location, apple.matrix_world.translation], [(0.5, 0.1, 0)] * 2, atol=0.02)


def test_extracting_does_not_change_the_render(rest, render):
    before = render("before", samples=SAMPLES)
    cut(APPLE), cut(SNOWMAN)
    assert before[..., 3].mean() > 0.1
    assert np.mean((render("after", samples=SAMPLES) - before) ** 2) < 1e-4  # 40 dB


def test_several_matches_become_an_object_each_with_the_best_active(addon, rest):
    pieces = addon.api.extract_objects(bpy.context, addon.links.of(rest), [APPLE, SNOWMAN], "ball")
    assert [(piece.name, holds(piece)) for piece in pieces] == [("ball", {APPLE}), ("ball.001", {SNOWMAN, HEAD})]
    assert set(bpy.context.selected_objects) == set(pieces) and bpy.context.active_object == pieces[0]


def test_extracting_again_selects_what_is_there(rest):
    [apple] = cut(APPLE)
    apple.name = "my apple"
    cut(TABLE)
    count = len(bpy.data.objects)
    assert cut(APPLE) == [apple] and apple.name == "my apple" and len(bpy.data.objects) == count


def test_a_whole_is_selected_with_the_part_that_left_it(rest):
    [head] = cut(HEAD, "head")
    head.location.z += 1
    moved = places(head)
    assert {piece.name: holds(piece) for piece in cut(SNOWMAN, "snowman")} == {"head": {HEAD}, "snowman": {SNOWMAN}}
    assert (places(head) == moved).all()


@pytest.mark.parametrize("keyed", [False, True])
def test_a_part_is_cut_from_its_whole_wherever_that_is(rest, keyed):
    [snowman] = cut(SNOWMAN)
    snowman.location.x += 2
    snowman.rotation_euler.z += 1
    snowman.scale.y *= 3
    if keyed:
        snowman.keyframe_insert("location")
    expected = places(snowman)[values(snowman, "object_id") == HEAD]
    [head] = cut(HEAD)
    bpy.context.scene.frame_set(2)
    np.testing.assert_allclose(places(head), expected, atol=1e-5)
    assert holds(snowman) == {SNOWMAN}


def test_edits_and_attributes_of_every_type_are_kept(addon, rest):
    rng = np.random.default_rng(1)
    rest.data.resize(1500)  # deletes the last points
    rest.data.materials.append(bpy.data.materials.new("paint"))
    rest.modifiers.new("nodes", "NODES")
    rest.data.attributes["object_id"].data[0].value = 999
    kinds = [item.identifier for item in bpy.types.Attribute.bl_rna.properties["data_type"].enum_items]
    for kind in kinds:
        attribute = rest.data.attributes.new(kind, kind, "POINT")
        if kind == "STRING":
            for index, item in enumerate(attribute.data):
                item.value = b"%d" % index
        else:
            field, dtype, width = addon.clouds.LAYOUTS[kind]
            top = {"BOOLEAN": 2, "BYTE_COLOR": 1}.get(kind, 100)
            noise = rng.uniform(0, top, 1500 * width)
            attribute.data.foreach_set(field, (noise > 1) if kind == "BOOLEAN" else noise.astype(dtype))
    fields = {kind: addon.clouds.LAYOUTS[kind][0] for kind in kinds} | {"radiance:sh_14": "vector"}
    before = {name: values(rest, name, field) for name, field in fields.items()}
    [apple] = cut(APPLE)
    assert len(apple.data.points) + len(rest.data.points) == 1500 and 999 in holds(rest)
    assert apple.data.materials[0].name == "paint" and "nodes" in apple.modifiers
    for piece in (apple, rest):
        for name, field in fields.items():
            assert (values(piece, name, field) == before[name][values(piece, "splat_id")]).all(), name


def test_linked_duplicates_each_give_up_their_match(rest):
    bpy.ops.object.duplicate(linked=True)
    twin = bpy.context.active_object
    twin.location.x += 5
    near, far = sorted(cut(APPLE), key=lambda piece: piece.location.x)
    np.testing.assert_allclose(places(far), places(near) + np.array([5, 0, 0]), atol=1e-5)
    assert APPLE not in holds(rest) | holds(twin)


def test_a_deleted_or_unknown_object_is_reported(rest):
    cut(APPLE)
    bpy.ops.object.delete()
    with pytest.raises(RuntimeError, match="“thing” have been deleted"):
        cut(APPLE)
    with pytest.raises(RuntimeError, match="has no object 4"):
        cut(4)


def test_edit_mode_is_left_alone(rest):
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="Object Mode"):
        cut(APPLE)


def test_one_undo_puts_the_match_back(rest):
    bpy.ops.ed.undo_push(message="Opened")
    bpy.ops.splatpick.extract_one("EXEC_DEFAULT", True, object_id=APPLE, text="apple")
    bpy.ops.ed.undo()
    assert "apple" not in bpy.data.objects and holds(bpy.data.objects["balls splats"]) == set(BALLS)
    bpy.ops.ed.redo()
    assert holds(bpy.data.objects["apple"]) == {APPLE} and APPLE not in holds(bpy.data.objects["balls splats"])


def test_a_saved_file_reopens_and_can_be_cut_further(rest, tmp_path):
    [snowman] = cut(SNOWMAN, "snowman")
    before = places(snowman)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert (places(bpy.data.objects["snowman"]) == before).all()
    assert [holds(piece) for piece in cut(HEAD)] == [{HEAD}]
    assert len(bpy.data.pointclouds) == 3


def test_opening_a_moved_folder_relinks_instead_of_loading_twice(rest, tmp_path):
    shutil.move(tmp_path / "balls", tmp_path / "moved")
    with pytest.raises(RuntimeError, match="There is no scene folder at"):
        cut(APPLE)
    bpy.ops.splatpick.open(directory=str(tmp_path / "moved"))
    assert len(bpy.data.pointclouds) == 1 and len(cut(APPLE)) == 1


def test_a_new_build_in_the_folder_is_never_taken_for_the_old(addon, balls, rest, tmp_path):
    addon.core.scene.save_scene(tmp_path / "balls", replace(balls, uuid=uuid.uuid4().hex))
    with pytest.raises(RuntimeError, match="built again"):
        cut(APPLE)
    bpy.ops.splatpick.open(directory=str(tmp_path / "balls"))
    assert len(cut(APPLE)) == 1 and APPLE in holds(rest)
