"""Make Searchable, and a file that the first version saved."""

import shutil
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from ball_scene import APPLE, BALLS, cut, holds, places, values

DATA = Path(__file__).parents[2] / "data"


def stranger(addon, splats, tmp_path):
    """As Blender's importer gives it. Before 5.3 there is none, but another add-on may fill the same attributes."""
    if addon.clouds.NATIVE:
        bpy.ops.wm.ply_import(filepath=str(addon.core.export.export(splats, tmp_path / "scan.ply")))
        return bpy.context.active_object
    (cloud := bpy.data.pointclouds.new("scan")).resize(len(splats))
    addon.clouds.store(cloud, splats)
    bpy.context.scene.collection.objects.link(target := bpy.data.objects.new("scan", cloud))
    bpy.context.view_layer.objects.active = target
    return target


def test_an_object_gets_its_labels_where_it_stands_and_keeps_every_splat(addon, balls, sidebar, tmp_path):
    assert "Make Searchable..." in sidebar()
    target = stranger(addon, balls.splats, tmp_path)
    assert "Make Searchable" in sidebar()
    bpy.context.scene.collection.objects.link(holder := bpy.data.objects.new("holder", None))
    target.parent, target.location, holder.rotation_euler, holder.scale = holder, (1, 2, 3), (1, 0, 0.5), (2, 2, 2)
    before, colours = places(target), values(target, "radiance:base", "vector")
    kept = np.flatnonzero(np.arange(len(before)) % 10)[::-1]  # a build drops some
    directory = tmp_path / "adopted"
    addon.core.scene.save_scene(directory, replace(balls, splats=balls.splats[kept], object_ids=balls.object_ids[kept]))

    np.save(tmp_path / "places.npy", addon.adopting.places(target))
    words = "match-splats", directory, tmp_path / "places.npy", tmp_path / "rows.npy"
    addon.flows.Finishing("Labelling", *words).result(addon.tasks.Finished)
    addon.adopting.adopt(bpy.context, target, directory, np.load(tmp_path / "rows.npy"))

    np.testing.assert_allclose(places(target), before, atol=1e-4)
    assert (values(target, "radiance:base", "vector") == colours).all() and target.parent.parent == holder
    labels = values(target, "object_id")
    assert (labels == balls.object_ids)[kept].all() and (labels == balls.object_ids).mean() > 0.99
    eye = target.matrix_world @ type(target.location)(balls.views[0].camera.position)
    np.testing.assert_allclose(bpy.context.scene.camera.matrix_world.translation, eye, atol=1e-4)
    [apple] = cut(APPLE)
    assert holds(apple) == {APPLE} and holds(target) == set(BALLS) - {APPLE}
    bpy.ops.splatpick.put_back()
    assert len(target.data.points) == len(before)
    with pytest.raises(RuntimeError, match="searchable already"):
        bpy.ops.splatpick.make_searchable()


def test_what_is_no_splats_is_refused(tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    with pytest.raises(RuntimeError, match="Select an object of Gaussian splats"):
        bpy.ops.splatpick.make_searchable()
    (tmp_path / "notes.ply").write_text("ply\nnothing")
    with pytest.raises(RuntimeError, match=r"notes\.ply"):
        bpy.ops.splatpick.make_searchable(filepath=str(tmp_path / "notes.ply"))


@pytest.mark.slow
def test_an_object_and_its_file_are_made_searchable(addon, built, tmp_path):
    sample = addon.core.scene.open_scene(built)
    target = stranger(addon, sample.splats, tmp_path)
    file = addon.core.export.export(addon.clouds.to_splats(target.data), tmp_path / "again" / "scan.ply")
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    [expected] = addon.api.extract(bpy.context, "green apple")
    middle = np.median(sample.splats.means[values(expected, "splat_id")], axis=0)
    width = np.ptp(sample.splats.means[values(expected, "splat_id")], axis=0).max()

    def check():
        [apple] = addon.api.extract(bpy.context, "green apple")
        to_file = np.linalg.inv(apple.parent.matrix_world)
        found = np.median(places(apple), axis=0) @ to_file[:3, :3].T + to_file[:3, 3]
        assert np.linalg.norm(found - middle) < 0.25 * width
        return apple

    addon.api.select(bpy.context, [target])
    assert bpy.ops.splatpick.make_searchable(directory=str(tmp_path / "scene"), preset="draft") == {"FINISHED"}
    assert len(check().data.points) + len(target.data.points) == len(sample.splats)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.splatpick.make_searchable(filepath=str(file), directory=str(tmp_path / "scene"), preset="draft")
    check()


def test_a_file_of_format_1_renders_and_can_be_cut(addon, render, sidebar, tmp_path):
    """The file is never made again: it must open for ever."""
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(DATA / "format_1.blend", tmp_path)))
    thing, rest = bpy.data.objects["thing"], bpy.data.objects["scene_format_1 splats"]
    assert holds(thing) == {1} and len(rest.data.points) == 750 and "Locate" in sidebar()
    assert render("old", samples=2)[..., 3].mean() > 0.02
    shutil.copytree(DATA / "scene_format_1", tmp_path / "scene_format_1")
    assert cut(1) == [thing] and [holds(piece) for piece in cut(2)] == [{2}]
    addon.api.put_back(bpy.context, thing)
    assert holds(rest) == {0, 1, 3, 4, 5}
