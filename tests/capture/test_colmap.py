import shutil
import unicodedata

import numpy as np
import pycolmap
import pytest
from PIL import Image
from splatpick.capture import read_views
from splatpick.core.errors import InputError


def edit(file, old, new):
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def test_text_model_agrees_with_colmaps_own_reader(clean, posed):
    model = pycolmap.Reconstruction(posed / "sparse/0")
    assert [view.name for view in clean.views] == [f"images/photo_0{i}.jpg" for i in (1, 2, 3, 4)]
    for number, view in enumerate(clean.views, 1):
        np.testing.assert_allclose(view.camera.position, model.images[number].projection_center(), atol=1e-5)
        assert (view.camera.width, view.camera.height, view.camera.fx) == (240, 180, 260)
        assert (view.lens.width, view.lens.params) == (480, (520, 520, 240, 180))
    np.testing.assert_allclose(clean.capture.points[0], model.points3D[1].xyz, atol=1e-6)
    np.testing.assert_allclose(clean.capture.colours[0], model.points3D[1].color / 255, atol=1e-6)
    assert clean.notices == ["4 of 4 photos placed."]


def test_only_the_photos_are_written(posed, load):
    before = {path: path.stat().st_mtime_ns for path in posed.rglob("*")}
    folder = load(posed).folder
    assert sorted(path.name for path in folder.rglob("*")) == [*(f"0000{i}.png" for i in range(4)), "photos"]
    assert {path: path.stat().st_mtime_ns for path in posed.rglob("*")} == before


@pytest.mark.parametrize("place", ["sparse", "sparse/0", "colmap/sparse/0"])
@pytest.mark.parametrize("write", ["write_binary", "write_text"])
def test_model_in_each_usual_place(clean, posed, load, place, write):
    model = pycolmap.Reconstruction(posed / "sparse/0")
    model.images[1].points2D = [pycolmap.Point2D(np.array([10.0, 20.0]))] * 2
    model.add_observation(1, pycolmap.TrackElement(1, 0))
    shutil.rmtree(posed / "sparse")
    (posed / place).mkdir(parents=True)
    getattr(model, write)(posed / place)
    loaded = load(posed)
    loaded.assert_same(clean)
    np.testing.assert_allclose(loaded.capture.points, clean.capture.points)


def test_windows_text_with_keypoints_spaces_and_accents(clean, posed, load):
    edit(posed / "sparse/0/images.txt", "\n\n", "\n1.5 2.5 -1 3e1 4 7 5 6 -1 7 8 -1\n")
    edit(posed / "sparse/0/images.txt", "photo_", "café 写真 v1.")
    for file in (posed / "sparse/0").iterdir():
        file.write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    for photo in list((posed / "images").iterdir()):
        photo.rename(photo.with_name(unicodedata.normalize("NFD", f"café 写真 v1.{photo.stem[-2:]}.JPG")))
    load(posed).assert_same(clean)


def test_photos_scaled_down_after_the_solve(clean, posed, load):
    (posed / "images_2").mkdir()
    for photo in (posed / "images").iterdir():
        Image.open(photo).resize((240, 180), Image.Resampling.LANCZOS).save(posed / "images_2" / f"{photo.stem}.png")
    shutil.rmtree(posed / "images")
    loaded = load(posed)
    loaded.assert_same(clean)
    assert loaded.views[0].lens.params == (260, 260, 120, 90)


def test_largest_of_several_models(clean, posed, load):
    shutil.copytree(posed / "sparse/0", posed / "sparse/1")
    file = posed / "sparse/0/images.txt"
    file.write_text(file.read_text().split("\n\n")[0])
    loaded = load(posed)
    loaded.assert_same(clean)
    assert "2 COLMAP models" in loaded.notices[0]


@pytest.mark.parametrize("damage", ["missing", "truncated", "cropped"])
def test_one_bad_photo_is_left_out(clean, posed, load, damage):
    photo = posed / "images/photo_02.jpg"
    if damage == "missing":
        photo.unlink()
    elif damage == "truncated":
        photo.write_bytes(photo.read_bytes()[:9000])
    else:
        Image.open(photo).crop((0, 0, 480, 200)).save(photo)
    loaded = load(posed)
    assert ("missing" if damage == "missing" else "photo_02.jpg") in loaded.notices[0]
    assert loaded.notices[-1] == "3 of 4 photos placed."
    assert loaded.views[1] == clean.views[2]
    np.testing.assert_array_equal(loaded.photo(1), clean.photo(2))


def test_cameras_need_no_photos_or_points(clean, posed):
    shutil.rmtree(posed / "images")
    (posed / "sparse/0/points3D.txt").unlink()
    views = read_views(posed / "sparse/0")
    assert [view.camera.within(240) for view in views] == [view.camera for view in clean.views]
    assert (views[0].name, views[0].camera.width) == ("photo_01.jpg", 480)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("cameras.txt", "PINHOLE", "PERISCOPE", "cameras.txt.*line 1.*PERISCOPE"),
        ("cameras.txt", " 180.0", "", "cameras.txt.*parameters"),
        ("cameras.txt", "520.0", "nan", "cameras.txt.*parameters"),
        ("images.txt", "1 photo_02", "9 photo_02", "images.txt.*line 3.*no camera 9"),
    ],
)
def test_damaged_text_names_the_line(posed, load, name, old, new, message):
    edit(posed / "sparse/0" / name, old, new)
    with pytest.raises(InputError, match=message):
        load(posed)


def test_model_without_images(posed):
    (posed / "sparse/0/images.txt").write_text("# Number of images: 0\n")
    with pytest.raises(InputError, match="lists no images"):
        read_views(posed)


@pytest.mark.parametrize("name", ["cameras.bin", "images.bin", "points3D.bin"])
def test_truncated_binary_model(posed, load, name):
    pycolmap.Reconstruction(posed / "sparse/0").write_binary(posed / "sparse/0")
    file = posed / "sparse/0" / name
    file.write_bytes(file.read_bytes()[:30])
    with pytest.raises(InputError, match="cannot be read"):
        load(posed)


def test_photos_in_a_folder_of_any_name(clean, posed, load):
    (posed / "images").rename(posed / "My Photos")
    load(posed).assert_same(clean)


def test_a_solve_of_few_of_the_photos_stops_the_build(posed, load, sample):
    shutil.copytree(sample / "images", posed / "images", dirs_exist_ok=True)
    with pytest.raises(InputError, match=r"the 24 photos.*holds only 4"):
        load(posed)


@pytest.mark.parametrize("points", [True, False])
def test_a_solve_whose_camera_only_pans_stops_the_build(posed, load, points):
    file = posed / "sparse/0/images.txt"
    rows = [line.split() for line in file.read_text().split("\n\n") if line]
    file.write_text("".join(" ".join([*row[:5], "0 0 0", *row[8:]]) + "\n\n" for row in rows))
    if not points:
        (posed / "sparse/0/points3D.txt").unlink()
    with pytest.raises(InputError, match="only turns on the spot"):
        load(posed)


@pytest.mark.parametrize("suffix", [".txt", ".bin"])
@pytest.mark.parametrize("stem", ["cameras", "images", "points3D"])
def test_damage_gives_a_message_or_sound_cameras(posed, survives_damage, stem, suffix):
    edit(posed / "sparse/0/cameras.txt", "PINHOLE 480 360 520.0 520.0 240.0 180.0", "RADIAL 480 360 520 240 180 .1 .01")
    assert read_views(posed)[0].lens.model == "RADIAL"
    if suffix == ".bin":
        pycolmap.Reconstruction(posed / "sparse/0").write_binary(posed / "sparse/0")
    survives_damage(posed, posed / "sparse/0" / (stem + suffix))
