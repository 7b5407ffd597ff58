"""`splatpick eval`, on the sample's true masks rewritten in each benchmark's layout."""

import json

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull
from splatpick.core.errors import InputError
from splatpick.evaluate.layouts import read_lerf, read_ovs

PHOTOS = ["photo_02", "photo_17"]


def lerf_label(folder, truth, photo, categories):
    ids, objects = np.asarray(Image.open(truth / "masks" / f"{photo}.png")), []
    for number, category in categories.items():
        points = np.argwhere(ids == number)[:, ::-1]
        outline, box = points[ConvexHull(points).vertices], [*points.min(0).tolist(), *points.max(0).tolist()]
        objects.append({"category": category, "segmentation": outline.tolist(), "bbox": box})
    info = {"name": f"{photo}.jpg", "width": ids.shape[1], "height": ids.shape[0]}
    (folder / f"{photo}.json").write_text(json.dumps({"info": info, "objects": objects}))


def test_lerf_layout(run, sample_scene, sample_truth, tmp_path):
    for photo in PHOTOS:
        lerf_label(tmp_path, sample_truth, photo, {1: "green apple", 2: "orange", 3: "orange"})
    figures = json.loads(run("eval", sample_scene, tmp_path, "-o", tmp_path / "sheet.png").stdout)
    assert (figures["pairs"], figures["localisation"]) == (4, 100)
    assert min(figures["miou"], figures["selection_miou"]) > 65
    assert np.asarray(Image.open(tmp_path / "sheet.png")).std() > 20


def test_wrong_labels_score_nothing(run, sample_scene, sample_truth, tmp_path):
    lerf_label(tmp_path, sample_truth, PHOTOS[0], {5: "teapot"})
    figures = json.loads(run("eval", sample_scene, tmp_path, cwd=tmp_path).stdout)
    assert figures["miou"] < 5
    assert figures["localisation"] == 0


def test_3d_ovs_layout_at_another_size(run, sample_scene, sample_truth, tmp_path):
    classes = {"green apple": [1], "orange": [2, 3], "blue mug": [4], "banana": [5], "red teapot": [6]}
    for photo in PHOTOS:
        (tmp_path / "segmentations" / photo).mkdir(parents=True)
        ids = np.asarray(Image.open(sample_truth / "masks" / f"{photo}.png")).repeat(2, 0).repeat(2, 1)
        for name, numbers in classes.items():
            Image.fromarray(np.isin(ids, numbers)).save(tmp_path / "segmentations" / photo / f"{name}.png")
    lines = [*classes, "wooden table", "grey wall", ""]
    (tmp_path / "segmentations/classes.txt").write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
    figures = json.loads(run("eval", sample_scene, tmp_path, cwd=tmp_path).stdout)
    assert figures["pairs"] == 10
    assert figures["miou"] > 80


def test_bad_labels_are_named(run, sample_scene, tmp_path):
    assert "neither" in run("eval", sample_scene, tmp_path, status=2).stderr
    (tmp_path / "frame_1.json").write_text("{}")
    assert "frame_1.json" in run("eval", sample_scene, tmp_path, status=2).stderr


def triangle(folder, *changes, width=40):
    plain = {"category": "green apple", "segmentation": [[2, 3], [20, 3], [12, 22]], "bbox": [2, 3, 20, 22]}
    info = {"name": "frame_1.jpg", "width": width, "height": 30}
    (folder / "frame_1.JSON").write_text(json.dumps({"info": info, "objects": [plain | each for each in changes]}))
    return read_lerf(folder)


def test_labels_read_the_same_however_they_are_typed(tmp_path):
    [plain] = triangle(tmp_path, {})
    [other] = triangle(tmp_path, {"category": " green\xa0apple "}, {}, width=40.0)
    assert (other.text, len(other.boxes)) == ("green apple", 2)
    assert plain.mask.any() and (plain.mask == other.mask).all()

    (tmp_path / "classes.txt").write_text("caf\xe9 mug\n", "utf-8")
    (tmp_path / "02").mkdir()
    Image.fromarray(plain.mask).save(tmp_path / "02/cafe\u0301 mug.PNG")
    classes, [label] = read_ovs(tmp_path)
    assert classes == [label.text]


@pytest.mark.parametrize(
    "change", [{"category": None}, {"category": " "}, {"segmentation": [[np.nan, 3], [20, 3], [12, 22]]}]
)
def test_a_label_that_would_be_misread_is_refused(tmp_path, change):
    with pytest.raises(InputError, match="frame_1"):
        triangle(tmp_path, change)
