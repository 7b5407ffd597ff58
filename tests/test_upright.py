import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from splatpick.core.cameras import Camera
from splatpick.core.splats import Splats
from splatpick.upright import upright

TURN = Rotation.from_rotvec([0.8, -2.0, 0.4]).as_matrix()  # from the true axes to the solve's


def stood(eyes, targets, slope=0.0):
    """The true vertical and the ground's middle, after standing up a floor with a wall behind it."""
    rng = np.random.default_rng(0)
    floor, wall = rng.uniform(-3, 3, (2000, 3)), rng.uniform((-3, 3, 0), (3, 3.01, 3), (3000, 3))
    floor[:, 2] = slope * floor[:, 0] + rng.normal(0, 0.003, len(floor))
    means = np.vstack([floor, wall]) @ TURN.T
    splats = Splats(means, np.ones((5000, 4)), np.ones((5000, 3)), np.ones(5000), np.ones((5000, 1, 3)))
    cameras = [Camera.looking_at(TURN @ eye, TURN @ at, TURN[:, 2], 64, 48, 60) for eye, at in zip(eyes, targets)]
    matrix = upright(cameras, splats, 2.5)
    assert np.linalg.det(matrix) == pytest.approx(0.8**3)
    return matrix[:3, :3] @ TURN[:, 2] / 0.8, matrix[:3, 3]


def circle():
    return [np.array([2 * np.cos(turn), 2 * np.sin(turn), 1.5]) for turn in np.arange(12) * np.pi / 6]


def test_an_orbit_stands_on_the_ground_at_the_origin():
    up, middle = stood(circle(), np.zeros((12, 3)))
    np.testing.assert_allclose([up, middle], [(0, 0, 1), (0, 0, 0)], atol=0.01)


def test_cameras_that_all_look_down_one_way_are_levelled_by_the_floor():
    eyes = np.array([(x, -2, 1.5) for x in np.linspace(-1, 1, 9)])
    up, middle = stood(eyes, eyes * (1, 0, 0))
    np.testing.assert_allclose([up, middle], [(0, 0, 1), (0, 0, 0)], atol=0.01)


def test_a_slope_stays_one():
    np.testing.assert_allclose(stood(circle(), np.zeros((12, 3)), slope=0.2)[0], (0, 0, 1), atol=0.01)
