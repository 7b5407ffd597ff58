"""Decoding photos to 8-bit sRGB."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from splatpick.core import limits
from splatpick.core.errors import InputError

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = limits.PIXELS  # Pillow's own limit is below a 200 MP phone's

# What Pillow and its plugins raise for a damaged file
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError)


def photo_size(path: Path) -> tuple[int, int]:
    """The size as stored, before any EXIF rotation. Refuses a photo that is too large to decode."""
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
        turn = solved_size is None or (solved_size[0] - solved_size[1]) * (width - height) < 0
        sideways = file.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        # JPEG decodes faster at a fraction of its size, but only one that divides it keeps the edges in place
        fraction = next(
            n for n in (8, 4, 2, 1) if n == 1 or (width % n == height % n == 0 and max(file.size) >= n * side)
        )
        if file.format in ("JPEG", "MPO"):
            file.draft(None, (width // fraction, height // fraction))
        image = _to_srgb(ImageOps.exif_transpose(file) if turn else file)
    return image, (height, width) if turn and sideways else (width, height)


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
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
