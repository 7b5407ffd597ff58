import numpy as np
import pytest
from splatpick.core.cameras import Camera
from splatpick.render.check import orbit_camera, random_splats
from splatpick.upright import upright


@pytest.mark.parametrize("seed", range(10))
def test_unprojecting_undoes_projecting_at_any_size(seed):
    random = np.random.default_rng(seed)
    camera = Camera.looking_at(*random.normal(size=(3, 3)), 640, 480, 500.0)
    pixels, depths = random.uniform(0, 480, (20, 2)), random.uniform(0.1, 9, 20)
    points = camera.unproject(pixels, depths)
    np.testing.assert_allclose(np.column_stack(camera.project(points)), np.column_stack([pixels, depths]))
    np.testing.assert_allclose(camera.within(160).project(points)[0], pixels / 4)


def test_points_behind_the_camera_are_not_in_the_picture():
    camera = orbit_camera(0, 64, 48)
    pixels, _ = camera.project(np.array([np.zeros(3), 2 * camera.position]))
    assert camera.contains(pixels).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("arc", [0.3, 6])
def test_upright_finds_up_in_a_turned_solve(seed, arc):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    turn *= np.linalg.det(turn)
    positions = [orbit_camera(angle, 64, 48).position for angle in np.linspace(0, arc, 12)]
    cameras = [Camera.looking_at(turn @ position, np.zeros(3), turn[:, 2], 64, 48, 60.0) for position in positions]
    matrix = upright(cameras, random_splats(500, seed), depth=2.5)
    rotation = matrix[:3, :3] / np.cbrt(np.linalg.det(matrix))
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-9)
    assert (rotation @ turn[:, 2])[2] > 0.97
