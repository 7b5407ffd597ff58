"""Evening out exposure and white balance, which a phone changes from photo to photo.

Left in, they are explained by floaters in front of the darker photos, and by blotches.
"""

import torch
from torch import Tensor

STRIDE = 8  # px between the pixels that are compared
CLIPPED = 0.99
NOISE = 0.03  # a gain this near to 1 is more likely the picture's own error
TRUST = 0.95  # under 1, so that one end of a room cannot drift darker while its photos' gains make up for it


class Exposures:
    """A photo's gain is measured against its render each time, so there is nothing to learn or to store."""

    def __init__(self, count: int, device: torch.device) -> None:
        self._logs = torch.zeros(count, 3, 1, 1, device=device)
        self._seen: set[int] = set()

    def evened(self, view: int, photo: Tensor, picture: Tensor, alpha: Tensor) -> Tensor:
        """The photo, (3, H, W), as the capture's mean exposure would show it."""
        small, drawn, covered = (each[..., ::STRIDE, ::STRIDE] for each in (photo, picture, alpha))
        weights = (small < CLIPPED) * (covered > 0.9)
        sums = (torch.stack([small, drawn]) * weights).sum((2, 3), keepdim=True) + 1
        self._logs[view] = log = (sums[0] / sums[1]).log()
        self._seen.add(view)
        log = log - self._logs.sum(0) / len(self._seen)
        evened = photo * (-TRUST * log**3 / (log * log + NOISE**2)).exp()
        # A clipped pixel says only that the truth is at least this bright.
        return torch.where(photo < CLIPPED, evened, picture.clamp(max=1).maximum(evened))
