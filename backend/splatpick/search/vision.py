"""Picture embeddings, from the vision tower of an open_clip model."""

import json
from threading import Lock

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, normalize

from ..core.arrays import Floats
from ..core.events import Reporter
from ..models import model_folder
from ..precision import model_dtype, prefers_int8
from .int8 import quantise
from .settings import is_calibrated
from .text import CONFIG, WEIGHTS


class VisionTower:
    def __init__(self, model: str, device: torch.device, report: Reporter) -> None:
        from open_clip.model import _build_vision_tower  # the whole model takes five times the memory and the time

        folder = model_folder(model, report)
        config = json.loads((folder / CONFIG).read_bytes())
        shape, preprocess = config["model_cfg"], config["preprocess_cfg"]
        self._mean, self._deviation = torch.tensor([preprocess["mean"], preprocess["std"]], device=device)
        self._tower = _build_vision_tower(shape["embed_dim"], shape["vision_cfg"], shape.get("quick_gelu", False))
        with safe_open(folder / WEIGHTS, "pt") as file:
            self._tower.load_state_dict({name: file.get_tensor(f"visual.{name}") for name in self._tower.state_dict()})
        self._device, self._dtype = device, model_dtype(device)
        self._tower.to(device, self._dtype).eval()
        if prefers_int8(device) and is_calibrated(model, False):  # the one model whose rounding errors were measured
            quantise(self._tower.trunk.blocks)
        self.side: int = shape["vision_cfg"]["image_size"]
        self.dimensions: int = shape["embed_dim"]
        self.batch = 64 if device.type == "cuda" else 4
        self._turn = Lock()  # only one batch at a time holds the working memory

    @torch.inference_mode()
    def embed(self, pictures: list[Image.Image]) -> Floats:
        """Unit vectors (P, D) for RGB pictures of `side`²."""
        pixels = self._normalised(pictures)
        with self._turn:
            return _unit(self._tower(pixels))

    @torch.inference_mode()
    def embed_regions(self, regions: list[tuple[Image.Image, Floats]]) -> Floats:
        """Unit vectors (P, D) for just what each matte covers, though all of its picture is seen. SigLIP only.

        Its head pools the patches into one vector. Here it gets only the mean of those under the matte.
        """
        pictures, mattes = zip(*regions)
        trunk, pixels = self._tower.trunk, self._normalised(list(pictures))
        with self._turn:
            patches = trunk.forward_features(pixels)  # (P, patches, width)
        shares = adaptive_avg_pool2d(torch.from_numpy(np.array(mattes)), trunk.patch_embed.grid_size)
        weights = normalize(shares.flatten(1) ** 2, p=1).to(patches)  # a patch on the outline shows other things too
        return _unit(trunk.forward_head(weights[:, None] @ patches))

    def _normalised(self, pictures: list[Image.Image]) -> Tensor:
        pixels = torch.from_numpy(np.array(pictures)).to(self._device) / 255
        return ((pixels - self._mean) / self._deviation).to(self._dtype).permute(0, 3, 1, 2)


def _unit(embeddings: Tensor) -> Floats:
    return normalize(embeddings.float()).cpu().numpy()
