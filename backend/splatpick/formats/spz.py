"""Niantic's SPZ, versions 2 to 4. gsply decodes it."""

import gzip
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.splats import Splats
from ..core.spz import AXES, HARMONICS
from .decoded import from_gsply

HEADER = struct.Struct("<4sIIB")


def count(path: Path) -> int:
    with path.open("rb") as file:
        start = file.read(HEADER.size)
    if not start.startswith(b"NGSP"):  # before version 4, the header is compressed too
        with gzip.open(path) as unpacked:
            start = unpacked.read(HEADER.size)
    magic, version, number, degree = HEADER.unpack(start)
    if magic != b"NGSP":
        raise ValueError("its header is not an SPZ file's")
    if version not in (2, 3, 4) or degree > 3:
        kind = f"SPZ version {version} with harmonics of degree {degree}"
        raise InputError(f"{path} is {kind}, and only versions 2 to 4 up to degree 3 are read: export it as a PLY.")
    return number


def read(path: Path) -> Splats:
    from gsply import read_spz  # takes longer to import than a refusal may
    from zstandard import ZstdError

    try:
        splats = from_gsply(read_spz(path))
    except ZstdError as error:
        raise ValueError(error) from error
    quats, signs = splats.quats * np.insert(AXES, 0, 1), np.insert(HARMONICS, 0, 1)[: splats.sh.shape[1], None]
    return replace(splats, means=splats.means * AXES, quats=quats, sh=splats.sh * signs)
