"""Niantic's SPZ: versions 2 and 3 are one gzip stream, and version 4 has a Zstandard stream for each attribute."""

import gzip
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from ..core.arrays import Pixels
from ..core.errors import InputError
from ..core.splats import Splats
from ..core.spz import AXES, HARMONICS
from .unpack import bit_fields, with_largest

HEADER = struct.Struct("<4sIIBBBB")


@dataclass(frozen=True)
class Header:
    version: int
    count: int
    degree: int
    fraction_bits: int

    @property
    def widths(self) -> list[int]:
        """Bytes of a splat's position, opacity, colour, scales, rotation and further harmonics."""
        return [9, 1, 3, 3, 3 if self.version == 2 else 4, 3 * (self.degree + 1) ** 2 - 3]


def count(path: Path) -> int:
    with _opened(path) as file:
        return _header(file, path).count


def read(path: Path) -> Splats:
    with _opened(path) as file:
        header = _header(file, path)
        streams = _streams(file, header) if header.version == 4 else _sections(file, header)
        places, alphas, colours, scales, turns, rest = (
            _table(data, header, w) for data, w in zip(streams, header.widths, strict=True)
        )
    words = np.pad(places.reshape(-1, 3, 3), [(0, 0), (0, 0), (1, 0)]).view("<i4")[..., 0]
    means = (words >> 8).astype(np.float32) * AXES * 0.5**header.fraction_bits
    if header.version == 2:
        xyz = turns / np.float32(127.5) - 1
        xyzw = np.column_stack([xyz, np.sqrt(np.maximum(0, 1 - (xyz**2).sum(1)))])
    else:
        fields = bit_fields(turns.view("<u4")[:, 0], 2, 1, 9, 1, 9, 1, 9)
        xyzw = with_largest(np.where(fields[:, 1::2], -1, 1) * fields[:, 2::2] / 511, fields[:, 0])
    bands = rest.reshape(header.count, rest.shape[1] // 3, 3)[:, : len(HARMONICS)] / np.float32(128) - 1
    sh = [(colours[:, None] / np.float32(255) - 0.5) / 0.15, bands * HARMONICS[: bands.shape[1], None]]
    quats = np.column_stack([xyzw[:, 3], xyzw[:, :3] * AXES])
    return Splats(means, quats, np.exp(scales / np.float32(16) - 10), alphas[:, 0] / 255, np.concatenate(sh, 1))


def _opened(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        plain = file.read(4) == b"NGSP"
    return path.open("rb") if plain else gzip.open(path)


def _header(file: BufferedIOBase, path: Path) -> Header:
    magic, version, number, degree, fraction_bits, _, _ = HEADER.unpack(file.read(HEADER.size))
    if magic != b"NGSP" or degree > 4 or fraction_bits > 24:
        raise ValueError("its header is not an SPZ file's")
    if version not in (2, 3, 4):
        raise InputError(f"{path} is SPZ version {version}, and only 2 to 4 are read: export it as a PLY.")
    return Header(version, number, degree, fraction_bits)


def _sections(file: BufferedIOBase, header: Header) -> Iterator[bytes]:
    yield from (file.read(header.count * width) for width in header.widths)
    file.read(1 << 20)  # reaching the end checks gzip's checksum


def _streams(file: BufferedIOBase, header: Header) -> Iterator[bytes]:
    from compression import zstd  # GPU hosts' Python has none

    file.seek(*struct.unpack("<I", file.read(4)))
    sizes = [struct.unpack("<QQ", file.read(16))[0] if width else 0 for width in header.widths]
    for size, width in zip(sizes, header.widths):
        most = header.count * width
        try:
            yield zstd.ZstdDecompressor().decompress(file.read(min(size, 2 * most + 1024)), most)
        except zstd.ZstdError as error:
            raise ValueError(error) from error


def _table(data: bytes, header: Header, width: int) -> Pixels:
    if len(data) < header.count * width:
        raise EOFError(f"its header promises {header.count:,} splats, but it ends too soon")
    return np.frombuffer(data, np.uint8).reshape(header.count, width)
