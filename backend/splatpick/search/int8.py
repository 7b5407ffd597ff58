"""Linear layers in 8-bit integers, which halve the vision tower's time on processors without quick bfloat16."""

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """Each row of the weights and of the input has a scale of its own, so no calibration is needed."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weights, self._scales = _rounded(layer.weight.detach())
        self._bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, values: Tensor) -> Tensor:
        rows, scales = _rounded(values.flatten(0, -2))
        products = torch._int_mm(rows, self._weights.T) * scales
        return torch.addcmul(self._bias, products, self._scales.T, out=products).unflatten(0, values.shape[:-1])


def quantise(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, Int8Linear(child))


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """(R, C) integers and their (R, 1) scales."""
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-9) / 127
    return (rows / scales).round_().to(torch.int8), scales
