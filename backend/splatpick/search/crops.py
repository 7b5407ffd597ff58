"""The pictures of an object that CLIP sees."""

import numpy as np
from PIL import Image, ImageFilter
from scipy.ndimage import distance_transform_cdt

from ..core.arrays import Bools, Floats

MARGIN = 0.15  # of the object's size, on each side
PATCH = 1.5  # a patch's size, in that of the largest square inside its mask
GREY = (128, 128, 128)


def _around(photo: Image.Image, mask: Bools) -> tuple[Floats, float, Floats]:
    """The middle of a square round the mask, half its edge, and the photo's pixels in each of the mask's."""
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    scale = np.divide(photo.size, mask.shape[::-1])
    low, high = np.array([columns[0], rows[0]]) * scale, (np.array([columns[-1], rows[-1]]) + 1) * scale
    return (low + high) / 2, min((high - low).max() * (0.5 + MARGIN), max(photo.size) / 2), scale


def cut_out(photo: Image.Image, mask: Bools, side: int, on_black: bool) -> Image.Image:
    """A square around the mask, which may have any size. Blurred, grey surroundings help CLIP more than black."""
    middle, reach, scale = _around(photo, mask)
    box = np.array([middle - reach, middle + reach])

    def square(image: Image.Image, box: np.ndarray, fill: int | tuple[int, ...]) -> Image.Image:
        step = max(1, int((box[1, 0] - box[0, 0]) / side))  # `transform` does not filter when it shrinks
        extent = (box / step).ravel().tolist()
        return image.reduce(step).transform(
            (side, side), Image.Transform.EXTENT, extent, Image.Resampling.BICUBIC, fillcolor=fill
        )

    picture, matte = square(photo, box, GREY), square(Image.fromarray(mask.astype(np.uint8) * 255), box / scale, 0)
    if on_black:
        return Image.composite(picture, Image.new("RGB", picture.size), matte)
    blurred = picture.convert("L").filter(ImageFilter.GaussianBlur(side / 40)).convert("RGB")
    return Image.composite(picture, blurred, matte)


def untouched(photo: Image.Image, mask: Bools, side: int) -> tuple[Image.Image, Floats]:
    """The same square as it is, moved to lie within the photo, and the mask's share (side, side) of each pixel."""
    middle, reach, scale = _around(photo, mask)
    size = np.minimum(2 * reach, photo.size)
    low = np.clip(middle - size / 2, 0, photo.size - size)

    def square(image: Image.Image, scale: Floats | int, resample: Image.Resampling) -> Image.Image:
        return image.resize((side, side), resample, (*low / scale, *np.minimum((low + size) / scale, image.size)))

    matte = square(Image.fromarray(mask.astype(np.float32)), scale, Image.Resampling.BILINEAR)
    return square(photo, 1, Image.Resampling.BICUBIC), np.asarray(matte)


def patch_of(mask: Bools) -> Bools:
    """The mask around its widest open area. A picture of a whole lawn would mostly show what stands on it."""
    depths = distance_transform_cdt(np.pad(mask, 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depths.argmax(), mask.shape)
    reach = max(round(PATCH * depths[row, column]), max(mask.shape) // 10)
    window = np.zeros_like(mask)
    window[max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1] = True
    return mask & window
