"""Splat files. GaussForge, which shares no code with the readers, writes the compressed ones."""

import gzip
import io
import json
import struct
import zipfile
from dataclasses import asdict, replace

import numpy as np
import pytest
from gaussforge import GaussForge
from numpy.lib.recfunctions import append_fields, drop_fields, repack_fields
from PIL import Image
from plyfile import PlyData, PlyElement
from scipy.spatial import KDTree
from splatpick.core import limits
from splatpick.core.errors import InputError
from splatpick.core.export import export
from splatpick.core.splats import SH_DC, Splats
from splatpick.formats import is_splat_file, read_splats, splat_files


def made_up(count=300, degree=2):
    random = np.random.default_rng(degree)
    quats = random.normal(size=(count, 4))
    arrays = (
        random.uniform(-3, 3, (count, 3)),
        quats / np.linalg.norm(quats, axis=1, keepdims=True),
        np.exp(random.uniform(-5, -2, (count, 3))),
        random.uniform(0.05, 0.95, count),
        random.uniform(-0.5, 0.5, (count, (degree + 1) ** 2, 3)),
    )
    return Splats(*(array.astype(np.float32) for array in arrays))


def assert_close(found, expected, means=1e-6, turn=1e-6, scales=1e-5, opacities=1e-6, sh=1e-6):
    """Compressing sorts the splats, so each is compared with the nearest."""
    assert len(found) == len(expected)
    found = found[KDTree(found.means).query(expected.means)[1]]
    np.testing.assert_allclose(found.means, expected.means, atol=means)
    np.testing.assert_allclose(np.abs((found.quats * expected.quats).sum(1)), 1, atol=turn)
    np.testing.assert_allclose(found.scales, expected.scales, rtol=scales)
    np.testing.assert_allclose(found.opacities, expected.opacities, atol=opacities)
    np.testing.assert_allclose(found.sh, expected.sh[:, : found.sh.shape[1]], atol=sh)


def rows_of(splats, folder):
    return np.array(PlyData.read(export(splats, folder / "clean.ply"))["vertex"].data)


def write_rows(path, rows, *others, **options):
    PlyData([PlyElement.describe(repack_fields(rows), "vertex"), *others], **options).write(path)
    return path


def converted(splats, folder, kind, **options):
    plain, path = export(splats, folder / "clean.ply").read_bytes(), folder / f"splats.{kind}"
    path.write_bytes(GaussForge().convert(plain, "ply", kind, **options)["data"])
    return path


def unpacked(sog):
    with zipfile.ZipFile(sog) as archive:
        archive.extractall(sog.with_suffix(""))
    return sog.with_suffix("")


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("options", [{}, {"text": True}, {"byte_order": ">"}])
def test_ply_with_extra_and_reordered_properties(tmp_path, degree, options):
    splats = made_up(40, degree)
    rows = append_fields(rows_of(splats, tmp_path), "label", np.arange(40, dtype="u1"), usemask=False)
    names = np.random.default_rng(0).permutation(rows.dtype.names).tolist()
    camera = PlyElement.describe(np.zeros(2, [("intrinsic", "f8")]), "camera")
    found = read_splats(write_rows(tmp_path / "a.PLY", rows[names], camera, **options))
    assert found.sh.shape == splats.sh.shape
    assert_close(found, splats)
    np.testing.assert_array_equal(found.means, splats.means)


def test_ascii_ply_from_windows_with_a_comment_in_any_language(tmp_path):
    path = write_rows(tmp_path / "a.ply", rows_of(made_up(5), tmp_path), text=True)
    path.write_bytes(path.read_bytes().replace(b"1.0\n", "1.0\ncomment 写真\n".encode(), 1).replace(b"\n", b"\r\n"))
    assert_close(read_splats(path), made_up(5))


def test_ply_with_plain_colours(tmp_path):
    rows = drop_fields(rows_of(made_up(5, 0), tmp_path), ["f_dc_0", "f_dc_1", "f_dc_2"])
    rows = append_fields(rows, ["red", "green", "blue"], [np.full(5, n, "u1") for n in (255, 51, 0)], usemask=False)
    colours = 0.5 + SH_DC * read_splats(write_rows(tmp_path / "a.ply", rows)).sh[:, 0]
    np.testing.assert_allclose(colours, [[1, 0.2, 0]] * 5, atol=1e-6)


def test_two_scales_make_flat_splats(tmp_path):
    found = read_splats(write_rows(tmp_path / "a.ply", drop_fields(rows_of(made_up(), tmp_path), "scale_2")))
    np.testing.assert_allclose(found.scales[:, :2], made_up().scales[:, :2], rtol=1e-5)
    assert (found.scales[:, 2] < 1e-3 * found.scales[:, :2].min(1)).all()
    assert found.scales.min() > 0


def test_infinite_opacity_is_opaque_and_broken_splats_are_counted(tmp_path):
    rows, events = rows_of(made_up(9), tmp_path), []
    rows["opacity"][:3] = np.inf, -np.inf, np.nan
    rows["x"][3], rows["scale_1"][4], rows["f_rest_5"][5] = np.nan, np.inf, -np.inf
    rows[["rot_0", "rot_1", "rot_2", "rot_3"]][6] = 0
    found = read_splats(write_rows(tmp_path / "a.ply", rows), events.append)
    np.testing.assert_array_equal(found.means, made_up(9).means[[0, 1, 7, 8]])
    assert found.opacities[:2].tolist() == [1, 0]
    assert [event.text.startswith("Dropped 5 broken splats of the 9") for event in events] == [True]


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_compressed_ply(tmp_path, degree):
    """The harmonics are packed here, as GaussForge writes them in another order than SuperSplat does."""
    splats = made_up(degree=degree)
    path = converted(replace(splats, sh=splats.sh[:, :1]), tmp_path, "compressed.ply")
    if degree:
        order, plain = KDTree(splats.means).query(read_splats(path).means)[1], rows_of(splats, tmp_path)
        names = [name for name in plain.dtype.names if name.startswith("f_rest")]
        codes = np.rec.fromarrays([(plain[name][order] * 32 + 128).astype("u1") for name in names], names=names)
        PlyData([*PlyData.read(path, mmap=False), PlyElement.describe(codes, "sh")]).write(path)
    found = read_splats(path)
    assert found.sh.shape == splats.sh.shape
    assert_close(found, splats, 4e-3, 1e-5, 2e-3, 3e-3, 0.02)


def test_splat(tmp_path):
    assert_close(read_splats(converted(made_up(), tmp_path, "splat")), made_up(), turn=2e-4, opacities=5e-3, sh=0.015)


@pytest.mark.parametrize("degree", range(4))
def test_spz_comes_back_as_written(tmp_path, degree):
    found = read_splats(export(made_up(degree=degree), tmp_path / "a.spz"))
    assert found.sh.shape[1] == (degree + 1) ** 2
    assert_close(found, made_up(degree=degree), 1e-5, 1e-5, 0.04, 3e-3, 0.015)


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("degree", [0, 1])
def test_spz_has_y_up_and_z_back(tmp_path, version, degree):
    """GaussForge stores what it is given, so the splats come back turned half round x."""
    splats = made_up(degree=degree)
    w, x, y, z = splats.quats.T
    sh = splats.sh * np.float32([1, -1, -1, 1])[: splats.sh.shape[1], None]
    turned = Splats(splats.means * (1, -1, -1), np.stack([w, x, -y, -z], 1), splats.scales, splats.opacities, sh)
    found = read_splats(converted(splats, tmp_path, "spz", spz_version=version))
    assert_close(found, turned, 2e-4, 0.01 if version == 2 else 1e-5, 0.04, 3e-3, 0.04)


@pytest.mark.parametrize("degree", [0, 2])
def test_sog_zipped_or_unpacked(tmp_path, degree):
    sog = converted(made_up(degree=degree), tmp_path, "sog")
    found = read_splats(sog)
    assert found.sh.shape[1] == (degree + 1) ** 2
    assert_close(found, made_up(degree=degree), 2e-4, 1e-4, 0.04, 5e-3, 0.02)
    folder = unpacked(sog)
    for path in folder, folder / "meta.json":
        np.testing.assert_equal(asdict(read_splats(path)), asdict(found))
        assert sorted(splat_files(path)) == sorted(folder.iterdir())


def test_sog_version_1_spreads_bytes_over_ranges(tmp_path):
    texels = {"l": (0, 255, 0, 255), "u": (0, 255, 0, 255), "q": (128, 128, 128, 253), "s": (0, 51, 255, 255)}
    for name, texel in texels.items():
        Image.new("RGBA", (1, 1), texel).save(tmp_path / f"{name}.webp", lossless=True)
    meta = {
        "means": {"shape": [1, 3], "mins": [-1, 0, 0], "maxs": [1, 2, 1], "files": ["l.webp", "u.webp"]},
        "quats": {"files": ["q.webp"]},
        "scales": {"mins": [-5] * 3, "maxs": [0] * 3, "files": ["s.webp"]},
        "sh0": {"mins": [0, 0, 0, -9], "maxs": [1, 1, 1, 0], "files": ["s.webp"]},
    }
    (tmp_path / "meta.json").write_text(json.dumps(meta))
    arrays = [[1 - np.e, np.e**2 - 1, 0]], [[0, 1, 0, 0]], np.exp([[-5, -4, 0]]), [0.5], [[[0, 0.2, 1]]]
    assert_close(read_splats(tmp_path), Splats(*map(np.array, arrays)), means=1e-5, turn=1e-4)


def test_sog_names_no_picture_outside_its_folder(tmp_path):
    folder = unpacked(converted(made_up(), tmp_path, "sog"))
    (folder / "quats.webp").rename(tmp_path / "quats.webp")
    (folder / "meta.json").write_text((folder / "meta.json").read_text().replace("quats.webp", "../quats.webp"))
    with pytest.raises(InputError, match="outside"):
        read_splats(folder)


def test_a_capture_with_a_meta_json_is_no_sog(tmp_path):
    (tmp_path / "meta.json").write_text('{"camera": "phone"}')
    assert not is_splat_file(tmp_path)


def header(*lines):
    return "\n".join(["ply", "format binary_little_endian 1.0", *lines, "end_header", ""]).encode()


def sog_of(count):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("meta.json", json.dumps({"version": 2, "count": count}))
    return file.getvalue()


XYZ = [f"property float {axis}" for axis in "xyz"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ply", header("element vertex 9", *XYZ, "element face 999999999", "property list uchar int i"), "a mesh"),
        ("a.ply", header("element vertex 1", *XYZ) + bytes(12), "a plain point cloud"),
        ("a.ply", header("element vertex 99999999999", "property float scale_0"), "promises 99,999,999,999 splats"),
        ("a.ply", header("element vertex 0", "property float scale_0"), "holds no splats"),
        ("a.ply", header("element vertex 1", "property float scale_0") + bytes(4), "lacks"),
        ("a.ply", b"<html>Not found</html>", "no PLY header"),
        ("a.spz", gzip.compress(struct.pack("<4sII4B", b"NGSP", 3, 10**6, 3, 12, 0, 0)), "too small"),
        ("a.spz", struct.pack("<4sII4B", b"NGSP", 4, limits.SPLATS + 1, 3, 12, 0, 0), "the limit is"),
        ("a.spz", struct.pack("<4sII4B", b"NGSP", 5, 1, 3, 12, 0, 0), "SPZ version 5"),
        ("a.sog", sog_of(limits.SPLATS + 1), "the limit is"),
        ("a.splat", bytes(33), "middle of a splat"),
        ("a.splat", b"\xff" * 64, "not numbers"),
        ("a.obj", b"", "not a splat file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_messages_name_the_file_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_splats(tmp_path / name)


WRITERS = {
    "ply": lambda splats, folder: export(splats, folder / "a.ply"),
    "ascii": lambda splats, folder: write_rows(folder / "a.ply", rows_of(splats, folder), text=True),
    "compressed": lambda splats, folder: converted(splats, folder, "compressed.ply"),
    "spz 3": lambda splats, folder: converted(splats, folder, "spz"),
    "spz 4": lambda splats, folder: converted(splats, folder, "spz", spz_version=4),
    "sog": lambda splats, folder: converted(splats, folder, "sog"),
    "meta.json": lambda splats, folder: unpacked(converted(splats, folder, "sog")) / "meta.json",
    "splat": lambda splats, folder: converted(splats, folder, "splat"),
}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.filterwarnings("error")
def test_damage_gives_a_message_or_sound_splats(tmp_path, kind, damaged):
    path = WRITERS[kind](made_up(12, 1), tmp_path)
    for cut in damaged(path):
        try:
            found = read_splats(path)
        except InputError as error:
            assert path.name in str(error)
        else:
            assert not cut or kind in ("splat", "ascii", "meta.json")  # whose ends can go unnoticed
            assert all(np.isfinite(array).all() and array.dtype == np.float32 for array in vars(found).values())
