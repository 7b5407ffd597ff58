import json
import math

import numpy as np
import pytest
from plyfile import PlyData, PlyElement
from splatpick.core.errors import InputError

INTRINSICS = ("w", "h", "fl_x", "fl_y", "cx", "cy")


def as_written(data):
    """The usual form."""


def per_frame_intrinsics(data):
    intrinsics = {key: data.pop(key) for key in INTRINSICS}
    data["frames"] = [frame | intrinsics for frame in data["frames"]]


def angle_only(data):
    for key in INTRINSICS:
        del data[key]
    data["camera_angle_x"] = 2 * math.atan(240 / 520)


def no_extensions(data):
    for frame in data["frames"]:
        frame["file_path"] = "./" + frame["file_path"].removesuffix(".jpg")


def paths_from_another_computer(data):
    for frame in data["frames"]:
        frame["file_path"] = "D:\\scans\\" + frame["file_path"].replace("/", "\\")


def shuffled(data):
    data["frames"].reverse()


def scaled_camera_object(data):
    for frame in data["frames"]:
        frame["transform_matrix"] = (np.array(frame["transform_matrix"]) * (3, 3, 3, 1)).tolist()


@pytest.mark.parametrize(
    "change",
    [
        as_written,
        per_frame_intrinsics,
        angle_only,
        no_extensions,
        paths_from_another_computer,
        shuffled,
        scaled_camera_object,
    ],
)
def test_same_views_as_the_colmap_model(clean, nerf, load, change):
    loaded = load(nerf(change))
    loaded.assert_same(clean)
    assert [view.name for view in loaded.views] == [view.name for view in clean.views]
    assert loaded.capture.points.shape == loaded.capture.colours.shape == (0, 3)


def test_points_and_frames_keep_their_coordinates(clean, nerf, load):
    turn = [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0]]
    root = nerf(lambda data: data.update(ply_file_path="points.ply", applied_transform=turn))
    fields = [(name, "f4") for name in "xyz"] + [(name, "u1") for name in ("red", "green", "blue")]
    rows = np.array([(1, 2, 3, 255, 0, 51), (np.nan, 0, 0, 0, 0, 0)], fields)
    PlyData([PlyElement.describe(rows, "vertex")]).write(root / "points.ply")
    loaded = load(root / "transforms.json")
    loaded.assert_same(clean)
    np.testing.assert_allclose(loaded.capture.points, [(1, 2, 3)])
    np.testing.assert_allclose(loaded.capture.colours, [(1, 0, 0.2)])


def test_missing_points_are_only_a_warning(nerf, load):
    loaded = load(nerf(lambda data: data.update(ply_file_path="points.ply")))
    assert "points.ply" in loaded.notices[0]
    assert len(loaded.views) == 4


@pytest.mark.parametrize(
    ("fields", "model", "distortion"),
    [
        ({"k1": 0.1, "p2": 0.01}, "OPENCV", (0.1, 0, 0, 0.01)),
        ({"k1": 0.1, "k3": 0.02}, "FULL_OPENCV", (0.1, 0, 0, 0, 0.02, 0, 0, 0)),
        ({"camera_model": "OPENCV_FISHEYE", "k4": 0.01}, "OPENCV_FISHEYE", (0, 0, 0, 0.01)),
    ],
)
def test_distortion(nerf, load, fields, model, distortion):
    lens = load(nerf(lambda data: data.update(fields))).views[0].lens
    assert (lens.model, lens.params[4:]) == (model, distortion)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.pop("frames"), "lacks 'frames'"),
        (lambda data: (data.pop("fl_x"), data.pop("fl_y")), "fl_x or camera_angle_x"),
        (lambda data: data.update(camera_model="EQUIRECTANGULAR"), "EQUIRECTANGULAR is not supported"),
        (lambda data: data["frames"][0].update(transform_matrix=[[0] * 4] * 4), "transform_matrix"),
        (lambda data: [frame.update(file_path="gone.jpg") for frame in data["frames"]], "Only 0 of the 4 photos"),
    ],
)
def test_errors_name_the_cause(nerf, load, change, message):
    with pytest.raises(InputError, match=message):
        load(nerf(change))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(clean, nerf, load, encoding):
    file = nerf() / "transforms.json"
    file.write_text(json.dumps(json.loads(file.read_text()), indent="\t") + "\n\n", encoding, newline="\r\n")
    load(file).assert_same(clean)


def test_damage_gives_a_message_or_sound_cameras(nerf, survives_damage):
    root = nerf(lambda data: data.update(k1=0.125))
    survives_damage(root, root / "transforms.json")


def test_damaged_points_are_at_most_a_warning(nerf, survives_damage):
    root = nerf(lambda data: data.update(ply_file_path="points.ply"))
    rows = np.zeros(20, [(name, "f4") for name in ("x", "y", "z", "red", "green", "blue")])
    PlyData([PlyElement.describe(rows, "vertex")]).write(root / "points.ply")
    survives_damage(root, root / "points.ply")
