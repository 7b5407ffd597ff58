"""Segment Anything, versions 1 and 2, behind one interface."""

import re
from abc import ABC, abstractmethod
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.events import Reporter
from ..models import model_folder
from ..precision import model_dtype

INSIDE, TOP_LEFT, BOTTOM_RIGHT = 1, 2, 3  # the kinds of a prompt's points
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
NATIVE = 1024  # px; the size that both versions were trained at, and that their prompts are measured in


def normalised(photo: Image.Image, size: tuple[int, int], device: torch.device) -> Tensor:
    """(1, 3, height, width), as SAM takes it."""
    pixels = torch.from_numpy(np.array(photo.resize(size, Image.Resampling.BICUBIC))).to(device) / 255
    return ((pixels - pixels.new_tensor(MEAN)) / pixels.new_tensor(DEVIATION)).permute(2, 0, 1)[None]


class Segmenter(ABC):
    """Both versions see the photo stretched to fill their input, and give masks at a quarter of its size."""

    def __init__(self, device: torch.device) -> None:
        self.device, self.dtype = device, model_dtype(device)
        self.batch = 64 if device.type == "cuda" else 6  # prompts; on a CPU, few enough to stay in its cache
        self._turn = Lock()  # views share the model, and only one at a time holds its working memory

    def grid(self, photo: Image.Image) -> tuple[int, int]:
        """The height and width of this photo's masks."""
        width, height = self._input_size(*photo.size)
        return height // 4, width // 4

    @torch.inference_mode()
    def encode(self, photo: Image.Image) -> list[Tensor]:
        pixels = normalised(photo, self._input_size(*photo.size), self.device).to(self.dtype)
        with self._turn:
            return self._encode(pixels)

    @torch.inference_mode()
    def decode(self, features: list[Tensor], points: Floats, kinds: Ints) -> tuple[Floats, Floats]:
        """Three masks for each prompt, as logits (P, 3, h, w), and SAM's guess at their IoU, (P, 3).

        `points`, (P, n, 2), are shares of the photo's width and height.
        """
        places = torch.as_tensor(points * NATIVE - 0.5, dtype=torch.float32, device=self.device)
        batches = zip(places.split(self.batch), torch.as_tensor(kinds, device=self.device).split(self.batch))
        with self._turn:
            logits, scores = zip(*(self._decode(features, *batch) for batch in batches))
        return torch.cat(logits).float().cpu().numpy(), torch.cat(scores).float().cpu().numpy()

    @abstractmethod
    def _input_size(self, width: int, height: int) -> tuple[int, int]: ...

    @abstractmethod
    def _encode(self, pixels: Tensor) -> list[Tensor]: ...

    @abstractmethod
    def _decode(self, features: list[Tensor], points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]: ...


class Sam2(Segmenter):
    """Its layers take any size, so it need not pay for 1024² pixels."""

    def __init__(self, folder: Path, side: int, device: torch.device) -> None:
        from transformers import Sam2Model, logging

        super().__init__(device)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.side = side
        self.model: Any = Sam2Model.from_pretrained(folder, dtype=torch.float32).eval()
        self.model.to(device)
        for part in self.model.vision_encoder, self.model.mask_decoder:  # positions need float32's precision
            part.to(self.dtype)

    def _input_size(self, width: int, height: int) -> tuple[int, int]:
        scale = self.side / max(width, height) / 32
        return 32 * max(1, round(width * scale)), 32 * max(1, round(height * scale))

    def _encode(self, pixels: Tensor) -> list[Tensor]:
        fine, middle, coarse = self.model.vision_encoder(pixels).fpn_hidden_states
        coarse = coarse + self.model.no_memory_embedding.view(1, -1, 1, 1).to(self.dtype)
        self.model.prompt_encoder.image_embedding_size = coarse.shape[2:]
        positions = self.model.get_image_wide_positional_embeddings().to(self.dtype)
        features = self.model.mask_decoder.conv_s0(fine), self.model.mask_decoder.conv_s1(middle), coarse, positions
        return [planes.contiguous(memory_format=torch.channels_last) for planes in features]  # as the decoder works

    def _decode(self, features: list[Tensor], points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        sparse, dense = self.model.prompt_encoder(points[None], kinds[None], None, None)
        logits, scores, _, _ = self.model.mask_decoder(
            *features[2:], sparse, dense[..., :1, :1].to(self.dtype), True, high_resolution_features=features[:2]
        )
        return logits[0], scores[0]


class Sam1(Segmenter):
    """The original model, through the segment-anything package."""

    def __init__(self, weights: dict[str, Tensor], device: torch.device) -> None:
        from segment_anything import sam_model_registry

        super().__init__(device)
        size = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}[weights["image_encoder.pos_embed"].shape[-1]]
        self.model = sam_model_registry[size]().eval()
        self.model.load_state_dict(weights)
        self.model.to(device)

    def _input_size(self, width: int, height: int) -> tuple[int, int]:
        return NATIVE, NATIVE

    def _encode(self, pixels: Tensor) -> list[Tensor]:
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            return [self.model.image_encoder(pixels)]

    def _decode(self, features: list[Tensor], points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        prompts = self.model.prompt_encoder
        sparse, dense = prompts((points, kinds), None, None)
        for corner in TOP_LEFT, BOTTOM_RIGHT:  # it knows these only as part of a box
            sparse[:, :-1][kinds == corner] += prompts.point_embeddings[corner].weight
        positions = prompts.get_dense_pe()
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            return self.model.mask_decoder(features[0], positions, sparse, dense, True)


# From the names that transformers gives SAM 1's weights to segment-anything's, applied in order
_RENAMES = {
    r"^vision_encoder\.layers": "image_encoder.blocks",
    r"^vision_encoder": "image_encoder",
    r"patch_embed\.projection": "patch_embed.proj",
    r"neck\.conv1": "neck.0",
    r"neck\.layer_norm1": "neck.1",
    r"neck\.conv2": "neck.2",
    r"neck\.layer_norm2": "neck.3",
    r"mask_embed\.conv1": "mask_downscaling.0",
    r"mask_embed\.layer_norm1": "mask_downscaling.1",
    r"mask_embed\.conv2": "mask_downscaling.3",
    r"mask_embed\.layer_norm2": "mask_downscaling.4",
    r"mask_embed\.conv3": "mask_downscaling.6",
    r"upscale_conv1": "output_upscaling.0",
    r"upscale_layer_norm": "output_upscaling.1",
    r"upscale_conv2": "output_upscaling.3",
    r"(mlps\.\d|head)\.layers\.0": r"\1.layers.1",
    r"proj_in": "layers.0",
    r"proj_out": "layers.2",
    r"layer_norm": "norm",
    r"point_embed\.(\d)": r"point_embeddings.\1",
    r".*shared_(image_)?embedding.*": "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix",
}


def original_name(name: str) -> str:
    for pattern, replacement in _RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


def load_segmenter(name: str, side: int, device: torch.device, report: Reporter) -> Segmenter:
    """`name` is a Hugging Face repository of SAM 1 or 2, or a segment-anything checkpoint file."""
    from safetensors.torch import load_file

    if name.endswith(".pth"):
        try:
            return Sam1(torch.load(name, "cpu", weights_only=True), device)  # tensors alone: runs no code
        except Exception as error:
            raise InputError(f"{name} is not a segment-anything checkpoint ({type(error).__name__}).") from error
    folder = model_folder(name, report)
    if '"sam2' in (folder / "config.json").read_text():
        return Sam2(folder, side, device)
    return Sam1({original_name(key): value for key, value in load_file(folder / "model.safetensors").items()}, device)
