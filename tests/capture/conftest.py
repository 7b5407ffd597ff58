"""Small captures of each kind, made from the embedded sample."""

import json
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import splatpick
from PIL import Image
from splatpick.capture import load_capture, read_views
from splatpick.core.capture import Capture
from splatpick.core.errors import InputError
from splatpick.core.events import Notice
from splatpick.core.foreign import check_views
from splatpick.core.scene import photo_path
from splatpick.render.stills import coverage
from splatpick.search import Index

SAMPLE = Path(splatpick.__file__).parent / "sample"


@dataclass
class Loaded:
    capture: Capture
    folder: Path
    notices: list[str]

    @property
    def views(self):
        return self.capture.views

    def photo(self, index):
        return np.asarray(Image.open(photo_path(self.folder, index))).astype(float)

    def assert_same(self, other, levels=0.0):
        """The same cameras, and photos that differ by at most `levels` of 255 on average."""
        assert len(self.views) == len(other.views)
        for index, (mine, theirs) in enumerate(zip(self.views, other.views)):
            np.testing.assert_allclose(mine.camera.pose, theirs.camera.pose, atol=1e-5)
            np.testing.assert_allclose(mine.camera.intrinsics, theirs.camera.intrinsics, atol=1e-3)
            assert np.abs(self.photo(index) - other.photo(index)).mean() <= levels


@pytest.fixture
def load(tmp_path):
    numbers = count()

    def load(path, max_side=240):
        folder, events = tmp_path / f"out{next(numbers)}", []
        capture = load_capture(path, folder, max_side, events.append)
        return Loaded(capture, folder, [event.text for event in events if isinstance(event, Notice)])

    return load


@pytest.fixture
def sample():
    return SAMPLE


@pytest.fixture
def posed(tmp_path):
    """The sample's first four photos, with a COLMAP text model."""
    root = tmp_path / "posed"
    shutil.copytree(SAMPLE / "sparse", root / "sparse")
    (root / "images").mkdir()
    for photo in sorted((SAMPLE / "images").iterdir())[:4]:
        shutil.copy(photo, root / "images")
    for name, kept in (("images.txt", 8), ("points3D.txt", 50)):
        file = root / "sparse/0" / name
        file.write_text("".join(file.read_text().splitlines(keepends=True)[:kept]))
    return root


@pytest.fixture
def clean(load, posed):
    return load(posed)


@pytest.fixture
def nerf(posed, tmp_path):
    """Returns a function that writes the same capture as transforms.json, after `change` has edited the data."""
    root = tmp_path / "nerf"
    shutil.copytree(posed / "images", root / "images")

    def write(change=lambda data: None):
        frames = [
            {
                "file_path": f"images/{view.name}",
                "transform_matrix": (np.linalg.inv(view.camera.viewmat) * (1, -1, -1, 1)).tolist(),
            }
            for view in read_views(posed)
        ]
        data = {"w": 480, "h": 360, "fl_x": 520, "fl_y": 520, "cx": 240, "cy": 180, "frames": frames}
        change(data)
        (root / "transforms.json").write_text(json.dumps(data))
        return root

    return write


@pytest.fixture
def damaged():
    def damaged(path, times=150):
        """Cuts the file short or corrupts it in many ways, yielding each time whether it was cut. Then restores it."""
        whole, random = path.read_bytes(), np.random.default_rng(0)
        for turn in range(times):
            data, cut = bytearray(whole), turn % 3 == 0
            if cut:
                del data[random.integers(len(data)) if turn else 0 :]
            else:
                reach = len(data) if turn % 2 else min(len(data), 200)  # headers matter most
                for place in random.integers(reach, size=random.integers(1, 4)):
                    data[place] = random.choice([random.integers(256), 255, *b"09-e"])
            path.write_bytes(data)
            yield cut
        path.write_bytes(whole)

    return damaged


@pytest.fixture
def survives_damage(load, damaged):
    def survives_damage(root, file):
        for photo in (root / "images").iterdir():
            Image.open(photo).reduce(10).save(photo)
        for _ in damaged(file, 40):
            try:
                capture = load(root).capture
            except InputError as error:
                assert str(root) in str(error)
            else:
                check_views(capture.views)
                assert np.isfinite(capture.points).all() and np.isfinite(capture.colours).all()

    return survives_damage


@pytest.fixture
def format_1(tmp_path):
    """A copy of a tiny scene, which is never made again: it must open for ever."""
    return shutil.copytree(Path(__file__).parents[1] / "data" / "scene_format_1", tmp_path / "scene")


@pytest.fixture
def mask_iou(sample_truth):
    def mask_iou(scene):
        """The mean over the sample's things, in its held-out views."""
        index, views, ious = Index(scene), read_views(sample_truth / "held_out/cameras"), []
        truth = [Image.open(sample_truth / "held_out/masks" / Path(view.name).with_suffix(".png")) for view in views]
        for text, things in json.loads((sample_truth / "objects.json").read_text()).items():
            chosen = scene.tree.select(index.find(text).object_ids, scene.object_ids)
            found = np.array([next(coverage(scene.splats, [chosen], view.camera)) > 0.5 for view in views])
            expected = np.isin(truth, [thing["id"] for thing in things])
            ious.append((found & expected).sum() / (found | expected).sum())
        print(np.round(ious, 3))
        return np.mean(ious)

    return mask_iou
