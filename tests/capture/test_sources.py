import json
import shutil
import struct

import pytest
from PIL import Image
from splatpick.capture.files import PhotoIndex
from splatpick.core import limits
from splatpick.core.errors import InputError
from splatpick.inputs import check_inputs
from splatpick.search.wording import read_query
from splatpick.stages import building_in


def fingerprint(path):
    return check_inputs(path, None)[0].fingerprint


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("not a picture")


def test_photos_in_natural_order_without_clutter(tmp_path):
    photos = ["a/1.JPG", "a/2.v2.jpeg", "a/10.png", "b/1.JPG"]
    clutter = ["Thumbs.db", ".DS_Store", "a/._1.JPG", "a/scene.json", "masks/1.png", "__MACOSX/1.jpg"]
    scenes = ["done/scene.json", "done/builds/x/photos/0.png", "busy/.splatpick.lock", "busy/photos/0.png"]
    touch(tmp_path, *photos, *clutter, *scenes)
    (tmp_path / "done/scene.json").write_text(json.dumps({"format": 1, "build": "0" * 32}))
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert PhotoIndex(tmp_path).paths == [tmp_path / name for name in photos]


def test_same_name_in_two_folders(tmp_path):
    touch(tmp_path, "images/a/1.jpg", "images/b/1.jpg")
    index = PhotoIndex(tmp_path)
    assert [index.find(name).name for name in ("a/1.jpg", "b\\1.jpg")] == ["images/a/1.jpg", "images/b/1.jpg"]


def test_a_missing_photo_is_not_mistaken_for_its_namesake(tmp_path):
    touch(tmp_path, "images/1.jpg", "images/a/2.jpg")
    assert PhotoIndex(tmp_path).find("a/1.jpg") is None


@pytest.mark.parametrize("changed", ["images/photo_01.jpg", "images/new.jpg", "sparse/0/cameras.txt"])
def test_fingerprint_follows_the_capture_alone(posed, tmp_path, changed):
    before = fingerprint(posed)
    touch(posed, "notes.txt", "images/scene/.splatpick.lock", "images/scene/photos/0.png")
    assert fingerprint(shutil.copytree(posed, tmp_path / "moved")) == before
    touch(posed, changed)
    assert fingerprint(posed) != before


def test_fingerprint_follows_what_transforms_lists(nerf):
    root = nerf(lambda data: data.update(ply_file_path="points.ply"))
    prints = {fingerprint(root)}
    for name in ("points.ply", "images/photo_01.jpg"):
        touch(root, name)
        prints.add(fingerprint(root))
    assert len(prints) == 3


@pytest.mark.parametrize(
    ("files", "chosen", "message"),
    [
        ([], "gone", "no folder or file"),
        (["shots/notes.txt"], "shots", "holds no photos"),
        (["a.jpg"], "a.jpg", "single photo"),
        (["shots/a.mp4", "shots/b.mov"], "shots", "2 videos"),
        (["shots/sparse/cameras.txt", "shots/sparse/images.txt"], "shots", "COLMAP model but no photos"),
        (["scene/.splatpick.lock", "scene/photos/0.png"], "scene", "is a scene folder"),
        (["transforms.json"], ".", "transforms.json cannot be read"),
    ],
)
def test_wrong_paths(tmp_path, load, files, chosen, message):
    touch(tmp_path, *files)
    for read in (fingerprint, load):
        with pytest.raises(InputError, match=message):
            read(tmp_path / chosen)


def test_file_that_is_no_video(tmp_path, load):
    touch(tmp_path, "clip.mp4")
    with pytest.raises(InputError, match=r"clip\.mp4 is not a video"):
        load(tmp_path / "clip.mp4")


def test_a_capture_is_known_by_its_content(posed, tmp_path):
    def identify(path):
        with building_in(tmp_path / "scene") as stages:
            return stages.identify(check_inputs(path, None)[0])

    first, copy = identify(posed), shutil.copytree(posed, tmp_path / "copy", copy_function=shutil.copyfile)
    assert fingerprint(copy) != fingerprint(posed)
    assert identify(copy) == first
    touch(copy, "images/photo_01.jpg")
    assert identify(copy) != first == identify(posed)


def test_a_scenes_own_photos_cannot_be_its_next_capture(format_1):
    with pytest.raises(InputError, match="belongs to the scene"), building_in(format_1) as stages:
        stages.identify(check_inputs(next(format_1.glob("builds/*/photos")), None)[0])


def test_too_many_photos(tmp_path):
    for number in range(limits.PHOTOS + 1):
        (tmp_path / f"{number}.jpg").touch()
    with pytest.raises(InputError, match="limit of 20,000 photos"):
        check_inputs(tmp_path, None)


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    Image.new("RGB", (1, 1)).save(tmp_path / "a.bmp")
    data = (tmp_path / "a.bmp").read_bytes()
    (tmp_path / "a.bmp").write_bytes(data[:18] + struct.pack("<2i", side, side) + data[26:])
    with pytest.raises(InputError, match=r"a\.bmp.*250 megapixels"):
        check_inputs(tmp_path, None)


def test_too_large_a_transforms_file(tmp_path):
    with (tmp_path / "transforms.json").open("wb") as file:
        file.truncate(limits.JSON_BYTES + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        check_inputs(tmp_path, None)


def test_too_long_a_text():
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        read_query("mug " * 10**6)
