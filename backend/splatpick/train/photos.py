"""The placed photos, read on demand so that memory does not grow with their number."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..core.cameras import Camera
from ..core.capture import Capture
from ..core.scene import photo_path

CACHE_BYTES = 256 << 20
CARD_SHARE = 1 / 6  # of a graphics card's memory, for the photos kept there
AHEAD = 16  # photos that may be asked for in advance
CPU = torch.device("cpu")


class Photos:
    def __init__(self, folder: Path, capture: Capture) -> None:
        self.folder, self.capture, self.cameras = folder, capture, [view.camera for view in capture.views]
        # A typical distance from a camera to what it sees: the unit for lengths, as the solve's own means nothing.
        self.depth = float(
            np.median([capture.depth_range(each)[1] for each in self.cameras[:: max(1, len(self) // 50)]])
        )
        self._readers = ThreadPoolExecutor()
        self._caches: dict[torch.device, Callable[[int, int, int], Future[Tensor]]] = {}

    def __len__(self) -> int:
        return len(self.cameras)

    def spread_out(self, count: int) -> list[int]:
        """Views that differ most in where they stand and what they look at, each the farthest from those before."""
        places = np.array([[*each.position, *(each.position + self.depth * each.rotation[2])] for each in self.cameras])
        chosen, distances = [0], np.full(len(self), np.inf)
        while len(chosen) < min(count, len(self)):
            distances = np.minimum(distances, np.linalg.norm(places - places[chosen[-1]], axis=1))
            distances[chosen[-1]] = -1
            chosen.append(int(distances.argmax()))
        return chosen

    def image(self, view: int) -> Image.Image:
        """In RGB, with any transparent pixels grey, against which both black and white things show."""
        planes = self.ask(view, self.cameras[view], CPU).result()
        colours = planes[:3] + (255 - planes[3]) // 2 if len(planes) == 4 else planes
        return Image.fromarray(colours.permute(1, 2, 0).numpy())

    def planes(self, view: int, camera: Camera, device: torch.device) -> Tensor:
        """(3, H, W) from 0 to 1 at the camera's size; with transparency (4, H, W), premultiplied."""
        return self.ask(view, camera, device).result() * (1 / 255)

    def ask(self, view: int, camera: Camera, device: torch.device) -> Future[Tensor]:
        """Have a photo's bytes decoded and sent to the device in the background, unless they are there."""
        if device not in self._caches:
            room = torch.cuda.mem_get_info(device)[1] * CARD_SHARE if device.type == "cuda" else CACHE_BYTES
            count = max(2 * AHEAD, int(room / max(4 * each.width * each.height for each in self.cameras)))
            self._caches[device] = lru_cache(count)(lambda *key: self._readers.submit(self._read, device, *key))
        return self._caches[device](view, camera.width, camera.height)

    def release(self) -> None:
        """Free the memory of the photos that were read."""
        self._caches.clear()

    def _read(self, device: torch.device, view: int, width: int, height: int) -> Tensor:
        with Image.open(photo_path(self.folder, view)) as photo:
            image = photo.convert("RGBa" if photo.has_transparency_data else "RGB")
        pixels = np.asarray(image.resize((width, height), Image.Resampling.BOX))
        return torch.from_numpy(pixels.transpose(2, 0, 1).copy()).to(device, non_blocking=True)
