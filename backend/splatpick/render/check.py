"""A small made-up scene on which any two renderers must agree."""

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera
from ..core.splats import Splats
from .interface import Renderer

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
    return {name: tensor.detach().cpu() for name, tensor in {"picture": picture, **gradients}.items()}


def disagreement(renderer: Renderer, trusted: Renderer) -> str | None:
    """What a renderer gets wrong, if anything."""
    scene = random_splats(300, seed=0), orbit_camera(0.3, 70, 50)
    found = results(renderer, *scene)
    for name, expected in results(trusted, *scene).items():
        error = float((found[name] - expected).norm() / expected.norm())
        if not error < TOLERANCE:
            return f"its {name} differs from the CPU's by {error:.0%}"
    return None
