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
from ..render.maths.adam import KEEP_MEAN, KEEP_SQUARE


@dataclass
class Parameter:
    value: Tensor  # (N, D)
    moments: Tensor  # (2, N, D)
    steps: int = 0

    @classmethod
    def starting_at(cls, value: Tensor) -> Self:
        rows = value.reshape(len(value), -1).clone()
        return cls(rows.requires_grad_(), rows.new_zeros(2, *rows.shape))

    def step(self, renderer: Renderer, rates: Tensor, scale: float, seen: Tensor) -> None:
        if self.value.grad is None:
            return
        self.steps += 1
        unbias = (1 - KEEP_SQUARE**self.steps) ** 0.5 / (1 - KEEP_MEAN**self.steps)
        renderer.adam_step(self.value.detach(), self.value.grad, self.moments, rates, scale * unbias, seen)
        self.value.grad = None

    def rows(self, rows: Tensor) -> Self:
        value = self.value.detach().index_select(0, rows).requires_grad_()
        return type(self)(value, self.moments.index_select(1, rows), self.steps)


class Model:
    """Parameters by name: means, quats, log_scales, logits (of opacity) and sh.

    While identities are learnt, there are also those and the classifier, whose rows are objects rather than splats.
    """

    def __init__(self, renderer: Renderer, splats: Splats) -> None:
        self.renderer = renderer
        means, quats, scales, opacities, sh = map(renderer.tensor, vars(splats).values())
        start = {"means": means, "quats": quats, "log_scales": scales.log(), "logits": opacities.logit(1e-6), "sh": sh}
        self.parameters = {name: Parameter.starting_at(value) for name, value in start.items()}
        self.object_ids = torch.full((len(splats),), NONE, device=renderer.device)
        # Since the rows last changed: how hard the pixels have pulled at each splat, and in how many views
        self.pulls = means.new_zeros(2, len(splats))

    def __len__(self) -> int:
        return len(self["means"])

    def __getitem__(self, name: str) -> Tensor:
        return self.parameters[name].value

    @property
    def opacities(self) -> Tensor:
        return self["logits"].view(-1).sigmoid()

    @property
    def sh(self) -> Tensor:
        return self["sh"].view(len(self), -1, 3)

    def project(self, camera: Camera, shown: Tensor | None = None) -> Projection:
        """For a training step. `shown`, (N,), is 0 for the splats to leave out."""
        opacities = self.opacities if shown is None else self.opacities * shown
        return self.renderer.project_in_haste(camera, self["means"], self["quats"], self["log_scales"].exp(), opacities)

    def keep(self, rows: Tensor) -> None:
        """Keep these rows, in this order. A row named twice is copied. If memory runs out, nothing has changed."""
        kept = {name: each if name == "classifier" else each.rows(rows) for name, each in self.parameters.items()}
        self.parameters, self.object_ids, self.pulls = kept, self.object_ids[rows], self.pulls.new_zeros(2, len(rows))

    def state(self) -> dict[str, Tensor]:
        """Everything, on the CPU."""
        tensors = {"object_ids": self.object_ids, "pulls": self.pulls}
        for name, each in self.parameters.items():
            tensors[f"{name}.value"], tensors[f"{name}.moments"] = each.value.detach(), each.moments
            tensors[f"{name}.steps"] = torch.tensor(each.steps)
        return {name: tensor.cpu() for name, tensor in tensors.items()}

    def restore(self, state: dict[str, Tensor], device: torch.device) -> None:
        self.object_ids, self.pulls, self.parameters = state["object_ids"].to(device), state["pulls"].to(device), {}
        for name in (key.removesuffix(".value") for key in state if key.endswith(".value")):
            value, moments = (state[f"{name}.{part}"].to(device) for part in ("value", "moments"))
            self.parameters[name] = Parameter(value.requires_grad_(), moments, int(state[f"{name}.steps"]))

    @torch.no_grad()
    def splats(self, most: int | None = None) -> Splats:
        """All of them, or an even choice of at most so many."""
        stride = -(-len(self) // most) if most else 1
        quats = torch.nn.functional.normalize(self["quats"])
        tensors = self["means"], quats, self["log_scales"].exp(), self.opacities, self.sh
        return Splats(*(np.array(tensor[::stride].detach().cpu().numpy()) for tensor in tensors))
