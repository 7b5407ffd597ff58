"""The fused CPU kernels against their torch forms."""

import pytest
import torch
from splatpick.train.adam import adam_step, torch_step
from splatpick.train.photo_loss import autograd_gradient, photo_gradient


@pytest.mark.parametrize("size", [(7, 16), (40, 53), (33, 64), (9, 5)])
def test_photo_gradient(size):
    picture, photo = torch.rand(2, 3, *size, generator=torch.Generator().manual_seed(0))
    found = torch.empty_like(picture)
    photo_gradient(picture, photo, found)
    torch.testing.assert_close(found, autograd_gradient(picture, photo), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("shape", [(1, 1), (700, 3), (513, 27)])
def test_adam_steps_only_the_rows_seen(shape):
    torch.manual_seed(0)
    start, rates = torch.randn(shape), torch.rand(shape[1])
    states = [(start.clone(), torch.zeros(2, *shape)) for _ in range(2)]
    for _ in range(3):
        gradient, seen = torch.randn(shape), torch.rand(shape[0]) < 0.7
        seen[-1] = False
        for step, (value, moments) in zip((adam_step, torch_step), states):
            step(value, gradient, moments, rates, seen)
    torch.testing.assert_close(*states, atol=1e-4, rtol=1e-4)
    assert torch.equal(states[0][0][-1], start[-1])
