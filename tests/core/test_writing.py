import gzip

import numpy as np
import pytest
from splatpick.core.export import export
from splatpick.core.stacking import ROWS, joined
from splatpick.formats import read_splats
from splatpick.render.check import random_splats


@pytest.mark.parametrize(("suffix", "error"), [("ply", 1e-5), ("spz", 0.04)])
@pytest.mark.parametrize("degrees", [(0, 0), (1, 3), (2, 0)])
def test_sets_of_any_degrees_are_read_back_as_one(tmp_path, suffix, error, degrees):
    sets = [random_splats(count, count, degree=degree) for count, degree in zip((ROWS + 5, 40), degrees)]
    for each in sets:
        each.sh[:] = each.sh.clip(-0.9, 0.9)
    path = export(sets, tmp_path / f"all.{suffix}")
    read, wanted = read_splats(path), joined(sets)
    for name in "means", "opacities", "sh":
        np.testing.assert_allclose(getattr(read, name), getattr(wanted, name), atol=error)
    np.testing.assert_allclose(read.scales, wanted.scales, rtol=error)
    np.testing.assert_allclose(np.abs((read.quats * wanted.quats).sum(1)), 1, atol=1e-4)
    assert suffix == "ply" or gzip.decompress(path.read_bytes()).startswith(b"NGSP")
