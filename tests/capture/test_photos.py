import shutil
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image
from splatpick.capture.photos import read_photo
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.inputs import check_inputs
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.stills import colour_picture
from splatpick.train.phases import train_colour
from splatpick.train.photos import Photos
from splatpick.train.settings import Training


def rewrite(root, suffix, change, **options):
    for photo in list((root / "images").iterdir()):
        image = change(Image.open(photo).copy())
        photo.unlink()
        image.save(photo.with_suffix(suffix), **options)


def turned_exif(orientation=6):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif.tobytes()


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".heic", ".webp"])
def test_formats(clean, posed, load, suffix):
    rewrite(posed, suffix, lambda image: image)
    load(posed).assert_same(clean, levels=3)


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(np.full((4, 4), 100 * 257, np.uint16)).save(tmp_path / "grey.png")
    assert read_photo(tmp_path / "grey.png", 4)[0].getpixel((0, 0)) == (100, 100, 100)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_sixteen_bit_colour(clean, posed, load, suffix):
    for photo in list((posed / "images").iterdir()):
        imagecodecs.imwrite(photo.with_suffix(suffix), np.asarray(Image.open(photo)) * np.uint16(257))
        photo.unlink()
    load(posed).assert_same(clean)


def test_greyscale(posed, load):
    rewrite(posed, ".png", lambda image: image.convert("L").convert("RGB"))
    expected = load(posed)
    rewrite(posed, ".png", lambda image: image.convert("L"), icc_profile=imagecodecs.cms_profile("sgray"))
    load(posed).assert_same(expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {"icc_profile": imagecodecs.cms_profile("displayp3")}),
        ("a.heic", {"icc_profile": imagecodecs.cms_profile("displayp3")}),
        ("a.heic", {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 6}),
    ],
)
def test_display_p3_becomes_srgb(tmp_path, name, options):
    Image.new("RGB", (64, 64), (187, 105, 62)).save(tmp_path / name, quality=100, **options)
    assert read_photo(tmp_path / name, 64)[0].getpixel((9, 9)) == pytest.approx((200, 100, 50), abs=3)


def test_only_real_transparency_is_kept(posed, load):
    rewrite(posed, ".png", lambda image: image.convert("RGBA"))
    image = Image.open(posed / "images/photo_01.png").copy()
    image.paste((0, 0, 0, 0), (0, 0, 100, 360))
    image.save(posed / "images/photo_01.png")
    loaded = load(posed)
    assert loaded.photo(0)[90, [10, 200], 3].tolist() == [0, 255]
    assert loaded.photo(1).shape == (180, 240, 3)


def test_transparent_pixels_train_as_empty_and_black_ones_as_solid(sample, sample_truth, tmp_path, load):
    root = shutil.copytree(sample, tmp_path / "cut out")
    for photo in list((root / "images").iterdir()):
        things = np.asarray(Image.open(sample_truth / "masks" / f"{photo.stem}.png")) > 0
        Image.fromarray(things[..., None] * np.uint8([0, 0, 0, 255])).save(photo.with_suffix(".png"))
        photo.unlink()
    loaded = load(root, 96)
    settings = Training(300, 300, identity_steps=0, small_steps=0, budget=4000, seeds=3000, depth_views=8)
    splats = train_colour(Photos(loaded.folder, loaded.capture), CpuRenderer(), settings, silent)
    alpha, expected = colour_picture(splats, loaded.views[5].camera)[..., 3], loaded.photo(5)[..., 3]
    assert alpha[expected == 0].mean() < 0.05
    assert alpha[expected == 255].mean() > 0.9


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".heic"])
def test_solve_that_saw_the_photos_upright(clean, posed, load, suffix):
    rewrite(posed, suffix, lambda image: image.rotate(90, expand=True), exif=turned_exif())
    load(posed).assert_same(clean, 3)


@pytest.mark.parametrize(
    ("suffix", "orientation"), [*((".jpg", n) for n in range(2, 9)), (".tiff", 6), (".heic", 6), (".heic", 8)]
)
def test_solve_that_ignored_the_rotation_tag(clean, posed, load, suffix, orientation):
    rewrite(posed, suffix, lambda image: image, exif=turned_exif(orientation))
    load(posed).assert_same(clean, 3)


def test_new_solve_sees_the_photo_upright(sample, tmp_path):
    upright = Image.open(sample / "images/photo_01.jpg")
    upright.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=turned_exif(), quality=95)
    image, size = read_photo(tmp_path / "turned.jpg", 120)
    assert (image.size, size) == ((120, 90), (480, 360))
    assert np.abs(np.asarray(image, float) - upright.reduce(4)).mean() < 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tiff", ".heic", ".webp"])
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_photo_is_read_or_skipped(posed, load, damaged, suffix):
    rewrite(posed, suffix, lambda image: image.reduce(10), exif=turned_exif(1))
    for _ in damaged(posed / f"images/photo_02{suffix}", 30):
        try:
            check_inputs(posed, None)
        except InputError as error:
            assert "megapixels" in str(error)
            continue
        loaded = load(posed)
        assert len(loaded.views) == 4 or "Skipped images/photo_02" in loaded.notices[0]


def test_memory_does_not_grow_with_the_number_of_large_photos(posed, tmp_path):
    """Decoded, each would take 36 MB, and 0.5 MB at training size."""
    Image.open(posed / "images/photo_01.jpg").resize((4000, 3000)).save(tmp_path / "large.jpg")
    code = """
import sys, pathlib, resource, splatpick.capture
splatpick.capture.load_capture(*map(pathlib.Path, sys.argv[1:]), 400, lambda _: None)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10))
"""

    def megabytes(count):
        for photo in (posed / "images").iterdir():
            photo.unlink()
        for number in range(count):
            (posed / f"images/{number}.jpg").hardlink_to(tmp_path / "large.jpg")
        lines = (f"{number} 1 0 0 0 {number} 0 0 1 {number}.jpg\n\n" for number in range(count))
        (posed / "sparse/0/images.txt").write_text("".join(lines))
        # A process inherits its parent's peak, so a small one starts it.
        launcher = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]], check=True)"
        return int(subprocess.check_output([sys.executable, "-c", launcher, code, posed, tmp_path / str(count)]))

    assert megabytes(100) < megabytes(16) + 20
