"""`blender -c splatpick`. The bpy module has no command line, so these call what Blender would."""

import json
import shutil

import bpy
import numpy as np
import pytest


@pytest.fixture(scope="module")
def scene(built, tmp_path_factory):
    """Without its photos, which saves fitting its look."""
    folder = tmp_path_factory.mktemp("scenes") / "table"
    return shutil.copytree(built, folder, ignore=shutil.ignore_patterns("stages", "photos"))


@pytest.fixture
def command(addon, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words, status):
        assert addon.command.main(list(map(str, words))) == status
        printed = capsys.readouterr()
        assert "Traceback" not in printed.err
        report = json.loads(printed.out.splitlines()[-1])
        assert report["status"] == status
        return report

    return run


def pixels(path):
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels).reshape(image.size[1], image.size[0], 4)


def test_from_a_scene_to_a_blend_files_and_pictures(command, scene, tmp_path):
    outputs = "--blend", "out/shot.blend", "--export", "out", "--render", "take #1", "--report", "out/report.json"
    small = "--views", "2", "--size", "20", "--samples", "4"
    report = command(scene, "green apple", "oranges", *outputs, "elephant", *small, status=1)
    assert report == json.loads((tmp_path / "out/report.json").read_text())
    apple, oranges, elephant = report["texts"]
    assert (apple["objects"], oranges["objects"]) == (["green apple"], ["oranges", "oranges.001"])
    assert elephant["nearest"] and not (elephant["matches"] or elephant["file"] or elephant["pictures"])

    whole, alone = pixels(tmp_path / "take #1/photo_02.png"), pixels(tmp_path / "take #1/photo_02/green apple.png")
    solid = alone[..., 3] > 0.95
    assert whole[..., 3].mean() > 0.9 and 0.002 < solid.mean() < 0.1
    red, green, blue = np.median(alone[solid, :3], axis=0)
    assert green > red > blue
    assert np.median(np.abs(whole - alone)[solid]) < 0.05

    bpy.ops.wm.open_mainfile(filepath=report["blend"])
    assert "Cube" not in bpy.data.objects and not any(target.hide_render for target in bpy.data.objects)
    count = sum(len(bpy.data.objects[name].data.points) for name in oranges["objects"])
    assert f"element vertex {count}\n".encode() in (tmp_path / "out/oranges.ply").read_bytes()
    assert bpy.ops.splatpick.extract(text="banana") == {"FINISHED"}


def test_two_texts_for_one_object_both_get_it(command, scene):
    first, second = command(scene, "green apple", "apple", "--export", ".", "--format", "spz", status=0)["texts"]
    assert first["objects"] == second["objects"] and second["file"].endswith("apple.spz")


def test_bad_input_has_status_2_and_a_report(addon, command, scene, tmp_path):
    cases = {
        "no folder or file": ["nowhere", "mug"],
        "ends in .blend": [scene, "--blend", "shot.png"],
        "no view 25": [scene, "--render", "out", "--views", "25"],
        "built already": [scene, "--preset", "draft"],
        "empty": [scene, " "],
    }
    for cause, words in cases.items():
        assert cause in command(*words, status=2)["error"]
    assert addon.command.main([str(scene), "--samples", "0"]) == 2
    assert addon.command.main(["--help"]) == 0
