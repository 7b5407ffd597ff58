"""Splats in the form that is trained, with their optimiser's state."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..core.cameras import Camera
from ..core.objects import NONE
from ..core.splats import Splats
from ..render.interface import Projection, Renderer
from .adam import KEEP_MEAN, KEEP_SQUARE, adam_step


@dataclass
class Parameter:
    value: Tensor  # (N, D)
    moments: Tensor  # (2, N, D)
    steps: int = 0

    @classmethod
    def starting_at(cls, value: Tensor) -> Self:
        rows = value.reshape(len(value), -1).clone()
        return cls(rows.requires_grad_(), rows.new_zeros(2, *rows.shape))

    def step(self, rate: float | Tensor, seen: Tensor) -> None:
        if self.value.grad is None:
            return
        self.steps += 1
        unbias = (1 - KEEP_SQUARE**self.steps) ** 0.5 / (1 - KEEP_MEAN**self.steps)
        rates = self.value.new_full(self.value.shape[1:], unbias) * rate
        adam_step(self.value.detach(), self.value.grad, self.moments, rates, seen)
        self.value.grad = None


class Model:
    """Parameters by name: means, quats, log_scales, logits (of opacity), sh, and identities once objects are known."""

    def __init__(self, renderer: Renderer, splats: Splats) -> None:
        self.renderer = renderer
        means, quats, scales, opacities, sh = map(renderer.tensor, vars(splats).values())
        start = {"means": means, "quats": quats, "log_scales": scales.log(), "logits": opacities.logit(1e-6), "sh": sh}
        self.parameters = {name: Parameter.starting_at(value) for name, value in start.items()}
        self.object_ids = torch.full((len(splats),), NONE, device=renderer.device)

    def __len__(self) -> int:
        return len(self["means"])

    def __getitem__(self, name: str) -> Tensor:
        return self.parameters[name].value

    @property
    def opacities(self) -> Tensor:
        return self["logits"][:, 0].sigmoid()

    @property
    def sh(self) -> Tensor:
        return self["sh"].view(len(self), -1, 3)

    def project(self, camera: Camera, rows: Tensor | None = None) -> Projection:
        """All the splats, or only these."""
        shapes = (self[name] for name in ("means", "quats", "log_scales", "logits"))
        means, quats, log_scales, logits = (each if rows is None else each.index_select(0, rows) for each in shapes)
        return self.renderer.project(camera, means, quats, log_scales.exp(), logits[:, 0].sigmoid())

    def keep(self, rows: Tensor) -> None:
        """Keep these rows, in this order. A row named twice is copied."""
        self.object_ids = self.object_ids[rows]
        for parameter in self.parameters.values():
            parameter.value = parameter.value.detach().index_select(0, rows).requires_grad_()
            parameter.moments = parameter.moments.index_select(1, rows)

    def splats(self) -> Splats:
        quats = torch.nn.functional.normalize(self["quats"])
        tensors = self["means"], quats, self["log_scales"].exp(), self.opacities, self.sh
        return Splats(*(np.array(tensor.detach().cpu().numpy()) for tensor in tensors))
