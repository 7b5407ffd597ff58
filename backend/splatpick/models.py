"""Pretrained models: fetched by name on first use, with progress, and read from the cache after that."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import constants, logging, snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError, RepositoryNotFoundError
from safetensors import SafetensorError, safe_open

from .core.errors import InputError, SplatpickError
from .core.events import Progress, Reporter

FILES = ["*.json", "*.txt", "*.safetensors"]  # never pickles
LONGEST_WAIT = 86_400  # seconds. People set far more to mean "for ever", which overflows when httpcore2 connects.
OURS = ("timm/ViT-B-16-SigLIP2", "facebook/sam2.1-hiera-tiny", "facebook/sam-vit-base")


def model_folder(name: str, report: Reporter, chosen: bool = False) -> Path:
    """The files of a Hugging Face repository.

    A stranger's scene may name any repository, so besides ours only one that the user has `chosen` is downloaded.
    """
    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
    except HFValidationError:
        raise InputError(f"{name!r} is no model's name: use a Hugging Face repository, such as {OURS[0]}.") from None
    except LocalEntryNotFoundError:  # a partial download too
        folder = None
    if folder and _is_whole(folder):
        return folder
    if not (chosen or name in OURS):
        raise InputError(f"The model {name} is not on this computer. If you trust it, run: splatpick fetch {name}")
    folder = _download(name, report, again=folder is not None)
    if not _is_whole(folder):
        raise SplatpickError(f"The model {name} has no whole safetensors weights in {folder}: choose another one.")
    return folder


def _is_whole(folder: Path) -> bool:
    """Opening weights checks their length, and reads only their header."""
    try:
        return bool([safe_open(file, "numpy") for file in folder.glob("*.safetensors")])
    except (SafetensorError, OSError):
        return False


def _download(name: str, report: Reporter, again: bool) -> Path:
    from httpx2 import HTTPError
    from tqdm import tqdm

    stage = f"Downloading {name}"
    logging.set_verbosity_error()  # or each retry prints two lines
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)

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
        folder = Path(snapshot_download(name, allow_patterns=FILES, tqdm_class=Bar, force_download=again))
    except RepositoryNotFoundError:
        raise InputError(f"There is no public model {name} on Hugging Face: check its name.") from None
    except (OSError, HTTPError, ValueError, RuntimeError) as error:  # the last two from a forced download, and from Xet
        reason = str(error).partition("\n")[0]
        raise SplatpickError(
            f"Could not download the model {name}: its first use needs a network, and room in "
            f"{constants.HF_HUB_CACHE}. Try again to go on. ({reason})"
        ) from error
    report(Progress(stage, 1, 1))
    return folder
