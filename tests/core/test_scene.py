import json
import uuid
from dataclasses import asdict, replace

import numpy as np
import pytest
from splatpick.core.cameras import Lens, View
from splatpick.core.errors import InputError
from splatpick.core.objects import Bags, ObjectTree, Traits
from splatpick.core.scene import Scene, build_folder, open_scene, save_scene
from splatpick.core.splats import Splats
from splatpick.render.check import orbit_camera, random_splats
from splatpick.stages import building_in

TREE = ObjectTree(np.array([-1, 0, 1, -1, 0]))


def made_up(seed):
    random = np.random.default_rng(seed)
    views = [
        View("é/a.jpg", orbit_camera(seed, 64, 48), Lens("PINHOLE", 64, 48, (64.0, 64.0, 32.0, 24.0)), seed or None)
    ]
    bags = Bags("model", random.normal(size=(6, 8)), np.array([0, 2, 3, 3, 5, 6]), Traits(*np.ones((3, 5))), False)
    ids = random.integers(-1, 5, 50, np.int32)
    return Scene(uuid.UUID(int=seed).hex, random_splats(50, seed, degree=seed % 4), ids, TREE, bags, views, np.eye(4))


def test_a_whole_includes_its_parts():
    assert TREE.select([0], np.array([0, 1, 2, 3, 4, -1])).tolist() == [True, True, True, False, True, False]
    assert TREE.totals(np.array([1, 10, 100, 1000, 10000])).tolist() == [10111, 110, 100, 1000, 10000]
    assert TREE.related(2, 0)
    assert not TREE.related(2, 4)


@pytest.mark.parametrize("seed", range(4))
def test_a_scene_comes_back_as_saved(tmp_path, seed):
    scene = made_up(seed)
    save_scene(tmp_path, scene)
    opened = open_scene(tmp_path)
    assert (opened.uuid, opened.views) == (scene.uuid, scene.views)
    np.testing.assert_equal(asdict(opened), asdict(scene))


def test_any_file_cut_short_is_named_as_damage(tmp_path):
    save_scene(tmp_path, made_up(1))
    random = np.random.default_rng(0)
    for path in [path for path in tmp_path.rglob("*") if path.is_file()]:
        whole = path.read_bytes()
        for length in 0, *random.integers(len(whole), size=5):
            path.write_bytes(whole[:length])
            with pytest.raises(InputError, match="damaged"):
                open_scene(tmp_path)
        path.write_bytes(whole)


def test_a_pickled_array_is_never_loaded(tmp_path):
    scene = made_up(1)
    save_scene(tmp_path, scene)
    np.save(build_folder(tmp_path, scene.uuid) / "data.upright.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        open_scene(tmp_path)


@pytest.mark.parametrize(
    ("manifest", "message"), [({"format": 2, "build": "0" * 32}, "newer"), ({"format": 1, "build": "../x"}, "damaged")]
)
def test_a_foreign_manifest_is_refused(tmp_path, manifest, message):
    (tmp_path / "scene.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        open_scene(tmp_path)


def test_a_stage_runs_again_only_when_it_or_an_earlier_one_changes(tmp_path):
    def stages_run(*settings):
        ran = []
        with building_in(tmp_path) as stages:
            for name, setting in zip("abc", settings):
                stages.run(name, Splats, setting, lambda _, name=name: ran.append(name) or random_splats(3, 0))
        return "".join(ran)

    assert [stages_run(*each) for each in [(1, 1), (1, 1, 1), (1, 1, 1), (1, 2, 1), (2, 2, 1)]] == [
        "ab",
        "c",
        "",
        "bc",
        "abc",
    ]


def test_a_failed_rebuild_leaves_the_old_scene_and_a_finished_one_replaces_it(tmp_path):
    old, new = made_up(1), made_up(2)
    with building_in(tmp_path) as stages:
        stages.run("a", Splats, 1, lambda _: old.splats)
        stages.publish(old, [])
        with pytest.raises(FileNotFoundError):
            stages.publish(new, [tmp_path / "missing"])
        assert open_scene(tmp_path).uuid == old.uuid
        stages.publish(new, [])
    assert [folder.name for folder in (tmp_path / "builds").iterdir()] == [open_scene(tmp_path).uuid] == [new.uuid]


def test_two_builds_cannot_share_a_folder(tmp_path):
    with building_in(tmp_path), pytest.raises(InputError, match="Another build"), building_in(tmp_path):
        pass


def test_ids_that_name_no_object_are_refused():
    with pytest.raises(ValueError, match="object IDs"):
        replace(made_up(1), object_ids=np.full(50, 5))
