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
from .stacking import higher_harmonics, in_parts

GZIP = bytes([0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 255])  # its header: deflate, with no name, time or system
# A PLY's axes are right, down, forward, and an SPZ's right, up, back: half a turn about x, which only changes signs.
AXES = np.array([1, -1, -1], np.float32)
HARMONICS = np.array([-1, -1, 1, -1, 1, 1, -1, 1, -1, 1, -1, -1, 1, -1, 1], np.float32)
OTHERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])


def write_spz(file: BinaryIO, sets: list[Splats]) -> None:
    """One gzip stream, of pieces that were compressed side by side."""
    file.write(GZIP)
    check = size = 0
    for plain, packed in _pieces(sets):
        file.write(packed)
        check, size = zlib.crc32(plain, check), size + len(plain)
    file.write(zlib.compress(b"", wbits=-15) + struct.pack("<II", check, size % 2**32))


def _pieces(sets: list[Splats]) -> Iterator[tuple[bytes, bytes]]:
    bits, bands = min(_fraction_bits(each.means) for each in sets), max(each.sh.shape[1] for each in sets)
    yield _deflated(struct.pack("<4sIIBBBB", b"NGSP", 3, sum(map(len, sets)), math.isqrt(bands) - 1, bits, 0, 0))
    signs = np.repeat(128 * HARMONICS[: bands - 1], 3).reshape(-1, 3)
    for pack in (
        lambda part: np.rint(part.means * (AXES * 2**bits)).astype("<i4", "C")[..., None].view(np.uint8)[..., :3],
        lambda part: _bytes(part.opacities * 255),
        lambda part: _bytes(part.sh[:, 0] * (0.15 * 255) + 127.5),
        lambda part: _bytes((np.log(part.scales.clip(min=1e-30)) + 10) * 16),
        lambda part: _smallest_three(np.column_stack([part.quats[:, 1:] * AXES, part.quats[:, 0]])),
        lambda part: _bytes(_by_splat(higher_harmonics(part, bands)) * signs + 128),
    ):
        yield from in_parts(sets, lambda part: _deflated(pack(part).tobytes()))  # noqa: B023, as it is used up at once


def _deflated(plain: bytes) -> tuple[bytes, bytes]:
    # Quantised numbers seldom repeat in runs, so looking for matches would take thrice the time and gain little.
    packer = zlib.compressobj(1, wbits=-15, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    return plain, packer.compress(plain) + packer.flush(zlib.Z_SYNC_FLUSH)


def _by_splat(sh: Floats) -> Floats:
    """Harmonics (N, K, 3) in that order in memory. Moving a triple as one item is thrice as fast."""
    return np.ascontiguousarray(sh.view("V12")).view(np.float32) if sh.strides[2] == sh.itemsize == 4 else sh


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
    xyzw = xyzw / np.sqrt(np.einsum("ni,ni->n", xyzw, xyzw))[:, None].clip(1e-30)
    largest = np.abs(xyzw).argmax(1)[:, None]
    others = np.take_along_axis(xyzw, OTHERS[largest[:, 0]], 1) * np.sign(np.take_along_axis(xyzw, largest, 1))
    codes = np.rint(np.abs(others) * (511 * math.sqrt(2))).clip(max=511).astype(np.int64) | (others < 0) << 9
    return (largest[:, 0] << 30 | codes[:, 0] << 20 | codes[:, 1] << 10 | codes[:, 2]).astype("<u4")
