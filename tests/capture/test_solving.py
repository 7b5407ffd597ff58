"""Photos and video that come without cameras."""

import shutil
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFilter
from scipy.spatial import procrustes
from splatpick.capture import hdr, read_views
from splatpick.capture.video import extract_frames
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.output.pictures import view_paths


@pytest.fixture
def photos(sample):
    return [Image.open(path).copy() for path in sorted((sample / "images").iterdir())]


def save_all(folder, images):
    folder.mkdir()
    for number, image in enumerate(images, 1):
        image.save(folder / f"{number}.jpg", quality=95)
    return folder


def write_video(path, images, milliseconds, rotation=0, curve=None):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", options={"crf": "12", "preset": "ultrafast"})
        stream.cctx.width, stream.cctx.height = images[0].size
        stream.cctx.time_base = Fraction(1, 1000)
        stream.set_display_rotation(rotation)
        if curve:
            stream.cctx.pix_fmt, stream.cctx.color_trc = "yuv420p10le", curve
        for image, time in zip(images, milliseconds):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def assert_true_cameras(views, truth):
    _, _, disparity = procrustes([view.camera.position for view in truth], [view.camera.position for view in views])
    assert np.sqrt(disparity) < 0.02  # as a share of the cameras' spread
    assert views[0].lens.params[0] == pytest.approx(520, rel=0.05)


def test_photos_are_placed_quietly(photos, sample, tmp_path, load, capfd):
    folder = save_all(tmp_path / "café 写真", photos[:10])
    (folder / "11.jpg").write_bytes((folder / "1.jpg").read_bytes()[:5000])
    loaded = load(folder)
    assert [view.name for view in loaded.views] == [f"{number}.jpg" for number in range(1, 11)]
    assert loaded.notices == ["Skipped 11.jpg, which cannot be read.", "10 of 11 photos placed."]
    assert_true_cameras(loaded.views, read_views(sample)[:10])
    assert len(loaded.capture.points) > 300
    assert capfd.readouterr() == ("", "")


def test_subfolders_with_the_same_names_and_photos_held_every_way(photos, sample, tmp_path, load):
    """The first folder's are stored sideways with a tag, and the last two of the second's are portraits."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    names = ["1.JPG", "2.v2.jpeg", "3.tiff", "4.heic", "10.png"]
    paths = [tmp_path / "shots" / folder / name for folder in ("day 1", "day 2") for name in names]
    for number, (photo, path) in enumerate(zip(photos, paths)):
        path.parent.mkdir(parents=True, exist_ok=True)
        turned = photo if number in (5, 6, 7) else photo.rotate(90, expand=True)
        options = {"exif": exif.tobytes()} if number < 5 else {}
        turned.save(path, **options, **{} if path.suffix == ".tiff" else {"quality": 95})
    loaded = load(tmp_path / "shots")
    assert view_paths(loaded.views) == [Path(path.parent.name, path.stem) for path in paths]
    assert [(view.lens.width, view.lens.height) for view in loaded.views] == [(480, 360)] * 8 + [(360, 480)] * 2
    assert_true_cameras(loaded.views, read_views(sample)[:10])
    for number in range(8):
        assert np.abs(photos[number].resize(loaded.photo(number).shape[1::-1]) - loaded.photo(number)).mean() < 8


def test_video_is_placed_upright(photos, sample, tmp_path, load):
    sideways = [photo.rotate(90, expand=True) for photo in photos[:8]]
    loaded = load(write_video(tmp_path / "clip.mp4", sideways, range(0, 4000, 500), rotation=-90))
    assert [view.time for view in loaded.views] == pytest.approx(np.arange(8) / 2)
    assert_true_cameras(loaded.views, read_views(sample)[:8])
    assert np.abs(np.asarray(photos[0].resize(loaded.photo(0).shape[1::-1])) - loaded.photo(0)).mean() < 8


def test_frames_are_sharp_and_even_in_time(photos, tmp_path):
    sharp = photos[0].reduce(3)
    times = [*range(0, 4000, 10), *range(4000, 8000, 50)]  # the frame rate drops halfway
    images = [sharp if number % 3 == 0 else sharp.filter(ImageFilter.GaussianBlur(1.5)) for number in range(len(times))]
    frames = extract_frames(write_video(tmp_path / "clip.mp4", images, times), tmp_path, silent)
    assert len(frames) == 40
    assert np.abs([frame.time for frame in frames] - (np.arange(40) + 0.5) * 0.2).max() < 0.13
    assert all(times.index(round(frame.time * 1000)) % 3 == 0 for frame in frames)


@pytest.mark.parametrize("curve", [hdr.HLG, hdr.PQ])
def test_hdr_grey_card_is_mid_grey(tmp_path, curve):
    """BT.2408 puts a grey card at 38% of either signal, which is 26 of white's 203 cd/m²."""
    images = [Image.new("RGB", (64, 64), (97,) * 3), Image.new("RGB", (64, 64), (191,) * 3)]
    card, white = extract_frames(write_video(tmp_path / "hdr.mp4", images, [0, 40], curve=curve), tmp_path, silent)
    assert Image.open(card.path).getpixel((9, 9)) == pytest.approx((100,) * 3, abs=5)
    assert min(Image.open(white.path).getpixel((9, 9))) > 240


def test_featureless_photos(tmp_path, load):
    with pytest.raises(InputError, match="only 0 fit together"):
        load(save_all(tmp_path / "fog", [Image.new("RGB", (96, 72), "grey")] * 4))


def test_too_few_photos(photos, tmp_path, load):
    with pytest.raises(InputError, match=r"too few readable photos \(2\)"):
        load(save_all(tmp_path / "two", photos[:2]))


def test_camera_that_only_pans(photos, tmp_path, load):
    def panned(degrees):
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        wide, narrow = np.array([[520, 0, 240], [0, 520, 180], [0, 0, 1]]), [[520, 0, 140], [0, 520, 120], [0, 0, 1]]
        warp = wide @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]] @ np.linalg.inv(narrow)
        coefficients = (warp / warp[2, 2]).ravel()[:8].tolist()
        return photos[2].transform((280, 240), Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BICUBIC)

    with pytest.raises(InputError, match="only turns on the spot"):
        load(save_all(tmp_path / "pan", map(panned, range(-9, 10, 3))))


def test_turntable(photos, tmp_path, load):
    def on_turntable(photo):
        scene = photos[2].copy()
        scene.paste(photo.reduce(2), (120, 90))
        return scene

    with pytest.raises(InputError, match="turntable"):
        load(save_all(tmp_path / "turntable", map(on_turntable, photos[:5])))


@pytest.mark.slow
def test_shuffled_photos_from_two_cameras(photos, sample, tmp_path, load):
    order = np.random.default_rng(0).permutation(len(photos))
    images = [photos[i] if n % 3 < 2 else photos[i].rotate(90, expand=True) for n, i in enumerate(order)]
    loaded = load(save_all(tmp_path / "mixed", images))
    truth = read_views(sample)
    assert_true_cameras(loaded.views, [truth[i] for i in order])
    assert {view.lens.width for view in loaded.views} == {360, 480}


@pytest.mark.slow
def test_solve_repeats(sample, tmp_path, load):
    folder = shutil.copytree(sample / "images", tmp_path / "photos")
    first = load(folder)
    assert_true_cameras(first.views, read_views(sample))
    load(folder).assert_same(first)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_damaged_video_gives_a_message_or_frames(photos, tmp_path, damaged, suffix):
    path = write_video(tmp_path / f"clip{suffix}", [photo.reduce(10) for photo in photos[:6]], range(0, 600, 100))
    for _ in damaged(path, 60):
        try:
            frames = extract_frames(path, tmp_path, silent)
        except InputError as error:
            assert path.name in str(error)
        else:
            assert all(frame.path.is_file() and np.isfinite(frame.time) for frame in frames)
