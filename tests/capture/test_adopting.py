"""Builds from splats that were trained elsewhere."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from splatpick.adopt.align import align
from splatpick.adopt.label import label
from splatpick.adopt.renders import survey
from splatpick.adopt.surfaces import Surfaces
from splatpick.adopt.viewpoints import choose_cameras
from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Progress, silent
from splatpick.core.export import export
from splatpick.core.grouping import Grouping
from splatpick.core.objects import ObjectTree
from splatpick.core.scene import open_scene
from splatpick.core.splats import Splats
from splatpick.formats import read_splats
from splatpick.pipeline import build
from splatpick.presets import DRAFT
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.stills import colour_picture, coverage, id_picture
from splatpick.search import Index
from splatpick.train.photos import Photos

TURN, SCALE, SHIFT = Rotation.from_rotvec([1.9, -0.8, 0.4]), 7.0, np.array([3.0, -20.0, 5.0])


def moved(splats):
    """As a trainer that turns and scales a scene leaves it. Without harmonics, which would have to turn too."""
    quats = (TURN * Rotation.from_quat(splats.quats, scalar_first=True)).as_quat(scalar_first=True)
    arrays = SCALE * TURN.apply(splats.means) + SHIFT, quats, SCALE * splats.scales, splats.opacities, splats.sh[:, :1]
    return Splats(*(np.ascontiguousarray(array, np.float32) for array in arrays))


def box(low, high, spacing, seed=0):
    """Round splats on the faces of a box."""
    random, (low, high) = np.random.default_rng(seed), np.array([low, high], float)
    areas = np.prod(high - low) / (high - low)
    count = round(2 * areas.sum() / spacing**2)
    means, axes = random.uniform(low, high, (count, 3)), random.choice(3, count, p=areas / areas.sum())
    means[np.arange(count), axes] = np.where(random.random(count) < 0.5, low[axes], high[axes])
    quats, colours = np.tile([1, 0, 0, 0], (count, 1)), random.uniform(-1, 1, (count, 1, 3))
    arrays = means, quats, np.full((count, 3), 0.7 * spacing), np.full(count, 0.9), colours
    return Splats(*(array.astype(np.float32) for array in arrays))


def joined(*parts):
    return Splats(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))


def sides(cameras, centre):
    """How many of six bearings the cameras look from."""
    x, y, _ = (np.array([camera.position for camera in cameras]) - centre).T
    return len(np.unique(np.floor(np.arctan2(y, x) / (np.pi / 3))))


@pytest.fixture(scope="module")
def built(sample_scene):
    return open_scene(sample_scene)


@pytest.fixture
def photos(load, sample):
    loaded = load(sample, 480)
    return Photos(loaded.folder, loaded.capture)


def test_up_is_found_whichever_way_the_file_lies(built):
    assert Surfaces(built.splats).ground()[2] > 0.999
    assert Surfaces(moved(built.splats)).ground() @ TURN.apply([0, 0, 1]) > 0.999


def test_cameras_stay_inside_a_room_and_see_each_thing_from_all_sides():
    places = [(-1.5, -1), (1.5, 1), (1.2, -1.2)]
    things = [box((x - 0.2, y - 0.2, 0), (x + 0.2, y + 0.2, 0.5), 0.025, seed) for seed, (x, y) in enumerate(places)]
    splats = joined(box((-4, -3, 0), (4, 3, 2.6), 0.12), *things)
    cameras = choose_cameras(splats, 24, 64, silent)
    assert all((np.abs(camera.position - (0, 0, 1.3)) < (4, 3, 1.3)).all() for camera in cameras)
    assert all(-camera.rotation[1, 2] > 0.5 for camera in cameras)  # upright
    for x, y in places:
        thing = (np.abs(splats.means[:, :2] - (x, y)) < 0.21).all(1)
        seeing = [camera for camera in cameras if next(coverage(splats, [thing], camera)).mean() > 0.01]
        assert sides(seeing, (x, y, 0)) >= 4


def test_cameras_circle_a_lone_thing_and_some_frame_all_of_it(built):
    teapot = built.extract(Index(built).find("teapot").object_ids)
    upright = replace(teapot, means=teapot.means[:, [0, 2, 1]] * np.float32([1, -1, 1]))  # as a PLY usually is
    cameras = choose_cameras(upright, 18, 64, silent)
    alphas = [colour_picture(upright, camera)[..., 3] for camera in cameras]
    assert min(alpha.mean() for alpha in alphas) > 0.05
    assert sum(alpha[1:-1, 1:-1].sum() > 0.999 * alpha.sum() for alpha in alphas) >= 5
    assert len({tuple(camera.rotation[2, [0, 2]] > 0) for camera in cameras}) == 4


@pytest.mark.parametrize("count", [1, 3, 30])
def test_a_handful_of_splats_still_gets_cameras(count):
    cameras = choose_cameras(box((0, 0, 0), (1, 1, 1), 0.2)[:count], 18, 64, silent)
    assert np.isfinite([camera.pose for camera in cameras]).all()


def test_a_thing_sheds_what_hangs_under_the_floor_and_gains_its_inside(tmp_path):
    floor, thing = box((-2, -2, -0.01), (2, 2, 0), 0.08), box((-0.4, -0.4, 0.05), (0.4, 0.4, 0.8), 0.04)
    hanging, core = box((-0.2, -0.2, -0.5), (0.2, 0.2, -0.3), 0.05), box((-0.1, -0.1, 0.4), (0.1, 0.1, 0.6), 0.04)
    splats, counts = joined(floor, thing, hanging, core), [len(floor), len(thing), len(hanging), len(core)]
    truth, votes = (np.repeat(np.int32(ids), counts) for ids in ([0, 1, 0, 1], [0, 1, 1, -1]))
    photos = Photos(tmp_path, survey(splats, 12, 96, silent, tmp_path))
    labels = np.array([id_picture(splats, truth, camera) for camera in photos.cameras], np.int16)
    tree, stand_ins = ObjectTree(np.array([-1, -1])), np.tile([0, 1, -1], (12, 1))
    grouping = Grouping(tree, votes, np.ones(2), np.array([False, True]), [*range(12)], labels, stand_ins)
    found = label(photos, splats, grouping, CpuRenderer(), DRAFT.training, silent)
    assert found.splats is splats
    assert min(part.mean() for part in np.split(found.object_ids == truth, np.cumsum(counts)[:-1])) > 0.9


def test_photos_in_the_splats_coordinates_stay_where_they_are(photos, built, tmp_path):
    assert align(photos, built.splats, tmp_path, pytest.fail).views == photos.capture.views


def test_photos_follow_splats_that_their_trainer_turned_and_scaled(photos, built, tmp_path):
    events = []
    views = align(photos, moved(built.splats), tmp_path, events.append).views
    assert any("Moved the cameras" in event.text for event in events if isinstance(event, Notice))
    points = built.splats.means[built.tree.select(Index(built).find("teapot").object_ids, built.object_ids)]
    for view, camera in zip(views, photos.cameras):
        errors = view.camera.project(SCALE * TURN.apply(points) + SHIFT)[0] - camera.project(points)[0]
        assert np.abs(errors).mean() < 1  # px


@pytest.mark.slow
def test_another_scenes_splats_are_refused(photos, tmp_path):
    with pytest.raises(InputError, match="do not look like the photos"):
        align(photos, box((0, 0, 0), (1, 1, 1), 0.03), tmp_path, silent)


@pytest.mark.slow
def test_splats_with_their_photos_and_what_each_change_redoes(built, sample, tmp_path):
    file = export(built.splats, tmp_path / "scan.spz")
    masking = replace(DRAFT.masking, views=4, probes=8, follow_ups=4, side=256)
    preset = replace(DRAFT, side=200, masking=masking, bagging=replace(DRAFT.bagging, views=3, size=1, crops=4))

    def reused(preset):
        events = []
        scene = build(sample, tmp_path / "scene", preset, report=events.append, splats=file)
        np.testing.assert_equal(vars(scene.splats), vars(read_splats(file)))
        assert [view.name for view in scene.views] == [view.name for view in built.views] and len(scene.tree)
        stages = [event.stage for event in events if isinstance(event, Progress)]
        return [stage.split()[-1] for stage in stages if stage.startswith("Reusing")]

    assert reused(preset) == []
    file.touch()
    assert reused(preset) == ["views", "aligned", "masks", "labels", "bags"]
    assert reused(replace(preset, bagging=replace(preset.bagging, views=2))) == ["views", "aligned", "masks", "labels"]
    export(built.splats[1:], file)
    assert reused(preset) == ["views"]


@pytest.mark.slow
def test_a_file_becomes_searchable_and_keeps_its_splats(run, built, mask_iou, tmp_path):
    file = export(built.splats, tmp_path / "my scan.ply")
    run("build", file, "-o", tmp_path / "scene", "--preset", "draft")
    scene = open_scene(tmp_path / "scene")
    np.testing.assert_equal(vars(scene.splats), vars(read_splats(file)))
    assert mask_iou(scene) > mask_iou(built) - 0.1
    assert scene.upright[2, 2] > 0.99 * np.linalg.norm(scene.upright[2, :3])
