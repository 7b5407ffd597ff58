"""How much to ask of SAM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Masking:
    views: int  # key views that SAM sees
    probes: int  # points in each that look for objects
    follow_ups: int  # prompts in each for objects found in other views
    side: int = 640  # px along the longer edge of SAM 2's input
    model: str = "facebook/sam2.1-hiera-tiny"


@dataclass(frozen=True)
class Tracking:
    """The paper's way: SAM 1's point grid now and then, and a video tracker in between."""

    grid: int = 32  # points along each edge
    every: int = 5  # photos from one grid to the next
    side: int = 1024  # px of the tracker's input
    least_share: float = 0.2  # of the photos, below which an object is dropped
    model: str = "facebook/sam-vit-base"
    tracker: str = "facebook/sam2.1-hiera-tiny"
