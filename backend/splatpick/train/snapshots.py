"""What training leaves in its stage's folder as it goes: a checkpoint to resume from, and previews."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from ..core import records
from ..core.events import Preview, Reporter
from ..core.scene import Sketch
from ..upright import upright
from .model import Model
from .photos import Photos

CHECKPOINT_EVERY, PREVIEW_EVERY = 40, 5  # seconds
PREVIEW_SPLATS = 200_000


class Snapshots:
    def __init__(self, folder: Path, model: Model, photos: Photos, report: Reporter) -> None:
        self._folder, self._model, self._photos, self._report = folder, model, photos, report
        self._checkpoint = folder / "checkpoint"
        self._saved, self._shown = time.monotonic(), -float("inf")
        self._previews: list[Path] = []

    def resume(self) -> int | None:
        """Restore the model, and return its next step."""
        try:
            state = load(self._checkpoint.read_bytes())
        except (FileNotFoundError, SafetensorError):  # none, or cut short by a power failure
            return None
        self._model.restore(state, self._model.renderer.device)
        return int(state["step"])

    def take(self, step: int) -> None:
        """Whichever are due before this step."""
        now = time.monotonic()
        if now - self._saved >= CHECKPOINT_EVERY:
            partial = self._checkpoint.with_suffix(".partial")
            partial.write_bytes(save(self._model.state() | {"step": torch.tensor(step)}))
            partial.replace(self._checkpoint)
            self._saved = now
        if now - self._shown >= PREVIEW_EVERY:
            splats = self._model.splats(PREVIEW_SPLATS)
            standing = upright(self._photos.cameras, splats, self._photos.depth)
            self._previews.append(self._folder / f"preview-{step}")
            records.save(self._previews[-1], Sketch(replace(splats, sh=splats.sh[:, :1]), standing))
            self._report(Preview(str(self._previews[-1])))
            if len(self._previews) > 2:
                shutil.rmtree(self._previews.pop(0), ignore_errors=True)  # Windows refuses while Blender reads it
            self._shown = now

    def clear(self) -> None:
        self._checkpoint.unlink(missing_ok=True)
        for preview in self._folder.glob("preview-*"):
            shutil.rmtree(preview, ignore_errors=True)
