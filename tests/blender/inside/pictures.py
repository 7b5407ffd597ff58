import bpy
import numpy as np


def read_picture(path):
    """(H, W, 4) sRGB from 0 to 1, over black."""
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels).reshape(image.size[1], image.size[0], 4)[::-1]
    pixels[..., :3] *= pixels[..., 3:]
    return pixels


def psnr(a, b):
    return -10 * np.log10(np.mean((a - b) ** 2) + 1e-12)
