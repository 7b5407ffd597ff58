import json

import numpy as np
import pytest
from PIL import Image
from splatpick.core.answers import Answer, Match
from splatpick.core.corrections import Corrections, corrections_path, load_corrections, save_corrections
from splatpick.core.errors import InputError
from splatpick.core.objects import NONE


def moving(scene, source, target, names=None):
    rows = np.flatnonzero(scene.tree.select([source], scene.object_ids))
    return Corrections(rows, np.full(len(rows), target), names or {})


def test_searches_and_masks_respect_a_merge_and_a_name(run, own_scene, scene, node, sample_truth, tmp_path):
    apple, mug = node("green apple"), node("blue mug")
    save_corrections(own_scene, scene, moving(scene, apple, mug, {mug: "Elevenses ☕"}))
    answers = json.loads(run("find", own_scene, "green apple", " elevenses  ☕", "--json").stdout)
    assert [[match["object_id"] for match in answer["matches"]] for answer in answers] == [[mug], [mug]]
    run("mask", own_scene, "blue mug", "-o", tmp_path)
    mask = np.asarray(Image.open(tmp_path / "photo_01" / "blue mug.png")) > 0
    both = np.isin(np.asarray(Image.open(sample_truth / "masks" / "photo_01.png")), [1, 4])
    assert (mask & both).sum() / (mask | both).sum() > 0.85
    assert "Elevenses" in run("objects", own_scene).stdout


def test_a_name_overrules_a_search_but_hides_no_twin(scene, node):
    apple, mug, banana = node("green apple"), node("blue mug"), node("banana")
    named = Corrections(names={apple: "fruit"})
    assert named.amend(Answer("fruit", [Match(mug, 0.6)], []), scene).object_ids == [apple]
    assert named.amend(Answer("fruit", [Match(banana, 0.7), Match(apple, 0.6)], []), scene).object_ids == [
        banana,
        apple,
    ]


def test_an_object_that_was_emptied_is_not_found(scene, node):
    apple = node("green apple")
    assert not moving(scene, apple, NONE).amend(Answer("apple", [Match(apple, 0.9)], []), scene).matches


def test_later_corrections_lie_over_earlier_ones(scene, node):
    apple, mug = node("green apple"), node("blue mug")
    earlier = moving(scene, apple, mug, {mug: "a", apple: "b"})
    back = earlier.splats[:10]
    both = earlier.updated(Corrections(back, scene.object_ids[back], {mug: "c"}), scene)
    assert both.splats.tolist() == earlier.splats[10:].tolist() and both.names == {mug: "c", apple: "b"}


def test_a_damaged_file_is_refused_or_read_as_it_was(scene, tmp_path):
    save_corrections(tmp_path, scene, Corrections(np.arange(5), np.ones(5), {1: "x"}))
    path, random = corrections_path(tmp_path, scene.uuid), np.random.default_rng(0)
    whole = path.read_bytes()
    for at in random.integers(len(whole), size=300):
        for damaged in whole[:at], whole[:at] + random.bytes(1) + whole[at + 1 :]:
            path.write_bytes(damaged)
            try:
                read = load_corrections(tmp_path, scene)
            except InputError as error:
                assert str(path) in str(error)
            else:
                assert read.splats.tolist() == [0, 1, 2, 3, 4] and read.names == {1: "x"}
    save_corrections(tmp_path, scene, Corrections(np.array([len(scene.splats)]), np.ones(1)))
    with pytest.raises(InputError, match="do not fit"):
        load_corrections(tmp_path, scene)
