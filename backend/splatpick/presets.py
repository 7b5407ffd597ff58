"""How much work a build does."""

from dataclasses import dataclass

from .core.errors import InputError
from .group.settings import Masking
from .search.settings import Bagging
from .train.settings import Training


@dataclass(frozen=True)
class Preset:
    side: int  # px along a photo's longer edge, at most
    training: Training
    masking: Masking
    bagging: Bagging


PRESETS = {
    "draft": Preset(
        640,
        Training(
            900, colour_steps=350, identity_steps=200, small_steps=600, budget=60_000, seeds=35_000, depth_views=48
        ),
        Masking(views=16, probes=40, follow_ups=20),
        Bagging(views=24, size=5, crops=200),
    ),
    "standard": Preset(
        800,
        Training(
            2200, colour_steps=700, identity_steps=400, small_steps=1100, budget=100_000, seeds=45_000, depth_views=96
        ),
        Masking(views=72, probes=48, follow_ups=32),
        Bagging(views=72, size=8, crops=560),
    ),
    "full": Preset(
        1600,
        Training(
            12_000, 2500, 2500, 5000, budget=1_000_000, seeds=200_000, depth_views=160, degree=3, densify_every=200
        ),
        Masking(views=96, probes=96, follow_ups=120, side=1024),
        Bagging(views=160, size=12, crops=6000),
    ),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}: choose one of {', '.join(PRESETS)}.")
    return PRESETS[name]
