"""Any splat file in, sound splats in a PLY's axes out."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from zipfile import BadZipFile

import numpy as np
from PIL.Image import DecompressionBombError
from plyfile import PlyParseError

from ..core import limits
from ..core.errors import InputError
from ..core.events import Notice, Reporter, silent
from ..core.splats import Splats
from . import ply, sog, splat, spz

# Each has `count(path)`, which reads no more than a header, and `read(path)`.
READERS = {".ply": ply, ".spz": spz, ".sog": sog, ".splat": splat}
_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, EOFError, OSError, RuntimeError, SyntaxError)
_LIBRARIES = (PlyParseError, BadZipFile, DecompressionBombError, struct.error, zlib.error)


def is_splat_file(path: Path) -> bool:
    return _reader(path) is not None


def splat_files(path: Path) -> list[Path]:
    """The files that these splats are stored in."""
    with _blamed(path):
        return sog.files(path) if _reader(path) is sog else [path]


def check_header(path: Path) -> ModuleType:
    """Refuses at once what a header gives away, and returns the file's reader."""
    if not path.exists():
        raise InputError(f"There is no splat file at {path}.")
    if not (reader := _reader(path)):
        raise InputError(f"{path} is not a splat file: choose a PLY, SPZ, SOG or .splat file.")
    with _blamed(path):
        count = reader.count(path)
    limits.check_splats(count, path)
    if count < 1:
        raise InputError(f"{path} holds no splats.")
    return reader


def read_splats(path: Path, report: Reporter = silent) -> Splats:
    """In the file's order. Splats with values that cannot be drawn are dropped, and counted in a warning."""
    reader = check_header(path)
    with _blamed(path), np.errstate(all="ignore"):
        splats = Splats(*(np.ascontiguousarray(array, np.float32) for array in vars(reader.read(path)).values()))
        splats = replace(splats, quats=splats.quats / np.linalg.norm(splats.quats, axis=1, keepdims=True))
        sound = np.abs(splats.quats).max(1) > 0.4  # as any unit quaternion's is
        for array in vars(splats).values():
            sound &= (np.abs(array) < limits.FARTHEST).reshape(len(splats), -1).all(1)
    if not sound.any():
        raise InputError(f"Every splat of {path} has values that are not numbers: export it again.")
    if sound.all():
        return splats
    report(Notice(f"Dropped {(~sound).sum():,} broken splats of the {len(splats):,} in {path}.", warning=True))
    return splats[sound]


def _reader(path: Path) -> ModuleType | None:
    if sog.is_unpacked(path):
        return sog
    return None if path.is_dir() else READERS.get(path.suffix.lower())


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    """Readers index and reshape without checking first, so such an error is the file's fault."""
    try:
        yield
    except PermissionError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}).") from error
    except (*_DAMAGE, *_LIBRARIES) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged ({cause}): copy or export it again.") from error
