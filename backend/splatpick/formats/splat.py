"""The headerless `.splat` file of web viewers."""

from pathlib import Path

import numpy as np

from ..core.splats import SH_DC, Splats

ROW = np.dtype([("mean", "<f4", 3), ("scale", "<f4", 3), ("rgba", "u1", 4), ("quat", "u1", 4)])


def count(path: Path) -> int:
    rows, rest = divmod(path.stat().st_size, ROW.itemsize)
    if rest:
        raise EOFError("it ends in the middle of a splat")
    return rows


def read(path: Path) -> Splats:
    rows = np.fromfile(path, ROW)
    rgba = rows["rgba"] / np.float32(255)
    quats = rows["quat"] - np.float32(128)
    return Splats(rows["mean"], quats, np.abs(rows["scale"]), rgba[:, 3], (rgba[:, None, :3] - 0.5) / SH_DC)
