from dataclasses import replace

import numpy as np
import pytest
from splatpick.core.objects import Bags, ObjectTree, Traits
from splatpick.core.scene import open_scene, save_scene
from splatpick.search import Index
from splatpick.search.choice import Chooser, Fit
from splatpick.search.priors import NAMES
from splatpick.search.scores import EMPTY, TopK, relevancy
from splatpick.search.wording import read_query


@pytest.fixture(scope="module")
def index(sample_scene):
    return Index(open_scene(sample_scene))


@pytest.mark.parametrize("seed", range(5))
def test_top_k_is_the_mean_of_each_bags_best(seed):
    random = np.random.default_rng(seed)
    offsets = np.cumsum([0, *random.integers(0, 12, 30)])
    values = random.random(offsets[-1], np.float32)
    expected = [np.mean(sorted(bag)[-5:]) if len(bag) else EMPTY for bag in np.split(values, offsets[1:-1])]
    np.testing.assert_allclose(TopK(Bags("", None, offsets, None, False), 5)(values), expected, rtol=1e-5)


def test_relevancy_is_the_least_pairwise_softmax():
    query, canonical = np.array([0.2]), np.array([[0.1, 0.25, 0.0]])
    assert relevancy(query, canonical) == pytest.approx((np.exp(2) / (np.exp(2) + np.exp(10 * canonical))).min())


@pytest.mark.parametrize(
    ("scores", "plural", "expected"),
    [
        ([5, 5, 12, 12.1, 7, 5, 5, 5], False, [3]),  # the vase, without its flowers
        ([5, 5, 14, 9, 10, 5, 5, 5], False, [2]),  # the vase with its flowers
        ([10, 11.5, 5, 5, 5, 5, 5, 5], False, [0]),  # all of the lawn, not the patch that shows it best
        ([5, 5, 5, 5, 5, 13, 12.5, 12], True, [6, 7]),  # the shoes, each by itself
        ([8, 8, 8, 8, 8, 8, 8, 8], False, []),
    ],
)
def test_parts_and_wholes(scores, plural, expected):
    tree = ObjectTree(np.array([-1, 0, -1, 2, 2, -1, 5, 5]))
    traits = Traits(
        np.array([1, 1, 0.6, 0.9, 0.9, 0.6, 1, 1]), np.arange(8) > 1, np.array([30, 5, 4, 2, 2, 4, 2, 2]) / 100
    )
    chooser = Chooser(tree, Bags("", np.eye(8, 768, dtype=np.float32), np.arange(9), traits, False))
    scores = np.array(scores, float)
    assert sorted(chooser.choose(Fit(read_query("shoes" if plural else "vase"), scores, scores - 4))) == expected


@pytest.mark.parametrize(
    ("things", "score", "expected"), [(False, 10.5, [0, 1]), (True, 10.5, [0]), (True, 12, [0, 1])]
)
def test_a_backgrounds_sectors_and_a_things_clear_twin_match_if_they_look_alike(things, score, expected):
    looks = np.float32([[1, 0], [0.97, 0.24], [0.8, 0.6]]) @ np.eye(2, 768, dtype=np.float32)
    traits, scores = Traits(np.ones(3), np.full(3, things), np.full(3, 0.1)), np.array([14, score, score])
    chooser = Chooser(ObjectTree(np.full(3, -1)), Bags("", looks, np.arange(4), traits, False))
    assert list(chooser.choose(Fit(read_query("ground"), scores, scores - 4))) == expected


def mug_and_other(other_in_place, other_area, other_looks):
    """What "mug" gives of a whole that SAM never offered (0), which holds its twin, a mug (2) and something else."""
    traits = Traits(np.array([0, 0, 1, 0.9]), np.ones(4, bool), np.array([1, 1, 1 - other_area, other_area]) / 10)
    embeddings = np.float32([np.eye(768)[0], np.eye(768)[0], other_looks])
    chooser = Chooser(
        ObjectTree(np.array([-1, 0, 1, 1])), Bags("", embeddings, np.array([0, 1, 1, 2, 3]), traits, False)
    )
    return list(
        chooser.choose(Fit(read_query("mug"), np.array([14.2, -100, 14, 6]), np.array([11, 0, 11, other_in_place])))
    )


def test_a_handle_stays_with_its_mug_but_a_neighbour_does_not():
    nameless, named = np.eye(768)[1], np.load(NAMES)[0]
    assert mug_and_other(10, 0.3, nameless) == mug_and_other(3, 0.1, nameless) == [0]
    assert mug_and_other(3, 0.3, nameless) == mug_and_other(3, 0.1, named) == [2]


@pytest.mark.parametrize(("text", "expected"), [("box of tea", [0]), ("label", [1])])
def test_a_compound_text_takes_the_surer_whole_though_its_other_sides_are_plain(text, expected):
    traits = Traits(np.array([0.9, 0.6, 0.6]), np.ones(3, bool), np.array([0.1, 0.04, 0.06]))
    bags = Bags("", np.eye(3, 768, dtype=np.float32), np.arange(4), traits, False)
    fit = Fit(read_query(text), np.array([12.8, 13, 5]), np.array([9, 10, 2]))
    assert list(Chooser(ObjectTree(np.array([-1, 0, 0])), bags).choose(fit)) == expected


def test_a_scene_without_embeddings_in_place_still_opens_and_searches(index, sample_scene, tmp_path):
    scene = open_scene(sample_scene)
    save_scene(tmp_path, replace(scene, bags=replace(scene.bags, in_place=None)))
    older = open_scene(tmp_path)
    assert older.bags.in_place is None and scene.bags.in_place is not None
    assert Index(older).find("banana").object_ids == index.find("banana").object_ids != []


def test_the_way_a_text_is_typed_does_not_matter(index):
    expected = index.find("blue mug")
    assert len(expected.matches) == 1
    for text in "Blue Mug", " blue  mug ", "the blue mug", "blue mug.":
        assert index.find(text).matches == expected.matches


@pytest.mark.parametrize("text", ["Banane", "バナナ"])
def test_other_languages(index, text):
    assert index.find(text).object_ids == index.find("banana").object_ids != []


@pytest.mark.parametrize("text", ["elephant", "laptop", "guitar"])
def test_what_is_not_there_is_refused_and_the_nearest_are_offered(index, text):
    answer = index.find(text)
    assert not answer.matches
    assert [match.score < 0.5 for match in answer.nearest] == [True] * 3


def test_the_papers_ranking_finds_the_same_banana(index, sample_scene):
    scene = open_scene(sample_scene)
    [found] = Index(replace(scene, bags=replace(scene.bags, published=True))).find("banana").object_ids
    assert scene.tree.related(found, *index.find("banana").object_ids)
