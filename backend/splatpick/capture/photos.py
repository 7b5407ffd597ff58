"""Decoding photos to 8-bit sRGB."""

import io
import struct
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms

from splatpick.core import limits
from splatpick.core.errors import InputError

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = limits.PIXELS  # Pillow's own limit is below a 200 MP phone's

# What Pillow and its plugins raise for a damaged file
UNREADABLE = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    SyntaxError,
    EOFError,
    RuntimeError,
    struct.error,
    Image.DecompressionBombError,
)
_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# By the number of their primaries, which a HEIC may give instead of a profile
_NAMED_PROFILES: dict[int, Literal["rec2020", "displayp3"]] = {9: "rec2020", 12: "displayp3"}


def photo_size(path: Path) -> tuple[int, int]:
    """The size that the header gives. Refuses a photo that is too large to decode."""
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(path) as image,
        ):
            return image.size
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise InputError(f"{path} is past the limit of {limits.PIXELS // 10**6} megapixels: scale it down.") from None


def camera_tags(path: Path) -> tuple[str, int | None]:
    """A text that photos from one camera at one zoom share, and their 35 mm equivalent focal length if known."""
    with Image.open(path) as image:
        exif = image.getexif()
        details = exif.get_ifd(ExifTags.IFD.Exif)
    equivalent = details.get(ExifTags.Base.FocalLengthIn35mmFilm)
    tags = exif.get(ExifTags.Base.Make), exif.get(ExifTags.Base.Model), details.get(ExifTags.Base.FocalLength)
    return repr((*tags, equivalent)), equivalent if isinstance(equivalent, int) else None


def read_photo(
    path: Path, side: int, solved_size: tuple[int, int] | None = None
) -> tuple[Image.Image, tuple[int, int]]:
    """The photo as RGB, or RGBA if some of it is transparent, and its full size.

    It may come smaller than that, but with no less than `side` pixels along its longer edge. It is turned as a viewer
    shows it, unless `solved_size` has the shape in which it is stored: most solvers ignore EXIF rotation.
    """
    with Image.open(path) as file:
        width, height = file.size
        orientation = file.info.get("original_orientation") or file.getexif().get(ExifTags.Base.Orientation)
        # JPEG decodes faster at a fraction of its size, but only one that divides it keeps the edges in place
        fraction = next(
            n for n in (8, 4, 2, 1) if n == 1 or (width % n == height % n == 0 and max(file.size) >= n * side)
        )
        if file.format in ("JPEG", "MPO"):
            file.draft(None, (width // fraction, height // fraction))
        image = _to_srgb(file)
    if orientation in _TURNS:
        if file.format in ("HEIF", "TIFF"):  # their decoders have turned it already
            image = image.transpose(_TURNS[{6: 8, 8: 6}.get(orientation, orientation)])
        if not solved_size or (solved_size[0] - solved_size[1]) * (image.width - image.height) < 0:
            image = image.transpose(_TURNS[orientation])
    long, short = max(width, height), min(width, height)
    return image, (long, short) if image.width > image.height else (short, long)


def _named_profile(image: Image.Image) -> bytes | None:
    if not (name := _NAMED_PROFILES.get(image.info.get("nclx_profile", {}).get("color_primaries"))):
        return None
    from imagecodecs import cms_profile  # only here, as GPU hosts lack it

    return cms_profile(name)


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile") or _named_profile(image)
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    colour = image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # a grey or damaged profile says nothing about RGB
            srgb = ImageCms.createProfile("sRGB")
            colour = ImageCms.profileToProfile(colour, io.BytesIO(profile), srgb) or colour
    if alpha and alpha.getextrema() != (255, 255):
        colour.putalpha(alpha)
    colour.info = {}
    return colour
