"""Scene folders that are old, damaged or a stranger's."""

import json
import os

import numpy as np
import pytest
from PIL import Image
from splatpick.core.errors import InputError
from splatpick.core.scene import build_folder, current_build, open_scene
from splatpick.output.pictures import view_paths
from splatpick.render.stills import colour_picture
from splatpick.search import Index


@pytest.fixture
def scene(format_1):
    return format_1


@pytest.fixture
def build(scene):
    return build_folder(scene, current_build(scene))


def edit_record(build, change):
    record = json.loads((build / "record.json").read_text())
    change(record)
    (build / "record.json").write_text(json.dumps(record))


def test_a_scene_of_format_1_opens_and_answers(run, scene, tmp_path):
    index = Index(open_scene(scene))
    assert [len(index.find(text).matches) for text in ("green apple", "oranges", "elephant")] == [1, 2, 0]
    run("render", scene, "banana", "-o", tmp_path / "out")
    pixels = np.asarray(Image.open(tmp_path / "out/photo_01.png"))
    red, green, blue = pixels[pixels[..., 3] > 200, :3].mean(0)
    assert min(red, green) > 1.5 * blue


@pytest.mark.parametrize(
    "name", ["scene.json", "builds", "builds/*", "builds/*/record.json", "builds/*/*.means.npy", "builds/*/*/*0.jpg"]
)
def test_no_link_is_followed(scene, tmp_path, name):
    [inside] = scene.glob(name)
    inside.symlink_to(inside.rename(tmp_path / "outside"))
    with pytest.raises(InputError, match=r"damaged.*is a link"):
        open_scene(scene)


@pytest.mark.parametrize("name", ["corrections", ".objects.png.partial"])
def test_no_link_lies_where_a_command_will_write(scene, tmp_path, name):
    (scene / name).symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="is a link"):
        open_scene(scene)


def test_a_link_to_the_whole_scene_is_the_users_own(scene, tmp_path):
    (tmp_path / "shortcut").symlink_to(scene)
    assert open_scene(tmp_path / "shortcut").uuid == current_build(scene)


def test_a_pipe_is_not_waited_for(scene, build):
    (build / "record.json").unlink()
    os.mkfifo(build / "record.json")
    with pytest.raises(InputError, match="special file"):
        open_scene(scene)


@pytest.mark.parametrize(
    "change",
    [
        lambda array: array.astype(np.complex64),
        lambda array: array.astype("U3"),
        lambda array: array.astype(object),
        lambda array: array.view([("a", array.dtype)]),
        lambda array: array[..., None],
        lambda array: array[1:],
        lambda array: array.ravel()[0],
        lambda array: np.zeros((10**12, 0), array.dtype),
    ],
)
def test_no_array_may_have_another_shape_or_type(scene, build, change):
    for path in build.glob("*.npy"):
        array = np.load(path)
        np.save(path, change(array))
        with pytest.raises(InputError, match="damaged"):
            open_scene(scene)
        np.save(path, array)


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record["bags"].update(model="../models/mine"),
        lambda record: record["bags"].update(model="/models/mine"),
        lambda record: record["bags"].update(model="C:\\mine"),
        lambda record: record.update(uuid="0" * 32),
        lambda record: record["views"].clear(),
        lambda record: record["views"][0].update(name=""),
        lambda record: record["views"][0]["lens"].update(width=10**9),
        lambda record: record["views"][0]["camera"].update(height=0),
        lambda record: record["views"][0]["camera"].update(fx=float("nan")),
        lambda record: record["views"][0]["camera"]["pose"].pop(),
    ],
)
def test_an_absurd_record_is_damage(scene, build, change):
    edit_record(build, change)
    with pytest.raises(InputError, match="damaged"):
        open_scene(scene)


@pytest.mark.parametrize("lens", [{"model": "PERISCOPE"}, {"params": [1]}])
def test_an_unknown_lens_is_one_message(run, scene, build, tmp_path, lens):
    edit_record(build, lambda record: record["views"][0]["lens"].update(lens))
    assert "photo_01.jpg" in run("render", scene, "-o", tmp_path / "out", status=2).stderr


def test_a_views_name_stays_inside_the_output_folder(scene, build):
    edit_record(build, lambda record: record["views"][0].update(name="/../../x.jpg"))
    assert not any(path.is_absolute() or ".." in path.parts for path in view_paths(open_scene(scene).views))


def test_a_scene_cannot_have_a_model_downloaded(run, scene, build, tmp_path):
    edit_record(build, lambda record: record["bags"].update(model="someone/theirs"))
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    assert "If you trust it" in run("find", scene, "mug", status=2, env=environment).stderr


def test_damage_gives_a_message_or_a_scene_that_can_be_drawn(scene, build, damaged):
    for path in [scene / "scene.json", build / "record.json", *build.glob("*.npy")]:
        for cut in damaged(path, 40):
            try:
                opened = open_scene(scene)
            except InputError as error:
                assert "damaged" in str(error) or "newer" in str(error)
            else:
                assert not cut
                camera = opened.views[0].camera.within(48)
                assert colour_picture(opened.splats, camera).shape == (camera.height, camera.width, 4)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38, -1e20])
def test_splats_that_are_no_numbers_cannot_crash_the_renderer(scene, value):
    """Opening a scene does not read its splats."""
    for name in "means", "quats", "scales", "opacities", "sh":
        opened = open_scene(scene)
        getattr(opened.splats, name).ravel()[::7] = value
        assert colour_picture(opened.splats, opened.views[0].camera).shape == (36, 48, 4)
