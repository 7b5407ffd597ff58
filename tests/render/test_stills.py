"""The pictures that need no torch, against the differentiable renderer."""

import numpy as np
import pytest
import torch
from splatpick.render.check import orbit_camera, random_splats
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.cpu.shares import pixel_shares
from splatpick.render.stills import colour_picture, coverage, id_picture

SPLATS, CAMERA, RENDERER = random_splats(150, 0, size=0.15), orbit_camera(1, 70, 45), CpuRenderer()
IDS = np.arange(150, dtype=np.int32) % 5 - 1


@pytest.fixture(scope="module")
def projection():
    return RENDERER.project(CAMERA, *map(torch.tensor, (SPLATS.means, SPLATS.quats, SPLATS.scales, SPLATS.opacities)))


def test_colour(projection):
    colours = RENDERER.shade(projection, torch.tensor(SPLATS.means), torch.tensor(SPLATS.sh))
    np.testing.assert_allclose(
        colour_picture(SPLATS, CAMERA), RENDERER.blend(projection, colours).permute(1, 2, 0), atol=1e-6
    )


def test_shares_are_the_blend_weights(projection):
    weights = RENDERER.blend(projection, torch.eye(150))[:-1].flatten(1).T.numpy()
    shares = pixel_shares(SPLATS, CAMERA).toarray()
    np.testing.assert_allclose(shares[shares > 0], weights[shares > 0], atol=1e-5)
    assert weights[shares == 0].max() < 0.03


def test_masks_and_ids(projection):
    selections = [node == IDS for node in range(-1, 4)]
    expected = RENDERER.blend(projection, RENDERER.tensor(np.transpose(selections)))[:-1].numpy()
    np.testing.assert_allclose(list(coverage(SPLATS, selections, CAMERA)), expected, atol=1e-5)
    clear = expected.max(0) > 0.55
    assert clear.sum() > 200
    np.testing.assert_equal(id_picture(SPLATS, IDS, CAMERA)[clear], expected.argmax(0)[clear] - 1)
