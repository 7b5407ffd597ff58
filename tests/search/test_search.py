from dataclasses import replace

import numpy as np
import pytest
from splatpick.core.objects import Bags, ObjectTree, Traits
from splatpick.core.scene import open_scene
from splatpick.search import Index
from splatpick.search.choice import Chooser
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
    assert sorted(chooser.choose(np.array(scores, float), read_query("shoes" if plural else "vase"))) == expected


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
