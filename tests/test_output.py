from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plyfile import PlyData
from scipy.special import expit
from splatpick.core.cameras import View
from splatpick.core.export import export
from splatpick.core.files import file_names
from splatpick.output.pictures import view_paths
from splatpick.render.check import random_splats


@pytest.mark.parametrize(("count", "degree"), [(1, 0), (7, 1), (40_000, 2), (100, 3)])
def test_a_ply_holds_the_splats_in_the_standard_layout(tmp_path, count, degree):
    splats = random_splats(count, degree, degree=degree)
    rows = PlyData.read(export(splats, tmp_path / "a.ply"))["vertex"]
    higher = splats.sh.shape[1] - 1
    expected = {
        "x": splats.means[:, 0],
        "z": splats.means[:, 2],
        "rot_0": splats.quats[:, 0],
        "f_dc_2": splats.sh[:, 0, 2],
    }
    expected |= {f"f_rest_{c * higher + k}": splats.sh[:, k + 1, c] for c in range(3) for k in range(higher)}
    for name, values in expected.items():
        np.testing.assert_equal(np.array(rows[name]), values)
    np.testing.assert_allclose(expit(rows["opacity"]), splats.opacities, rtol=1e-5)
    np.testing.assert_allclose(np.exp(rows["scale_1"]), splats.scales[:, 1], rtol=1e-5)


def test_names_keep_what_they_can():
    texts = ["Cheez-It box", "バナナ", "a/b", "a:b", "../x", "CON", "Mug", "mug", "Mug"]
    assert file_names(texts) == ["Cheez-It box", "バナナ", "a_b", "a_b (2)", "_._x", "_CON", "Mug", "mug (2)", "Mug"]


@settings(derandomize=True)
@given(st.lists(st.text(max_size=300), unique=True))
def test_any_texts_give_distinct_names_inside_the_folder(texts):
    names = file_names(texts)
    assert len({name.casefold() for name in names}) == len(texts)
    assert all(Path(name).name == name and name != ".." and len(name.encode()) < 240 for name in names)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["images/a.1.jpg", "images/b.jpg"], ["a.1", "b"]),
        (["images/left/1.jpg", "images/right/1.jpg"], ["left/1", "right/1"]),
        (["a.jpg", "a.png"], ["a.jpg", "a.png"]),
        (["../../a.jpg", "b.jpg"], ["__/__/a", "b"]),
    ],
)
def test_each_photo_gets_its_own_folder(names, expected):
    assert view_paths([View(name, None, None) for name in names]) == [Path(path) for path in expected]
