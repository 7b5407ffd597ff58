"""Writes the standard 3DGS PLY."""

from functools import partial
from typing import BinaryIO

import numpy as np

from .arrays import Floats
from .splats import Splats
from .stacking import higher_harmonics, in_parts


def write_ply(file: BinaryIO, sets: list[Splats]) -> None:
    bands = max(each.sh.shape[1] for each in sets)
    names = ["x", "y", "z", "nx", "ny", "nz", *_numbered("f_dc", 3), *_numbered("f_rest", 3 * (bands - 1))]
    names += ["opacity", *_numbered("scale", 3), *_numbered("rot", 4)]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {sum(map(len, sets))}"]
    header += [*(f"property float {name}" for name in names), "end_header", ""]
    file.write("\n".join(header).encode())
    for rows in in_parts(sets, partial(_rows, bands=bands)):
        file.write(rows.data)


def _rows(part: Splats, bands: int) -> Floats:
    opacities = part.opacities.clip(1e-7, 1 - 1e-7)[:, None]
    columns = [
        part.means,
        np.zeros_like(part.means),
        part.sh[:, 0],
        *higher_harmonics(part, bands).transpose(2, 0, 1),  # all of red's, then green's, then blue's
        np.log(opacities / (1 - opacities)),
        np.log(part.scales.clip(min=1e-30)),
        part.quats,
    ]
    return np.concatenate(columns, 1, np.empty((len(part), 3 * bands + 14), "<f4"))


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{i}" for i in range(count)]
