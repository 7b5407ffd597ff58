import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from splatpick.core.cameras import Camera
from splatpick.core.grades import Grade, recolour
from splatpick.core.splats import SH_DC, Splats
from splatpick.core.stacking import joined
from splatpick.core.transforms import fit_affine, harmonics, transformed
from splatpick.render.check import random_splats
from splatpick.render.stills import colour_picture

CAMERA = Camera.looking_at(np.array([1.0, -4, 1]), np.zeros(3), np.array([0.0, 0, 1]), 64, 48, 70.0)


def random_matrix(seed, stretch):
    random = np.random.default_rng(seed)
    first, second = Rotation.random(2, rng=random).as_matrix()
    sizes = random.choice([-1, 1], 3) * np.exp(random.normal() + stretch * random.normal(size=3))
    return np.vstack([np.column_stack([first * sizes @ second, random.normal(size=3)]), [0, 0, 0, 1]])


def covariances(splats):
    axes = Rotation.from_quat(splats.quats, scalar_first=True).as_matrix() * splats.scales[:, None]
    return axes @ axes.mT


@pytest.mark.parametrize("stretch", [0, 0.01, 1.5])
@pytest.mark.parametrize("seed", range(8))
def test_shapes_follow_any_matrix(seed, stretch):
    splats, matrix = random_splats(500, seed, degree=1), random_matrix(seed, stretch)
    splats.scales[:200] *= np.exp(np.random.default_rng(seed).normal(0, 4, (200, 3)))
    splats.scales[:20, 0], splats.scales[20:40] = 0, 0.1  # flat ones, and round ones
    moved, linear = transformed(splats, matrix), matrix[:3, :3]
    expected = linear @ covariances(splats) @ linear.T
    assert (np.abs(covariances(moved) - expected).max((1, 2)) < 1e-4 * np.abs(expected).max((1, 2))).all()
    np.testing.assert_allclose(np.linalg.norm(moved.quats, axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(moved.means, splats.means @ linear.T + matrix[:3, 3], atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_camera_that_moves_along_sees_the_same(seed):
    splats, matrix = random_splats(300, seed, degree=seed % 4), random_matrix(seed, 0)
    pose = (CAMERA.viewmat @ np.linalg.inv(matrix))[:3] * abs(np.linalg.det(matrix)) ** (1 / 3)
    along = Camera(64, 48, 70.0, 70.0, 32.0, 24.0, tuple(pose.ravel().tolist()))
    before = colour_picture(splats, CAMERA)
    assert before[..., :3].std() > 0.1
    np.testing.assert_allclose(colour_picture(transformed(splats, matrix), along), before, atol=0.01)


def test_the_harmonics_are_the_renderers():
    one = random_splats(1, 0, degree=3)
    one = Splats(one.means * 0, one.quats, one.scales * 0 + 0.5, one.opacities, 0.2 * one.sh)
    pixel = colour_picture(one, CAMERA)[24, 32]
    np.testing.assert_allclose(pixel[:3] / pixel[3], 0.5 + harmonics(-CAMERA.position, 16) @ one.sh[0], atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_matrix_is_found_again_though_some_points_were_moved(seed):
    points, matrix = np.random.default_rng(seed).normal(size=(400, 3)), random_matrix(seed, 0.5)
    moved = points @ matrix[:3, :3].T + matrix[:3, 3]
    moved[:60] += 3
    np.testing.assert_allclose(fit_affine(points, moved), matrix, atol=1e-6)


@pytest.mark.parametrize(
    ("grade", "expected"),
    [
        (Grade(), [0.6, 0.1, 0.1]),
        (Grade(hue=2 * np.pi / 3), [0.1, 0.6, 0.1]),
        (Grade(saturation=0), [0.2063] * 3),
        (Grade(exposure=-2.2), [0.3, 0.05, 0.05]),
        (Grade(tint=(1, 0, 1)), [0.6, 0, 0.1]),
    ],
)
def test_a_grade_changes_the_colour(grade, expected):
    splats = random_splats(1, 0, degree=0)
    splats.sh[:] = (np.array([0.6, 0.1, 0.1]) - 0.5) / SH_DC
    recolour(splats, grade)
    np.testing.assert_allclose(0.5 + SH_DC * splats.sh[0, 0], expected, atol=1e-4)


def test_joining_keeps_each_parts_look():
    plain, glossy = random_splats(50, 0, degree=0), random_splats(60, 1, degree=2)
    both = joined([plain, glossy])
    for part, rows in (plain, slice(50)), (glossy, slice(50, None)):
        np.testing.assert_allclose(colour_picture(both[rows], CAMERA), colour_picture(part, CAMERA), atol=1e-6)
