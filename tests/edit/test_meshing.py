from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.edit.drawing import alpha
from splatpick.edit.meshing import sheet, solid
from splatpick.output.sheets import close_up

UP = np.array([0.0, 0, 1])


def outline(mesh, camera):
    picture = Image.new("1", (camera.width, camera.height))
    draw = ImageDraw.Draw(picture)
    for corners in (camera.project(mesh.vertices)[0][mesh.triangles]).astype(int).reshape(-1, 6).tolist():
        draw.polygon(corners, 1)
    return np.asarray(picture)


def normals(mesh):
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a)


@pytest.mark.parametrize(("name", "channel"), [("red teapot", 0), ("blue mug", 2)])
def test_a_solid_is_closed_and_has_the_splats_outline_and_colour(scene, node, name, channel):
    splats = scene.extract([node(name)])
    mesh = solid(splats, UP, silent)
    for view in scene.views[::8]:
        camera = close_up(splats, view.camera, 300)
        drawn, wanted = outline(mesh, camera), alpha(splats, camera) > 0.5
        assert (drawn & wanted).sum() / (drawn | wanted).sum() > 0.9
    edges = np.sort(mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    assert (np.unique(edges, axis=0, return_counts=True)[1] % 2 == 0).all()
    assert (normals(mesh) * mesh.vertices[mesh.triangles[:, 0]]).sum() > 0  # they face outwards
    assert np.median(mesh.colours, 0).argmax() == channel


def test_the_ground_is_flat_and_whole_beneath_what_stood_on_it(scene):
    means = scene.splats.means
    mesh = sheet(scene.splats[(means[:, 2] < 0.004) & (np.abs(means).max(1) < 0.3)], UP)
    beneath_the_apple = np.linalg.norm(mesh.vertices[:, :2], axis=1) < 0.03
    heights = np.abs(mesh.vertices[beneath_the_apple, 2])
    assert len(heights) > 20 and np.median(heights) < 0.002 and heights.max() < 0.01
    assert (normals(mesh)[:, 2] > 0).all()


def test_faint_splats_make_no_mesh(scene):
    faint = replace(scene.splats[:50], opacities=np.full(50, 0.01, np.float32))
    with pytest.raises(InputError, match="too faint"):
        sheet(faint, UP)
