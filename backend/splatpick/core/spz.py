"""Writes SPZ version 3, which more programs read than version 4."""

import math
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from .arrays import Floats, Pixels
from .errors import InputError
from .splats import Splats

ROWS = 1 << 13  # packed at a time
# A PLY's axes are right, down, forward, and an SPZ's right, up, back: half a turn about x, which only changes signs.
AXES = np.array([1, -1, -1], np.float32)
HARMONICS = np.array([-1, -1, 1, -1, 1, 1, -1, 1, -1, 1, -1, -1, 1, -1, 1], np.float32)
OTHERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])


def write_spz(file: BinaryIO, splats: Splats) -> None:
    # Quantised numbers seldom repeat in runs, so looking for matches would take thrice the time and gain little.
    packer = zlib.compressobj(1, wbits=31, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    for piece in _pieces(splats):
        file.write(packer.compress(piece))
    file.write(packer.flush())


def _pieces(splats: Splats) -> Iterator[bytes]:
    bits, bands = _fraction_bits(splats.means), splats.sh.shape[1]
    yield struct.pack("<4sIIBBBB", b"NGSP", 3, len(splats), math.isqrt(bands) - 1, bits, 0, 0)
    signs = np.repeat(128 * HARMONICS[: bands - 1], 3).reshape(-1, 3)
    parts = [splats[start : start + ROWS] for start in range(0, len(splats), ROWS)]
    for pack in (
        lambda part: np.rint(part.means * (AXES * 2**bits)).astype("<i4", "C")[..., None].view(np.uint8)[..., :3],
        lambda part: _bytes(part.opacities * 255),
        lambda part: _bytes(part.sh[:, 0] * (0.15 * 255) + 127.5),
        lambda part: _bytes((np.log(part.scales.clip(min=1e-30)) + 10) * 16),
        lambda part: _smallest_three(np.column_stack([part.quats[:, 1:] * AXES, part.quats[:, 0]])),
        lambda part: _bytes(part.sh[:, 1:] * signs + 128),
    ):
        yield from (pack(part).tobytes() for part in parts)


def _fraction_bits(means: Floats) -> int:
    """As many of a position's 24 bits as the farthest splat leaves."""
    reach = float(max(means.max(initial=1), -means.min(initial=-1)))
    if not reach < 2**22:
        raise InputError(f"A splat lies {reach:g} from the origin, which SPZ cannot hold: write a PLY instead.")
    return 22 - math.floor(math.log2(reach * 1.001))


def _bytes(values: Floats) -> Pixels:
    return np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8)


def _smallest_three(xyzw: Floats) -> np.ndarray:
    """Which part is the largest, in 2 bits, then each other one as a sign and 9 bits."""
    largest = np.abs(xyzw).argmax(1)[:, None]
    others = np.take_along_axis(xyzw, OTHERS[largest[:, 0]], 1) * np.sign(np.take_along_axis(xyzw, largest, 1))
    codes = np.rint(np.abs(others) * (511 * math.sqrt(2))).clip(max=511).astype(np.int64) | (others < 0) << 9
    return (largest[:, 0] << 30 | codes[:, 0] << 20 | codes[:, 1] << 10 | codes[:, 2]).astype("<u4")
