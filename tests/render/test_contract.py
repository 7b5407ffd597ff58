"""What every renderer must do. Runs on each one that this machine has."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from gsplat.cuda import _torch_impl as oracle
from splatpick.render.check import disagreement, orbit_camera, random_splats, results, training_results
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.interface import Projection, Renderer


class Reference(Renderer):
    """Every splat at every pixel, in float64 autograd, with gsplat's torch code for projection and harmonics."""

    name, device = "reference", torch.device("cpu")

    def project(self, camera, means, quats, scales, opacities):
        covariances, _ = oracle._quat_scale_to_covar_preci(quats.double(), scales.double(), compute_preci=False)
        viewmats, intrinsics = torch.tensor(camera.viewmat)[None], torch.tensor(camera.intrinsics)[None]
        _, means2d, depths, conics, _ = oracle._fully_fused_projection(
            means.double(), covariances, viewmats, intrinsics, camera.width, camera.height
        )
        return Projection(camera, means2d[0], conics[0], opacities, depths[0], depths[0] > 0.01, None)

    def shade(self, projection, means, sh):
        directions = means.detach() - self.tensor(projection.camera.position)
        return (oracle._spherical_harmonics(math.isqrt(sh.shape[1]) - 1, directions, sh) + 0.5).clamp(min=0)

    def blend(self, projection, channels):
        order = projection.depths.argsort()
        order = order[projection.visible[order]]
        x, y = projection.means2d[order].T[..., None, None]
        a, b, c = projection.conics[order].T[..., None, None]
        dx = torch.arange(projection.camera.width) + 0.5 - x
        dy = torch.arange(projection.camera.height)[:, None] + 0.5 - y
        alpha = projection.opacities[order, None, None] * torch.exp(-(a * dx**2 + c * dy**2) / 2 - b * dx * dy)
        alpha = torch.where(alpha < 1 / 255, 0, alpha.clamp(max=0.999))
        weights = alpha * torch.cumprod(1 - alpha, 0) / (1 - alpha)
        planes = torch.einsum("nc,nhw->chw", channels[order].double(), weights)
        return torch.cat([planes, weights.sum(0, keepdim=True)]).float()


def assert_agrees(renderer, splats, camera, extra=0):
    if renderer.name == "simulated":  # it is slow. This still takes two batches, and tiles in two blocks.
        splats, camera = splats[:36], camera.resized(35, 7)
    found = results(renderer, splats, camera, extra)
    for name, expected in results(Reference(), splats, camera, extra).items():
        assert (found[name] - expected).norm() <= 3e-3 * expected.norm(), name


def project(renderer, splats, camera):
    return renderer.project(
        camera, *map(renderer.tensor, (splats.means, splats.quats, splats.scales, splats.opacities))
    )


@pytest.mark.parametrize(("extra", "degree"), [(0, 0), (1, 1), (16, 2), (40, 3)])
def test_pictures_and_gradients_for_any_channel_count(renderer, extra, degree):
    assert_agrees(renderer, random_splats(200, extra, degree=degree), orbit_camera(extra, 75, 45), extra)


@pytest.mark.parametrize("seed", range(4))
def test_a_camera_among_the_splats_with_an_odd_lens(renderer, seed):
    camera = replace(orbit_camera(seed, 67, 41, distance=0.8), fy=50.0, cx=20.0, cy=30.0)
    splats = random_splats(200, seed)
    assert_agrees(renderer, splats[np.abs(camera.project(splats.means)[1]) > 0.1], camera)


def test_needles_and_unnormalised_quaternions(renderer):
    splats = random_splats(100, 5)
    needles = replace(splats, scales=splats.scales * np.float32([10, 0.05, 0.05]), quats=splats.quats * 3)
    assert_agrees(renderer, needles, orbit_camera(1, 100, 70))


def test_opaque_splats_hide_those_behind(renderer):
    splats = replace(random_splats(300, 6, size=0.4), opacities=np.full(300, 0.99, np.float32))
    assert_agrees(renderer, splats, orbit_camera(2, 40, 40))


def test_projection_and_harmonics_match_gsplat(renderer):
    splats, camera = random_splats(2000, 7), orbit_camera(1, 64, 48, distance=2)
    found, expected = project(renderer, splats, camera), project(Reference(), splats, camera)
    seen = found.visible.cpu()
    assert 500 < seen.sum() < 2000
    for name in "means2d", "conics", "depths":
        torch.testing.assert_close(
            getattr(found, name).cpu()[seen], getattr(expected, name)[seen].float(), atol=1e-3, rtol=1e-3
        )
    colours = renderer.shade(found, renderer.tensor(splats.means), renderer.tensor(splats.sh)).cpu()
    wanted = Reference().shade(expected, torch.tensor(splats.means), torch.tensor(splats.sh))
    torch.testing.assert_close(colours[seen], wanted[seen], atol=1e-4, rtol=1e-4)


def test_absgrad_sums_the_pull_of_each_pixel(renderer):
    splats, camera = random_splats(10, 8, size=0.3), orbit_camera(0, 12, 9)
    splats = replace(splats, means=splats.means / 3)

    def blended(renderer):
        means = renderer.tensor(splats.means).clone().requires_grad_()
        projection = renderer.project(
            camera, means, *map(renderer.tensor, (splats.quats, splats.scales, splats.opacities))
        )
        return projection, renderer.blend(projection, renderer.tensor(splats.sh[:, 0])).sum(0)

    projection, picture = blended(Reference())
    expected = sum(
        torch.autograd.grad(pixel, projection.means2d, retain_graph=True)[0].abs() for pixel in picture.flatten()
    )
    projection, picture = blended(renderer)
    picture.sum().backward()
    torch.testing.assert_close(projection.means2d.absgrad.cpu(), expected.float(), atol=1e-3, rtol=1e-3)


def test_nothing_in_view_is_an_empty_picture(renderer):
    splats = random_splats(20, 9)
    projection = project(renderer, replace(splats, means=splats.means + 100), orbit_camera(0, 33, 17))
    picture = renderer.blend(projection, renderer.tensor(np.ones((20, 3))))
    assert picture.shape == (4, 17, 33)
    assert not picture.any()


@pytest.mark.parametrize("size", [(7, 18), (9, 5), (40, 53), (520, 27)], ids=["small", "narrow", "wide", "tall"])
def test_the_fused_loss_and_optimiser_match_plain_torch(renderer, size):
    found, expected = training_results(renderer, *size), training_results(Reference(), *size)
    torch.testing.assert_close(found, expected, atol=1e-3 if renderer.device.type == "cuda" else 1e-4, rtol=1e-3)


def test_a_hasty_projection_is_right_or_shows_nothing(renderer):
    splats, camera = random_splats(30, 3), orbit_camera(0, 35, 7)
    shapes = [renderer.tensor(array) for array in (splats.means, splats.quats, splats.scales, splats.opacities)]
    colours = renderer.tensor(splats.sh[:, 0])
    expected = renderer.blend(renderer.project(camera, *shapes), colours)
    for _ in range(2):
        renderer.project_in_haste(camera, *(tensor[:1] for tensor in shapes))
    surprised, prepared = (renderer.project_in_haste(camera, *shapes) for _ in range(2))
    assert not surprised.visible.any() or torch.equal(renderer.blend(surprised, colours), expected)
    assert prepared.visible.any()
    assert torch.equal(renderer.blend(prepared, colours), expected)


def test_the_first_use_check_passes_a_right_renderer_and_names_a_wrong_one(renderer):
    class Mirrored(CpuRenderer):
        def blend(self, projection, channels):
            return super().blend(projection, channels).flip(2)

    assert disagreement(renderer, Reference()) is None
    assert "picture differs" in disagreement(Mirrored(), renderer)
