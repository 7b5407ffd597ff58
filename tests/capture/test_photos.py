import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from splatpick.capture.photos import read_photo


def rewrite(root, suffix, change, **options):
    for photo in list((root / "images").iterdir()):
        image = change(Image.open(photo).copy())
        photo.unlink()
        image.save(photo.with_suffix(suffix), **options)


def turned_exif():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return exif


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".heic", ".webp"])
def test_formats(clean, posed, load, suffix):
    rewrite(posed, suffix, lambda image: image)
    load(posed).assert_same(clean, levels=3)


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(np.full((4, 4), 100 * 257, np.uint16)).save(tmp_path / "grey.png")
    assert read_photo(tmp_path / "grey.png", 4)[0].getpixel((0, 0)) == (100, 100, 100)


def test_colour_profile_is_applied(tmp_path):
    # Swapping two tags' names gives a profile in which the first channel is green
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"_XYZ").replace(b"gXYZ", b"rXYZ").replace(b"_XYZ", b"gXYZ")
    Image.new("RGB", (4, 4), (200, 0, 0)).save(tmp_path / "odd.png", icc_profile=profile)
    assert read_photo(tmp_path / "odd.png", 4)[0].getpixel((0, 0)) == pytest.approx((0, 200, 0), abs=2)


def test_only_real_transparency_is_kept(posed, load):
    rewrite(posed, ".png", lambda image: image.convert("RGBA"))
    image = Image.open(posed / "images/photo_01.png").copy()
    image.paste((0, 0, 0, 0), (0, 0, 100, 360))
    image.save(posed / "images/photo_01.png")
    loaded = load(posed)
    assert loaded.photo(0)[90, [10, 200], 3].tolist() == [0, 255]
    assert loaded.photo(1).shape == (180, 240, 3)


def test_solve_that_saw_the_photos_upright(clean, posed, load):
    rewrite(posed, ".png", lambda image: image.rotate(90, expand=True), exif=turned_exif())
    load(posed).assert_same(clean, 1)


def test_solve_that_ignored_the_rotation_tag(clean, posed, load):
    rewrite(posed, ".png", lambda image: image, exif=turned_exif())
    load(posed).assert_same(clean, 1)


def test_new_solve_sees_the_photo_upright(sample, tmp_path):
    upright = Image.open(sample / "images/photo_01.jpg")
    upright.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=turned_exif(), quality=95)
    image, size = read_photo(tmp_path / "turned.jpg", 120)
    assert (image.size, size) == ((120, 90), (480, 360))
    assert np.abs(np.asarray(image, float) - upright.reduce(4)).mean() < 3
