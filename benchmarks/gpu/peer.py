"""A plain gsplat training loop, with its default strategy and the settings of its own example.

It is given two favours: its photos are on the GPU before the clock starts, and it uses our fused loss.
"""

import gsplat
import numpy as np
import torch
from scipy.spatial import KDTree
from splatpick.core.splats import SH_DC, Splats
from splatpick.render.interface import Renderer
from splatpick.train.photos import Photos
from torch import Tensor

RATES = {"means": 1.6e-4, "scales": 5e-3, "quats": 1e-3, "opacities": 5e-2, "sh0": 2.5e-3, "shN": 2.5e-3 / 20}
SCHEDULE = 30_000


def train(photos: Photos, pictures: list[Tensor], ours: Renderer, steps: int) -> Splats:
    """The first so many steps. `pictures` are the photos' bytes."""
    points, count, random = photos.capture.points, len(photos.capture.points), np.random.default_rng(0)
    gaps = np.sqrt((KDTree(points).query(points, 4)[0][:, 1:] ** 2).mean(1))
    start = {
        "means": points,
        "scales": np.log(np.tile(gaps[:, None], 3)),
        "quats": random.random((count, 4)),
        "opacities": np.full(count, np.log(0.1 / 0.9)),
        "sh0": (photos.capture.colours[:, None] - 0.5) / SH_DC,
        "shN": np.zeros((count, 15, 3)),
    }
    splats = torch.nn.ParameterDict({name: torch.nn.Parameter(ours.tensor(array)) for name, array in start.items()})
    positions = np.array([camera.position for camera in photos.cameras])
    size = 1.1 * float(np.linalg.norm(positions - positions.mean(0), axis=1).max())
    rates = RATES | {"means": RATES["means"] * size}
    optimisers = {name: torch.optim.Adam([splats[name]], rate, eps=1e-15) for name, rate in rates.items()}
    decay = torch.optim.lr_scheduler.ExponentialLR(optimisers["means"], 0.01 ** (1 / SCHEDULE))
    strategy = gsplat.DefaultStrategy()
    state = strategy.initialize_state(size)
    matrices = [(ours.tensor(camera.viewmat[None]), ours.tensor(camera.intrinsics[None])) for camera in photos.cameras]

    def shapes() -> tuple[Tensor, ...]:
        sh = torch.cat([splats["sh0"], splats["shN"]], 1)
        return splats["means"], splats["quats"], splats["scales"].exp(), splats["opacities"].sigmoid(), sh

    for step, view in enumerate(random.integers(len(photos), size=steps)):
        camera = photos.cameras[view]
        picture, _, info = gsplat.rasterization(
            *shapes(), *matrices[view], camera.width, camera.height, sh_degree=min(step // 1000, 3), packed=False
        )
        strategy.step_pre_backward(splats, optimisers, state, step, info)
        planes = picture[0].permute(2, 0, 1).contiguous()
        slopes = torch.empty_like(planes)
        ours.photo_gradient(planes.detach(), pictures[view] / 255, slopes)
        planes.backward(slopes / planes.numel())
        for optimiser in optimisers.values():
            optimiser.step()
            optimiser.zero_grad()
        decay.step()
        strategy.step_post_backward(splats, optimisers, state, step, info, packed=False)
    return Splats(*(tensor.detach().cpu().numpy() for tensor in shapes()))
