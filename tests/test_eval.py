"""`splatpick eval`, on the sample's true masks rewritten in each benchmark's layout."""

import json

import numpy as np
from PIL import Image
from scipy.spatial import ConvexHull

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
