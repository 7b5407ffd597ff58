"""A small made-up scene on which any two renderers must agree."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera
from ..core.events import Progress, Reporter, silent
from ..core.splats import Splats
from .interface import Renderer

CHECKS = 4
TOLERANCE = 0.01  # of each result's norm


def random_splats(count: int, seed: int, size: float = 0.08, degree: int = 3) -> Splats:
    """Splats of many shapes in the cube from -1 to 1."""
    random = np.random.default_rng(seed)
    quats = random.normal(size=(count, 4))
    arrays = (
        random.uniform(-1, 1, (count, 3)),
        quats / np.linalg.norm(quats, axis=1, keepdims=True),
        size * np.exp(random.normal(-0.5, 0.6, (count, 3))),
        random.uniform(0.02, 0.98, count),
        random.normal(0, 0.4, (count, (degree + 1) ** 2, 3)),
    )
    return Splats(*(array.astype(np.float32) for array in arrays))


def orbit_camera(angle: float, width: int, height: int, distance: float = 2.5) -> Camera:
    position = distance * np.array([np.cos(angle), np.sin(angle), 0.4])
    return Camera.looking_at(position, np.zeros(3), np.array([0, 0, 1.0]), width, height, focal=width)


def results(renderer: Renderer, splats: Splats, camera: Camera, extra: int = 16) -> dict[str, Tensor]:
    """A picture of colour and `extra` further channels, and the gradients of a made-up loss."""
    random = np.random.default_rng(0)
    arrays = {**vars(splats), "channels": random.normal(size=(len(splats), extra))}
    inputs = {name: renderer.tensor(array).clone().requires_grad_() for name, array in arrays.items()}
    projection = renderer.project(camera, inputs["means"], inputs["quats"], inputs["scales"], inputs["opacities"])
    colours = renderer.shade(projection, inputs["means"], inputs["sh"])
    picture = renderer.blend(projection, torch.cat([colours, inputs["channels"]], 1))
    picture.backward(renderer.tensor(random.normal(size=picture.shape)))
    gradients = {f"gradient of {name}": tensor.grad for name, tensor in inputs.items() if tensor.grad is not None}
    return {name: tensor.detach().cpu() for name, tensor in {"picture": picture, **gradients}.items() if tensor.numel()}


def training_results(renderer: Renderer, height: int, width: int) -> dict[str, Tensor]:
    """The photo loss's gradient, and what a few steps of Adam change."""
    random = np.random.default_rng(0)
    picture, photo, slopes = (renderer.tensor(random.random((3, height, width))) for _ in range(3))
    renderer.photo_gradient(picture, photo, slopes)
    rates = renderer.tensor(random.random(width))
    value, moments = rates.new_zeros(height, width), rates.new_zeros(2, height, width)
    for gradient in picture - photo:
        renderer.adam_step(value, gradient, moments, rates, 0.5, renderer.tensor(random.random(height)) < 0.7)
    return {"photo loss": slopes.cpu(), "optimiser's step": value.cpu(), "optimiser's state": moments.cpu()}


def all_results(renderer: Renderer) -> Iterator[dict[str, Tensor]]:
    """Every kernel that training uses, in `CHECKS` groups."""
    for extra in 0, 1, 16:
        yield results(renderer, random_splats(300, seed=extra), orbit_camera(0.3, 70, 50), extra)
    yield training_results(renderer, 50, 70)


def disagreement(renderer: Renderer, trusted: Renderer, report: Reporter = silent) -> str | None:
    """What a renderer gets wrong, if anything. The first time, this is also when its kernels are compiled."""
    stage = f"Checking {renderer.name}"
    report(Progress(stage, 0, CHECKS))
    for done, (found, wanted) in enumerate(zip(all_results(renderer), all_results(trusted)), 1):
        for name, expected in wanted.items():
            error = float((found[name] - expected).norm() / expected.norm())
            if not error < TOLERANCE:
                return f"its {name} differs from the CPU's by {error:.0%}"
        report(Progress(stage, done, CHECKS))
    return None
