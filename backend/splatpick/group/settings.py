"""How much to ask of SAM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Masking:
    views: int  # key views that SAM sees
    probes: int  # points in each that look for objects
    follow_ups: int  # prompts in each for objects found in other views
    side: int = 640  # px along the longer edge of SAM 2's input
    model: str = "facebook/sam2.1-hiera-tiny"
