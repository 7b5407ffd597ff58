import numpy as np
import torch
from PIL import Image
from splatpick.core.events import silent
from splatpick.search import vision
from splatpick.search.int8 import Int8Linear
from splatpick.search.settings import Bagging


def test_an_integer_layer_matches_its_float_one_whatever_the_rows_sizes():
    torch.manual_seed(0)
    layer, values = torch.nn.Linear(96, 40), torch.randn(2, 5, 96) * torch.logspace(-2, 2, 5)[:, None]
    values[0, 0] = 0
    errors = (Int8Linear(layer)(values) - layer(values)).norm(dim=-1)
    assert (errors <= 0.02 * (layer(values) - layer.bias).norm(dim=-1) + 1e-6).all()


def test_the_tower_embeds_alike_in_integers(monkeypatch, sample_capture):
    photo, found = Image.open(sample_capture / "images" / "photo_07.jpg").resize((224, 224)), []
    monkeypatch.setattr(vision, "model_dtype", lambda device: torch.float32)
    for integers in False, True:
        monkeypatch.setattr(vision, "prefers_int8", lambda device, answer=integers: answer)
        found.append(vision.VisionTower(Bagging().model, torch.device("cpu"), silent).embed([photo])[0])
    assert 0.98 < np.dot(*found) < 0.99999
