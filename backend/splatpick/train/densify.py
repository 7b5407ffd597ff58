"""Spending the splat budget where the picture is still wrong."""

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from ..render.interface import Projection
from .model import Model

FAINT = 0.03  # splats below this opacity are dropped
OFFSET, SHRINK = 0.8, 0.6  # a split's halves lie this many deviations from its centre, with this share of its length


def note_pulls(model: Model, projection: Projection) -> None:
    model.pulls[0] += projection.means2d.absgrad.sum(1)  # type: ignore[attr-defined]
    model.pulls[1] += projection.visible


@torch.no_grad()
def densify(model: Model, priorities: Tensor, target: int) -> None:
    """Drop faint splats, and split those pulled at hardest along their longest axis until there are `target`."""
    alive = torch.nonzero(model.opacities >= FAINT)[:, 0]
    if not len(alive):
        return
    scores = priorities[model.object_ids] * model.pulls[0] / model.pulls[1].clamp(min=1)
    chosen = scores[alive].topk(max(0, min(target - len(alive), len(alive) // 2))).indices
    copies = torch.ones_like(alive).index_fill(0, chosen, 2)
    order = spatial_order(model["means"][alive])
    rows, copies = alive[order], copies[order]
    model.keep(rows.repeat_interleave(copies))

    first = copies.cumsum(0)[copies == 2] - 2
    lengths, longest = model["log_scales"][first].max(1)
    axis, quats = one_hot(longest, 3).float(), normalize(model["quats"][first])
    turn = torch.linalg.cross(quats[:, 1:], axis)
    direction = axis + 2 * (quats[:, :1] * turn + torch.linalg.cross(quats[:, 1:], turn))
    for half, side in (first, -1), (first + 1, 1):
        model["means"][half] += side * OFFSET * lengths.exp()[:, None] * direction
        model["log_scales"][half] += (axis * SHRINK + (1 - axis) * 0.9).log()
        model["logits"][half] = (model["logits"][half].sigmoid() * 0.8).logit()


def spatial_order(points: Tensor) -> Tensor:
    """Morton order of the points' ranks, so that splats seen together lie together in memory."""
    cells = points.argsort(0).argsort(0) * 1024 // len(points)
    codes = torch.zeros_like(cells[:, 0])
    for bit in range(10):
        for axis in range(3):
            codes |= (cells[:, axis] >> bit & 1) << (3 * bit + axis)
    return codes.argsort(stable=True)
