"""Pretrained models: fetched by name on first use, with progress, and read from the cache after that."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError

from .core.errors import SplatpickError
from .core.events import Progress, Reporter

FILES = ["*.json", "*.txt", "*.safetensors"]  # never pickles


def model_folder(name: str, report: Reporter) -> Path:
    """The files of a Hugging Face repository."""
    try:
        return Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
    except LocalEntryNotFoundError:  # a partial download too
        return _download(name, report)


def _download(name: str, report: Reporter) -> Path:
    from httpx2 import HTTPError
    from tqdm import tqdm

    stage = f"Downloading {name}"

    class Bar(tqdm):
        """The hub draws several bars. The one that counts the bytes written becomes events."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            self.counts = options.get("unit") == "B" and options["desc"].startswith("Reconstructing")
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *arguments: Any, **options: Any) -> None:
            if self.counts and self.total:
                report(Progress(stage, int(self.n) >> 20, (int(self.total) >> 20) + 1))

    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, tqdm_class=Bar))
    except (OSError, HTTPError) as error:
        reason = str(error).splitlines()[0]
        raise SplatpickError(f"Could not download the model {name}; its first use needs a network. {reason}") from error
    report(Progress(stage, 1, 1))
    return folder
