"""Fitting the splats into a graphics card's memory."""

import torch

from ..core.errors import SplatpickError
from .model import Model

BYTES = 3000  # for each splat: its parameters and Adam's, twice while densifying, and a step's own arrays
RESERVED = 2 << 30  # for photos, masks and pictures
KEPT = 0.75  # share of the splats that stays when memory has run out
FEWEST = 1000


def affordable(device: torch.device) -> float:
    """How many splats there is room for."""
    if device.type != "cuda":
        return float("inf")
    free = torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
    return max(free - RESERVED, free // 3) / BYTES


def shrink(model: Model) -> None:
    """Drop the faintest splats. That is done on the CPU, as the card has no room for it."""
    if len(model) < FEWEST:
        raise SplatpickError("The GPU's memory is full: close other programs that use it, or use the device 'cpu'.")
    model.restore(model.state(), torch.device("cpu"))
    model.keep(model.opacities.topk(int(KEPT * len(model))).indices.sort().values)
    torch.cuda.empty_cache()
    model.restore(model.state(), model.renderer.device)
