"""Writes the standard 3DGS PLY."""

from typing import BinaryIO

import numpy as np

from .splats import Splats

ROWS = 1 << 12  # written at a time, so that memory does not grow with the scene


def write_ply(file: BinaryIO, splats: Splats) -> None:
    rest = 3 * (splats.sh.shape[1] - 1)
    names = ["x", "y", "z", "nx", "ny", "nz", *_numbered("f_dc", 3), *_numbered("f_rest", rest)]
    names += ["opacity", *_numbered("scale", 3), *_numbered("rot", 4)]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(splats)}"]
    header += [*(f"property float {name}" for name in names), "end_header", ""]
    file.write("\n".join(header).encode())
    for start in range(0, len(splats), ROWS):
        part = splats[start : start + ROWS]
        opacities = part.opacities.clip(1e-7, 1 - 1e-7)[:, None]
        columns = [
            part.means,
            np.zeros_like(part.means),
            part.sh[:, 0],
            *part.sh[:, 1:].transpose(2, 0, 1),  # all of red's, then green's, then blue's
            np.log(opacities / (1 - opacities)),
            np.log(part.scales.clip(min=1e-30)),
            part.quats,
        ]
        file.write(np.ascontiguousarray(np.concatenate(columns, 1, dtype="<f4")))


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{i}" for i in range(count)]
