"""The command line, on the sample that `demo` built."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from plyfile import PlyData
from splatpick.core.scene import open_scene

TEXTS = {
    "green apple": "green apple",
    "oranges": "orange",
    "blue mug": "blue mug",
    "banana": "banana",
    "teapot": "red teapot",
}


@pytest.fixture(scope="module")
def things(sample_truth):
    return json.loads((sample_truth / "objects.json").read_text())


def load(path):
    return np.asarray(Image.open(path))


def points(path):
    rows = PlyData.read(path)["vertex"]
    return np.column_stack([rows[axis] for axis in "xyz"])


def share_inside(path, box):
    return ((points(path) > np.subtract(box["min"], 0.015)) & (points(path) < np.add(box["max"], 0.015))).all(1).mean()


def test_demo_counts_the_photos_and_saves_a_picture(demo):
    folder, done = demo
    assert "24 of 24 photos placed" in done.stderr
    assert load(folder / "found.png").std() > 20


@pytest.mark.parametrize("held_out", [False, True])
def test_masks_match_the_truth(run, sample_scene, sample_truth, things, tmp_path, held_out):
    truth = sample_truth / "held_out" if held_out else sample_truth
    run("mask", sample_scene, *TEXTS, "-o", tmp_path, *(["--cameras", truth / "cameras"] if held_out else []))
    for text, name in TEXTS.items():
        photos = sorted((truth / "masks").glob("*.png"))
        expected = np.isin([load(path) for path in photos], [thing["id"] for thing in things[name]])
        found = np.array([load(tmp_path / path.stem / f"{text}.png") for path in photos]) > 127
        assert (found & expected).sum() / (found | expected).sum() > 0.85, text


def test_extract_writes_each_match_in_place_and_nothing_for_no_match(run, sample_scene, things, tmp_path):
    done = run("extract", sample_scene, "green apple", "oranges", "elephant", "--split", "-o", tmp_path, status=1)
    assert "elephant: no match; nearest: object" in done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["green apple.ply", "oranges.001.ply", "oranges.002.ply"]
    assert share_inside(tmp_path / "green apple.ply", things["green apple"][0]) > 0.97
    for box in things["orange"]:
        assert max(share_inside(path, box) for path in tmp_path.glob("oranges*")) > 0.97


def test_find_prints_json_offline(run, sample_scene):
    done = run("find", sample_scene, "blue mug", "--json", env=os.environ | {"HF_HUB_OFFLINE": "1"})
    [answer] = json.loads(done.stdout)
    assert answer["text"] == "blue mug"
    assert [0.5 < match["score"] <= 1 for match in answer["matches"]] == [True]


def test_renders_from_new_cameras_look_like_the_photos(run, sample_scene, sample_truth, tmp_path):
    run("render", sample_scene, "--cameras", sample_truth / "held_out/cameras", "-o", tmp_path)
    photos = list((sample_truth / "held_out/images").iterdir())
    errors = [load(tmp_path / f"{photo.stem}.png")[..., :3] / 255 - load(photo) / 255 for photo in photos]
    assert -10 * np.log10(np.mean(np.square(errors))) > 25


def test_an_object_rendered_alone_covers_its_mask_and_little_else(run, sample_scene, sample_truth, things, tmp_path):
    run("render", sample_scene, "green apple", "-o", tmp_path)
    alpha = load(tmp_path / "photo_01.png")[..., 3] / 255
    ids = load(sample_truth / "masks/photo_01.png")
    apple = ids == things["green apple"][0]["id"]
    assert alpha[apple].mean() > 0.9
    assert alpha[ids == 0].sum() < 0.2 * apple.sum()


def test_export_and_objects(run, sample_scene, tmp_path):
    run("export", sample_scene, "-o", tmp_path / "all.ply")
    np.testing.assert_equal(points(tmp_path / "all.ply"), open_scene(sample_scene).splats.means)
    assert run("objects", sample_scene, "-o", tmp_path / "sheet.png").stdout.count(" splats\n") >= 7
    assert load(tmp_path / "sheet.png").std() > 10


def test_a_moved_scene_needs_neither_its_stages_nor_its_capture(run, sample_scene, tmp_path):
    shutil.copytree(sample_scene, tmp_path / "möved", ignore=shutil.ignore_patterns("stages"))
    assert "banana: object" in run("find", tmp_path / "möved", "banana").stdout


@pytest.mark.slow
def test_a_killed_build_resumes_to_the_same_scene(run, sample_capture, sample_scene, tmp_path):
    shutil.copytree(sample_scene, tmp_path / "scene", ignore=shutil.ignore_patterns("bags-*", "builds", "scene.json"))
    words = ["build", sample_capture, "-o", tmp_path / "scene", "--preset", "draft"]
    with subprocess.Popen([sys.executable, "-m", "splatpick", *words], stderr=subprocess.PIPE, text=True) as process:
        assert "Describing objects\n" in process.stderr
        process.send_signal(signal.SIGKILL)
    assert "no finished scene" in run("find", tmp_path / "scene", "mug", status=2).stderr
    assert "Training" not in run(*words).stderr
    assert open_scene(tmp_path / "scene").uuid == open_scene(sample_scene).uuid


def test_bad_input_gets_one_line_and_status_2(run, sample_capture, sample_scene, tmp_path):
    for name in "empty", "noise", "theirs":
        (tmp_path / name).mkdir()
    for seed in range(4):
        noise = np.random.default_rng(seed).integers(0, 255, (120, 160, 3), np.uint8)
        Image.fromarray(noise).save(tmp_path / "noise" / f"{seed}.jpg")
    (tmp_path / "theirs" / "thesis.txt").write_text("mine")
    cases = [
        ("nowhere", ["build", "nowhere", "-o", "a"]),
        ("empty", ["build", "empty", "-o", "a"]),
        ("noise", ["build", "noise", "-o", "a"]),
        ("other files", ["build", sample_capture, "-o", "theirs"]),
        ("preset", ["build", sample_capture, "-o", "a", "--preset", "best"]),
        ("no scene", ["find", "nowhere", "mug"]),
        ("empty", ["find", sample_scene, " "]),
        ("longer", ["find", sample_scene, "very " * 100]),
        ("PLY", ["export", sample_scene, "-o", "a.obj"]),
    ]
    for cause, words in cases:
        assert cause in run(*words, status=2, cwd=tmp_path).stderr.splitlines()[-1]
    assert [path.name for path in (tmp_path / "theirs").iterdir()] == ["thesis.txt"]


def test_a_model_that_cannot_be_fetched_is_one_message(run, sample_scene, tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert "Could not download" in run("find", sample_scene, "mug", status=3, env=environment).stderr
