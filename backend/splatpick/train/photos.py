"""The placed photos, read on demand so that memory does not grow with their number."""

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


class Photos:
    def __init__(self, folder: Path, capture: Capture) -> None:
        self.folder, self.capture, self.cameras = folder, capture, [view.camera for view in capture.views]
        # A typical distance from a camera to what it sees: the unit for lengths, as the solve's own means nothing.
        self.depth = float(
            np.median([capture.depth_range(each)[1] for each in self.cameras[:: max(1, len(self) // 50)]])
        )
        largest = max(4 * camera.width * camera.height for camera in self.cameras)
        self._planes = lru_cache(max(1, CACHE_BYTES // largest))(self._read)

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
        """In RGB, with any transparent pixels black."""
        camera = self.cameras[view]
        return Image.fromarray(self._planes(view, camera.width, camera.height)[:3].permute(1, 2, 0).numpy())

    def planes(self, view: int, camera: Camera, device: torch.device) -> Tensor:
        """(3, H, W) from 0 to 1 at the camera's size; with transparency (4, H, W), premultiplied."""
        return self._planes(view, camera.width, camera.height).to(device).float().mul_(1 / 255)

    def _read(self, view: int, width: int, height: int) -> Tensor:
        with Image.open(photo_path(self.folder, view)) as photo:
            image = photo.convert("RGBa" if photo.has_transparency_data else "RGB")
        return torch.from_numpy(
            np.asarray(image.resize((width, height), Image.Resampling.BOX)).transpose(2, 0, 1).copy()
        )
