"""Models with random weights, for a host with no network.

They cost what the real ones do. SAM's masks would be noise, so once it has run they are replaced by the studio's own.
"""

import json
from pathlib import Path
from typing import Any

import torch
from splatpick import models
from splatpick.group.sam import NATIVE, Sam2
from splatpick.presets import FULL
from splatpick.search.text import CONFIG, WEIGHTS
from studio import Studio
from torch import Tensor
from torch.nn.functional import interpolate, normalize

THUMBNAIL = (24, 32)


def write(folder: Path) -> None:
    import open_clip
    from safetensors.torch import save_file
    from transformers import Sam2Config, Sam2Model

    Sam2Model(Sam2Config()).save_pretrained(folder / FULL.masking.model)  # the defaults are the tiny model's
    clip, shape = folder / FULL.bagging.model, open_clip.get_model_config(Path(FULL.bagging.model).name)
    clip.mkdir(parents=True)
    (clip / CONFIG).write_text(
        json.dumps({"model_cfg": shape, "preprocess_cfg": {"mean": [0.5] * 3, "std": [0.5] * 3}})
    )
    tower = open_clip.model._build_vision_tower(shape["embed_dim"], shape["vision_cfg"])
    save_file({f"visual.{name}": value for name, value in tower.state_dict().items()}, clip / WEIGHTS)


def install(folder: Path, studio: Studio, count: int) -> None:
    cameras, encode, decode = [studio.camera(index) for index in range(count)], Sam2._encode, Sam2._decode
    small = [studio.photograph(camera.resized(160, 120))[0].permute(2, 0, 1) for camera in cameras]
    thumbnails = _thumbnails(torch.stack(small))

    def encode_and_recognise(self: Sam2, pixels: Tensor) -> list[Tensor]:
        camera = cameras[int((thumbnails @ _thumbnails(pixels.float())[0]).argmax())]
        return [*encode(self, pixels), studio.photograph(camera.resized(pixels.shape[3] // 4, pixels.shape[2] // 4))[1]]

    def decode_and_replace(self: Sam2, features: list[Tensor], points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        logits, scores = decode(self, features[:-1], points, kinds)
        solids, (x, y) = features[-1], ((points[:, -1] + 0.5) / NATIVE).clamp(0, 0.999).T
        pointed = solids[(y * solids.shape[0]).long(), (x * solids.shape[1]).long()]
        return torch.where(solids == pointed[:, None, None, None], 8.0, -8.0).expand_as(logits), scores * 0 + 0.9

    def local(name: str, **options: Any) -> Path:
        return folder / name

    Sam2._encode, Sam2._decode, models.snapshot_download = encode_and_recognise, decode_and_replace, local


def _thumbnails(pictures: Tensor) -> Tensor:
    small = interpolate(pictures, THUMBNAIL, mode="area").flatten(2)
    return normalize((small - small.mean(2, keepdim=True)).flatten(1))
