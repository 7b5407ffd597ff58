"""The 3DGS PLY, in any order and encoding, and PlayCanvas's compressed one.

gsply reads neither ASCII, nor other orders, nor the compressed files from before colours had ranges.
"""

import io
import re
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from plyfile import PlyData, PlyListProperty

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.splats import SH_DC, Splats
from ..core.spz import OTHERS
from .decoded import sigmoid

LONGEST_HEADER = 1 << 18
FLAT = 1e-4  # a 2DGS splat's thickness, as a share of its width
CHUNK = 256  # splats of a compressed PLY that share their ranges
_ELEMENT = re.compile(rb"(?m)^(\s*element\s+\S+\s+)(\d+)")


def count(path: Path) -> int:
    return _header(path)[1]["vertex"]


def read(path: Path) -> Splats:
    header, counts, start = _header(path)
    tables = {}
    with path.open("rb") as file:  # plyfile would parse text one value at a time
        file.seek(start)
        for element in (element for element in header if counts[element.name]):
            rows, row = counts[element.name], element.dtype(header.byte_order)
            table = np.loadtxt(file, row, max_rows=rows, ndmin=1) if header.text else np.fromfile(file, row, rows)
            if len(table) < rows:
                raise EOFError("it ends too soon")
            tables[element.name] = table
    return _compressed(tables) if "packed_position" in header["vertex"] else _plain(tables["vertex"])


def _header(path: Path) -> tuple[PlyData, dict[str, int], int]:
    """The elements without their rows, how many rows each has, and where those start."""
    with path.open("rb") as file:
        text = re.match(rb"(?s)ply.*?end_header[ \t]*\r?\n", file.read(LONGEST_HEADER))
    if not text:
        raise ValueError("it has no PLY header")
    # plyfile reads a header only together with its rows, and only if its comments are ASCII.
    header = PlyData.read(io.BytesIO(_ELEMENT.sub(rb"\g<1>0", re.sub(rb"[\x80-\xff]", b"?", text[0]))))
    counts = {element.name: int(found[1]) for element, found in zip(header, _ELEMENT.findall(text[0]))}
    if "vertex" not in header or not ("packed_position" in header["vertex"] or "scale_0" in header["vertex"]):
        kind = "a mesh" if counts.get("face") else "a plain point cloud"
        raise InputError(f"{path} is {kind}, not Gaussian splats: export the scan as splats.")
    promised = text.end()
    for element in header:
        if counts[element.name] and (
            not element.properties or any(isinstance(p, PlyListProperty) for p in element.properties)
        ):
            raise ValueError(f"its element {element.name} is no table of numbers")
        promised += counts[element.name] * (2 * len(element.properties) if header.text else element.dtype().itemsize)
    if path.stat().st_size < promised - header.text:
        raise EOFError(f"its header promises {counts['vertex']:,} splats, but it ends too soon")
    return header, counts, text.end()


def _plain(rows: np.ndarray) -> Splats:
    names = rows.dtype.names or ()
    if "f_dc_0" in names:
        colours = _numbered(rows, "f_dc", 3)
    else:  # as Nerfstudio writes splats without harmonics
        colours = (_columns(rows, "red", "green", "blue") / 255 - 0.5) / SH_DC
    scales = np.exp(_numbered(rows, "scale", 3 if "scale_2" in names else 2))
    if scales.shape[1] == 2:
        scales = np.column_stack([scales, FLAT * scales.min(1)])
    opacities = sigmoid(_columns(rows, "opacity")[:, 0])
    return Splats(
        _columns(rows, *"xyz"), _numbered(rows, "rot", 4), scales, opacities, _harmonics(colours, _rest(rows))
    )


def _compressed(tables: dict[str, np.ndarray]) -> Splats:
    rows, chunks = tables["vertex"], tables["chunk"]
    owners = np.arange(len(rows)) // CHUNK

    def shares(name: str, *widths: int) -> Floats:
        """Bit fields, from the highest down, each from 0 to 1."""
        shifts, tops = np.cumsum((0, *widths[:0:-1]))[::-1].astype(np.uint32), (1 << np.array(widths, np.uint32)) - 1
        return (rows[f"packed_{name}"][:, None] >> shifts & tops) / tops.astype(np.float32)

    def ranged(values: Floats, *names: str) -> Floats:
        low, high = (_columns(chunks, *(f"{end}_{name}" for name in names))[owners] for end in ("min", "max"))
        return (low + (high - low) * values).astype(np.float32)

    means = ranged(shares("position", 11, 10, 11), *"xyz")
    scales = np.exp(ranged(shares("scale", 11, 10, 11), "scale_x", "scale_y", "scale_z"))
    smallest = (2 * shares("rotation", 10, 10, 10) - 1) * 0.5**0.5  # the top two bits say which part is left out
    quats = np.repeat(np.sqrt(np.maximum(0, 1 - (smallest**2).sum(1, keepdims=True))), 4, axis=1)
    np.put_along_axis(quats, OTHERS[rows["packed_rotation"] >> 30], smallest, 1)
    rgba = shares("color", 8, 8, 8, 8)
    colours = ranged(rgba[:, :3], *"rgb") if "min_r" in (chunks.dtype.names or ()) else rgba[:, :3]
    rest = (_rest(tables["sh"]) + 0.5) / 32 - 4 if "sh" in tables else np.empty((len(rows), 0))
    return Splats(means, quats, scales, rgba[:, 3], _harmonics((colours - 0.5) / SH_DC, rest))


def _harmonics(colours: Floats, rest: Floats) -> Floats:
    """`rest` has all of red's, then green's, then blue's. Degrees above 3 are left out."""
    if rest.shape[1] not in (0, 9, 24, 45, 72):
        raise ValueError(f"{rest.shape[1]} f_rest properties make no degree of harmonics")
    bands = rest.reshape(len(rest), 3, rest.shape[1] // 3).mT
    return np.concatenate([colours[:, None], bands[:, :15]], 1, dtype=np.float32)


def _rest(rows: np.ndarray) -> Floats:
    number = sum(name.startswith("f_rest_") for name in rows.dtype.names or ())
    return _numbered(rows, "f_rest", number) if number else np.empty((len(rows), 0))


def _numbered(rows: np.ndarray, prefix: str, number: int) -> Floats:
    return _columns(rows, *(f"{prefix}_{i}" for i in range(number)))


def _columns(rows: np.ndarray, *names: str) -> Floats:
    return np.asarray(structured_to_unstructured(rows[list(names)], np.float32, copy=True))
