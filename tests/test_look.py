import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.special import huber
from splatpick.core.cameras import Camera
from splatpick.look import rays

CAMERA = Camera.looking_at(np.array([0.2, -3, 0.5]), np.zeros(3), np.array([0, 0, 1.0]), 24, 18, 30)
COLUMNS, ROWS = range(1, 24, 2), range(0, 18, 3)


def reference(means, axes, scales, opacities, lights):
    """Every ray against every splat: each one's share of the ray (R, N), and the ray's light (R, 3)."""
    pixels = np.stack(np.meshgrid(COLUMNS, ROWS), -1).reshape(-1, 2) + 0.5
    directions = CAMERA.unproject(pixels, np.ones(len(pixels))) - CAMERA.position
    steps = np.einsum("ri,nik->rnk", directions, axes) / scales
    centres = np.einsum("ni,nik->nk", means - CAMERA.position, axes) / scales
    depths = (steps * centres).sum(2) / (steps * steps).sum(2)
    alphas = opacities * np.exp(-((depths[..., None] * steps - centres) ** 2).sum(2) / 2)
    alphas *= alphas > 1 / 255
    shares = alphas * np.where(depths[:, None] < depths[..., None], 1 - alphas[:, None], 1).prod(2)
    return shares, shares @ lights


def srgb(light):
    return np.where(light < rays.TOE, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def test_rays_and_their_gradients_match_a_slow_reference():
    rng = np.random.default_rng(0)
    means, axes = rng.uniform(-0.8, 0.8, (30, 3)), Rotation.random(30, rng=rng).as_matrix()
    scales, opacities, lights = rng.uniform(0.03, 0.4, (30, 3)), rng.uniform(0.2, 0.6, 30), rng.uniform(0.1, 1, (30, 3))
    photo = rng.uniform(0, 1, (len(ROWS), len(COLUMNS), 3)).astype(np.float32)
    cast = rays.cast(CAMERA, COLUMNS, ROWS, *map(np.float32, (means, axes, scales, opacities)))
    picture, gradient = rays.trace(cast, np.float32(opacities[cast.splats]), np.float32(lights[cast.splats]), photo)
    _, light = reference(means, axes, scales, opacities, lights)
    np.testing.assert_allclose(picture.reshape(-1, 3), srgb(light), atol=2e-3)

    slopes = (srgb(light + 1e-7) - srgb(light)) / 1e-7
    costs = np.minimum(slopes, rays.STEEPEST) ** 2 / rays.SAMPLES

    def error(change):
        colours, (opacity, size) = lights + change[:, :3], np.exp(change[:, 3:]).T
        shares, light = reference(means, axes, scales * size[:, None], opacities * opacity, colours)
        noise = costs * (shares @ colours**2 - light**2) / 2
        return huber(rays.OUTLIER, srgb(light) - photo.reshape(-1, 3)).sum() + noise.sum() - rays.COVER * shares.sum()

    for column in range(5):
        change = np.zeros((30, 5))
        change[:, column] = rng.normal(0, 1e-7, 30)
        expected = (error(change) - error(-change)) / 2
        assert (gradient * change[cast.splats]).sum() == pytest.approx(expected, rel=0.02)
