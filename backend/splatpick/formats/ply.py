"""The standard 3DGS PLY."""

from typing import BinaryIO

import numpy as np
from plyfile import PlyData, PlyElement

from ..core.splats import Splats

ROWS = 1 << 14  # written at a time, so that memory does not grow with the scene


def write_ply(file: BinaryIO, splats: Splats) -> None:
    rest = 3 * (splats.sh.shape[1] - 1)
    names = ["x", "y", "z", "nx", "ny", "nz", *_numbered("f_dc", 3), *_numbered("f_rest", rest)]
    names += ["opacity", *_numbered("scale", 3), *_numbered("rot", 4)]
    # plyfile writes the header. It would want all the rows in memory, so it sees one, repeated.
    row = np.zeros(1, [(name, "<f4") for name in names])
    header = PlyData([PlyElement.describe(np.broadcast_to(row, len(splats)), "vertex")], byte_order="<").header
    file.write(f"{header}\n".encode())
    for start in range(0, len(splats), ROWS):
        part = splats[start : start + ROWS]
        opacities = part.opacities.clip(1e-7, 1 - 1e-7)[:, None]
        columns = [
            part.means,
            np.zeros_like(part.means),
            part.sh[:, 0],
            part.sh[:, 1:].mT.reshape(len(part), rest),  # all of red's, then green's, then blue's
            np.log(opacities / (1 - opacities)),
            np.log(part.scales.clip(min=1e-30)),
            part.quats,
        ]
        file.write(np.ascontiguousarray(np.concatenate(columns, 1, dtype="<f4")))


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{i}" for i in range(count)]
