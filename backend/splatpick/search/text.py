"""Text embeddings. SigLIP's text tower runs in numpy, as importing torch takes longer than a search may."""

import json
import string
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.events import Reporter
from ..models import model_folder

WEIGHTS, CONFIG = "open_clip_model.safetensors", "open_clip_config.json"
_SIGLIP = {"no_causal_mask": True, "pool_type": "last", "proj_bias": True, "act_kwargs": {"approximate": "tanh"}}
_PUNCTUATION = str.maketrans({"_": " "} | dict.fromkeys(string.punctuation.replace("_", "")))

type Encoder = Callable[[str], Floats]  # to a unit vector

_encoders: dict[str, Encoder] = {}
_loading = threading.Lock()


def text_encoder(model: str, report: Reporter) -> Encoder:
    """Each model is loaded once, and remembers its recent texts."""
    with _loading:
        if model not in _encoders:
            folder = model_folder(model, report)
            text = json.loads((folder / CONFIG).read_bytes())["model_cfg"]["text_cfg"]
            plain = all(text.get(key) == value for key, value in _SIGLIP.items())
            _encoders[model] = lru_cache(1024)(SiglipText(folder, text["heads"]) if plain else open_clip_text(folder))
        return _encoders[model]


def _too_long(text: str) -> InputError:
    return InputError(f"“{text[:40]}…” is longer than the encoder reads: describe the object in a few words.")


class SiglipText:
    def __init__(self, folder: Path, heads: int) -> None:
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(Tokenizer.from_file, str(folder / "tokenizer.json"))
            self._file = safe_open(folder / WEIGHTS, "numpy")
            names = [name for name in self._file.keys() if name.startswith("text.") and "token_embedding" not in name]  # noqa: SIM118
            self._weights = {name.removeprefix("text."): self._file.get_tensor(name) for name in names}
        self._tokenizer, self._heads = tokenizer.result(), heads
        padding = json.loads((folder / "special_tokens_map.json").read_bytes())["pad_token"]
        self._padding = self._tokenizer.token_to_id(padding if isinstance(padding, str) else padding["content"]) or 0

    def __call__(self, text: str) -> Floats:
        positions = self._weights["positional_embedding"]
        tokens = self._tokenizer.encode(" ".join(text.translate(_PUNCTUATION).lower().split())).ids
        if len(tokens) > len(positions):
            raise _too_long(text)
        table = self._file.get_slice("text.token_embedding.weight")  # most of the model; only these rows are read
        x = np.repeat(table[self._padding : self._padding + 1], len(positions), 0)
        x[: len(tokens)] = [table[token : token + 1][0] for token in tokens]
        x = np.ascontiguousarray((x + positions).T)  # (D, tokens), the way round in which BLAS is fastest here
        layers = sum(name.endswith("ln_1.weight") for name in self._weights)
        for layer in range(layers):
            block = f"transformer.resblocks.{layer}."
            query, key, value = self._linear(self._norm(x, block + "ln_1"), block + "attn.in_proj_").reshape(
                3, self._heads, -1, len(positions)
            )
            if layer == layers - 1:  # only the last token is read
                x, query = x[:, -1:], query[..., -1:]
            scores = key.mT @ query / query.shape[1] ** 0.5
            attention = np.exp(scores - scores.max(1, keepdims=True))
            x = x + self._linear(
                (value @ attention / attention.sum(1, keepdims=True)).reshape(x.shape), block + "attn.out_proj."
            )
            hidden = self._linear(self._norm(x, block + "ln_2"), block + "mlp.c_fc.")
            hidden *= 0.5 + 0.5 * np.tanh(hidden * (0.7978845608 + 0.0356774081 * hidden * hidden))  # GELU
            x = x + self._linear(hidden, block + "mlp.c_proj.")
        embedding = self._linear(self._norm(x, "ln_final"), "text_projection.")[:, 0]
        return embedding / np.linalg.norm(embedding)

    def _linear(self, x: Floats, prefix: str) -> Floats:
        return self._weights[prefix + "weight"] @ x + self._weights[prefix + "bias"][:, None]

    def _norm(self, x: Floats, name: str) -> Floats:
        x = x - x.mean(0)
        x *= ((x * x).mean(0) + 1e-6) ** -0.5
        return x * self._weights[name + ".weight"][:, None] + self._weights[name + ".bias"][:, None]


def open_clip_text(folder: Path) -> Encoder:
    """For any open_clip model, and the reference for `SiglipText`."""
    import open_clip
    import torch

    model, tokenizer = (
        open_clip.create_model(f"local-dir:{folder}").eval(),
        open_clip.get_tokenizer(f"local-dir:{folder}"),
    )

    @torch.inference_mode()
    def encode(text: str) -> Floats:
        tokens = tokenizer([text])
        if torch.equal(tokens, tokenizer([f"{text} more"])):
            raise _too_long(text)
        return model.encode_text(tokens, normalize=True)[0].numpy()

    return encode
