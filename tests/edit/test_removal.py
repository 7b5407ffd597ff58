from dataclasses import replace

import numpy as np
import pytest
from plyfile import PlyData
from scipy.ndimage import gaussian_filter
from splatpick.core.cameras import Camera
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.core.objects import ObjectTree
from splatpick.core.stacking import joined
from splatpick.edit import inpainting
from splatpick.edit.drawing import median_depth
from splatpick.edit.removal import mend_all, remove
from splatpick.edit.sites import survey
from splatpick.edit.support import find_support
from splatpick.render.stills import colour_picture

UP = np.array([0.0, 0, 1])


@pytest.fixture(scope="module")
def apple(scene, node):
    return scene.tree.select([node("green apple")], scene.object_ids)


@pytest.fixture(scope="module")
def mend(sample_scene, scene, apple):
    [mend] = mend_all(sample_scene, scene, [np.flatnonzero(apple)], apple, silent)
    return mend


def looking_at_the_apples_foot(position):
    return Camera.looking_at(np.array(position), np.array([-0.004, 0, 0]), np.array([0.1, 1, 0]), 64, 64, 380.0)


@pytest.mark.parametrize("position", [(0, 0, 0.6), (0.25, -0.15, 0.5)])
def test_the_table_runs_on_where_the_apple_stood(scene, apple, mend, position):
    stays = ~apple
    stays[mend.cleared] = stays[mend.strays] = False
    camera = looking_at_the_apples_foot(position)
    bare, filled = (
        colour_picture(each, camera) for each in (scene.splats[~apple], joined([scene.splats[stays], mend.patch]))
    )
    radii = np.hypot(*(np.indices((64, 64)) - 31.5))
    middle, round_about = radii < 14, (radii > 26) & (radii < 32)
    wood = np.median(filled[round_about], 0)
    assert np.abs(bare[middle].mean(0) - wood).max() > 0.15
    assert np.abs(filled[middle].mean(0) - wood).max() < 0.06 and filled[middle, 3].min() > 0.97
    assert filled[round_about, :3].mean() > 1.05 * bare[round_about, :3].mean()  # the shadow has gone
    grain = filled[..., 0] - gaussian_filter(filled[..., 0], 3)
    assert 0.4 < grain[middle].std() / grain[round_about].std() < 2.5


def test_the_patch_lies_on_the_table_and_the_neighbours_stay(scene, node, mend):
    assert np.abs(mend.patch.means[:, 2]).max() < 0.003
    for name in "blue mug", "red teapot", "banana":
        theirs = scene.tree.select([node(name)], scene.object_ids)
        assert theirs[np.union1d(mend.cleared, mend.strays)].sum() < 0.01 * theirs.sum()


def test_an_inlay_is_part_of_its_tables_surface(scene, apple, mend):
    table = mend.support
    inlay = len(scene.tree) - 1  # some small part lends its ID
    ring = (scene.object_ids == table) & (np.linalg.norm(scene.splats.means, axis=1) < 0.045)
    things, parents = scene.bags.traits.things.copy(), scene.tree.parents.copy()
    things[[table, inlay]], parents[inlay] = True, table
    inlaid = replace(
        scene,
        object_ids=np.where(ring, inlay, np.where(scene.object_ids == inlay, -1, scene.object_ids)),
        tree=ObjectTree(parents),
        bags=replace(scene.bags, traits=replace(scene.bags.traits, things=things)),
    )
    site = survey(inlaid, np.flatnonzero(apple), apple)
    assert ring[site.skin].sum() > 0.5 * ring.sum() > 10


def test_the_cap_closes_the_base_and_is_hidden_from_above(scene, apple, mend):
    body, below = scene.splats[apple], looking_at_the_apples_foot((0, 0, -0.6))
    capped = joined([body, mend.cap])
    red, green, blue, opacity = colour_picture(mend.cap, below)[28:36, 28:36].mean((0, 1))
    assert opacity > 0.95 and green > 0.8 * red and green > 1.5 * blue
    assert median_depth(mend.cap, below)[28:36, 28:36].max() < 0.615
    for view in scene.views[::8]:
        alone = colour_picture(body, view.camera)
        assert (np.abs(colour_picture(capped, view.camera) - alone).max(2) > 0.1).sum() < 0.04 * alone[..., 3].sum()


def test_what_rests_on_nothing_is_only_deleted(sample_scene, scene, node, apple):
    means, notices = scene.splats.means + np.float32(0.4 * UP * apple[:, None]), []
    aloft = replace(scene, splats=replace(scene.splats, means=means))
    assert len(remove(sample_scene, aloft, [node("green apple")], notices.append)) == (~apple).sum()
    assert "No surface" in notices[-1].text


def test_a_missing_photo_is_named(own_scene, scene, node):
    next(own_scene.glob("builds/*/photos/00000.png")).unlink()
    with pytest.raises(InputError, match=r"00000\.png"):
        remove(own_scene, scene, [node("green apple")], silent)


def test_the_command(run, sample_scene, scene, boxes, tmp_path):
    run("remove", sample_scene, "banana", "a piano", "-o", tmp_path / "rest.ply", status=1)
    rows = PlyData.read(tmp_path / "rest.ply")["vertex"]
    counts = []
    for points in scene.splats.means, np.column_stack([rows[axis] for axis in "xyz"]):
        heights = points[((points > boxes["banana"][0]) & (points < boxes["banana"][1])).all(1), 2]
        counts.append([(heights > 0.01).sum(), (heights < 0.003).sum()])
    assert counts[1][0] < 0.05 * counts[0][0] and counts[1][1] > 2 * counts[0][1]
    assert "PLY" in run("remove", sample_scene, "banana", "-o", tmp_path / "rest.obj", status=2).stderr


@pytest.mark.parametrize("curvature", [0, 0.4])
def test_a_tilted_plane_or_a_bowl_is_found_among_clutter(curvature):
    random = np.random.default_rng(0)
    x, y = random.uniform(-1, 1, (2, 4000))
    points = np.column_stack([x, y, 0.1 * x + curvature * (x * x + y * y)])
    clutter = random.normal([0.7, 0.5, 0.9], 0.1, (1000, 3))
    body = random.uniform([-0.2, -0.2, 0.03], [0.2, 0.2, 0.5], (500, 3))
    surface = find_support(body, np.concatenate([points, clutter]), np.ones(5000), UP, 0.8)
    assert np.abs(surface.local(points)[:, 2]).mean() < 0.015 and surface.axes[2, 2] > 0.9


def test_stripes_run_on_across_a_hole():
    rows, columns = np.indices((80, 80))
    texture = np.repeat(np.sin((rows + 2 * columns) * np.pi / 6)[..., None], 3, 2)
    hole = np.hypot(rows - 40, columns - 35) < 14
    steps = inpainting.copy_patches(texture * ~hole[..., None], inpainting.slopes(texture), ~hole, hole)
    np.testing.assert_allclose(inpainting.blended(texture * ~hole[..., None], hole, steps), texture, atol=0.05)
