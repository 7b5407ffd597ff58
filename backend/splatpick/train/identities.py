"""Learning which object each splat belongs to, as a 16-dimensional encoding that is blended like colour."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from .densify import spatial_order
from .model import Model, Parameter
from .settings import Training
from .targets import Target

DIMENSIONS = 16
SHARPNESS = 12  # logits per unit of cosine. Encodings have unit length, so only a pure pixel scores well.
PIXELS = 6000  # sampled in each step
SPLATS, NEIGHBOURS = 1000, 5  # sampled for the 3D loss, in every few steps
NEIGHBOURS_EVERY = 5
CANDIDATES = 64  # splats to each side in Morton order, among which the nearest are sought


class Identities:
    """The cross-entropy against the masks, and the 3D loss that pulls neighbours to one identity."""

    def __init__(self, model: Model, classes: int, settings: Training) -> None:
        """The last of the classes is NONE."""
        self.model, self.settings = model, settings
        self.random = torch.Generator(model.renderer.device).manual_seed(0)
        self._order: tuple[Tensor, Tensor] | None = None
        if "identities" not in model.parameters:  # as it is when training resumes
            random = np.random.default_rng(0)
            codes = normalize(model.renderer.tensor(random.normal(size=(classes, DIMENSIONS))))
            start = codes[model.object_ids]
            if not settings.from_votes:
                start = 0.1 * model.renderer.tensor(random.normal(size=start.shape))
            model.parameters |= {"classifier": Parameter.starting_at(codes), "identities": Parameter.starting_at(start)}

    def logits(self, encodings: Tensor) -> Tensor:
        return SHARPNESS * encodings @ normalize(self.model["classifier"]).T

    def channels(self, target: Target) -> Tensor:
        return normalize(self.model["identities"])

    def gradient(self, planes: Tensor, target: Target, out: Tensor) -> None:
        """Write the loss's gradient for the blended channels, (16, H, W), into `out`."""
        pixels = self._draw(target.labels.numel(), PIXELS)
        encodings = planes.detach().flatten(1)[:, pixels].T.requires_grad_()
        logits = self.logits(encodings)
        # A mask stands for all of its parts that have no mask of their own in this view.
        allowed = target.stand_ins == target.labels.flatten()[pixels, None]
        chances = (logits.softmax(1) * allowed).sum(1)
        floor = 0.02 if self.settings.from_votes else 1e-12  # a mask that defies the votes is likely wrong
        losses = -(chances + floor).log() * target.trust.flatten()[pixels]
        (losses.mean() * target.labels.numel() * self.settings.identity_weight).backward()
        assert encodings.grad is not None
        out.zero_().flatten(1).index_add_(1, pixels, encodings.grad.T)

    def finish_step(self, step: int, target: Target | None, seen: Tensor) -> Tensor:
        """Add the 3D loss. Returns the splats whose identities have a gradient."""
        if step % NEIGHBOURS_EVERY == 0:
            groups = self._neighbourhoods()
            encodings = normalize(self.model["identities"].index_select(0, groups.flatten()))
            scores = self.logits(encodings.view(*groups.shape, -1)).log_softmax(2)
            divergence = (scores[:, :1].exp() * (scores[:, :1] - scores[:, 1:])).sum(2).mean(1)
            (divergence.sum() * self.settings.neighbour_weight).backward()
            seen = seen.index_fill(0, groups.flatten(), True)
        return seen

    @torch.no_grad()
    def _neighbourhoods(self) -> Tensor:
        """(SPLATS, 1 + NEIGHBOURS) some splats, each with its nearest."""
        means = self.model["means"]
        if self._order is None or self._order[0] is not means:  # densifying replaces the tensor
            self._order = means, spatial_order(means)
        places = self._draw(len(means), SPLATS)[:, None] + torch.arange(
            -CANDIDATES, CANDIDATES + 1, device=means.device
        )
        rows = self._order[1][places % len(means)]
        distances = (means[rows] - means[rows[:, CANDIDATES, None]]).square().sum(2)
        return rows.gather(1, distances.topk(1 + NEIGHBOURS, largest=False).indices)

    def _draw(self, end: int, count: int) -> Tensor:
        return torch.randint(end, (count,), generator=self.random, device=self.random.device)

    @torch.no_grad()
    def settle(self) -> None:
        """Replace the model's encodings by one ID for each splat."""
        encodings = normalize(self.model.parameters.pop("identities").value)
        classes = torch.cat([self.logits(part).argmax(1) for part in encodings.split(1 << 14)])
        self.model.object_ids = torch.where(
            classes == len(self.model.parameters.pop("classifier").value) - 1, -1, classes
        )
