"""`import splatpick`, and searching many scenes."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import splatpick
from PIL import Image
from splatpick.core.corrections import Corrections, save_corrections


@pytest.fixture
def scene(sample_scene):
    return splatpick.open(str(sample_scene))


@pytest.fixture
def library(sample_scene, tmp_path):
    """Two scenes, the second of which has an object that its owner named "elephant"."""
    for name in "kitchen", "2026/zoo":
        shutil.copytree(sample_scene, tmp_path / "scans" / name, ignore=shutil.ignore_patterns("stages"))
    zoo = splatpick.open(tmp_path / "scans/2026/zoo")
    save_corrections(zoo.directory, zoo.data, Corrections(names={zoo.find("teapot").object_ids[0]: "elephant"}))
    return tmp_path / "scans"


def test_importing_loads_nothing_heavy_and_searching_no_torch(sample_scene):
    code = f"""import sys, splatpick
assert "numpy" not in sys.modules
assert len(splatpick.open({str(sample_scene)!r}).extract("banana"))
assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_it_gives_what_the_commands_write(run, scene, tmp_path):
    run("extract", scene.directory, "oranges", "-o", tmp_path)
    path = splatpick.export(scene.extract("oranges"), str(tmp_path / "own.ply"))
    assert path.read_bytes() == (tmp_path / "oranges.ply").read_bytes()
    run("mask", scene.directory, "oranges", "-o", tmp_path)
    mask = scene.mask(*scene.find("oranges").object_ids, view=2)
    assert mask.any()
    np.testing.assert_equal(mask, np.asarray(Image.open(tmp_path / "photo_03/oranges.png")) > 0)


def test_mistakes_are_errors_rather_than_empty_results(scene, tmp_path):
    assert scene.find("elephant").nearest
    with pytest.raises(splatpick.NoMatchError, match="elephant"):
        scene.extract("banana", "elephant")
    for mistake in (
        scene.extract,
        lambda: scene.extract(10_000),
        lambda: scene.mask("banana", view=24),
        lambda: splatpick.open(tmp_path),
        lambda: splatpick.find([scene.directory, tmp_path], "banana"),
        lambda: splatpick.build(tmp_path / "nowhere", tmp_path / "scene"),
    ):
        with pytest.raises(splatpick.InputError):
            mistake()


def test_the_manuals_examples_run(library, sample_capture, sample_scene, tmp_path, monkeypatch):
    shutil.copytree(sample_capture, tmp_path / "shots")
    shutil.copytree(sample_scene, tmp_path / "scene")  # so that the build finds its stages done
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/python.md").read_text(), re.S):
        exec(example, names)
    assert names["mask"].any() and (tmp_path / "apple.ply").exists()


def test_a_library_answers_with_its_best_scene_first(run, library):
    done = run("find", "scans", "elephant", "banana", "--json", cwd=library.parent)
    found = [(Path(each["scene"]).name, each["text"], bool(each["matches"])) for each in json.loads(done.stdout)]
    assert found[:2] == [("zoo", "elephant", True), ("kitchen", "elephant", False)]
    assert sorted(found[2:]) == [("kitchen", "banana", True), ("zoo", "banana", True)]
    lines = run("find", "2026/zoo", "kitchen", "elephant", "piano", cwd=library, status=1).stdout.splitlines()
    assert [re.split("[:;] ", line)[1] for line in lines] == ["2026/zoo", "no match in 2 scenes"]


def test_a_text_that_is_also_a_scenes_name(run, library):
    (library / "2026/zoo").rename(library / "banana")
    for words in ["banana"], ["-t", "banana", "-t", "teapot"]:
        answers = json.loads(run("find", "kitchen", *words, "--json", cwd=library).stdout)
        assert answers[0]["text"] == "banana" and answers[0].keys() == {"text", "matches", "nearest"}


def test_a_bad_scene_is_named_and_the_others_answer(run, library):
    next(library.glob("kitchen/builds/*/record.json")).write_text("{")
    done = run("find", library, library / "typo", "banana", status=2)
    assert "kitchen is damaged" in done.stderr and "typo" in done.stderr
    assert "zoo: object" in done.stdout
