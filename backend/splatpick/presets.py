"""How much work a build does."""

from dataclasses import dataclass, replace
from typing import Self

from .core.errors import InputError
from .group.settings import Masking, Tracking
from .search.settings import Bagging
from .train.settings import Rates, Training


@dataclass(frozen=True)
class Preset:
    side: int  # px along a photo's longer edge, at most
    training: Training
    masking: Masking | Tracking
    bagging: Bagging

    def with_models(self, sam: str | None, clip: str | None) -> Self:
        masking = replace(self.masking, model=sam or self.masking.model)
        return replace(self, masking=masking, bagging=replace(self.bagging, model=clip or self.bagging.model))


DRAFT = Preset(
    side=640,
    training=Training(900, colour_steps=350, identity_steps=200, small_steps=600, budget=60_000, seeds=35_000),
    masking=Masking(views=16, probes=40, follow_ups=20),
    bagging=Bagging(views=24, size=5, crops=200),
)
STANDARD = Preset(
    side=800,
    training=Training(2200, colour_steps=700, identity_steps=400, small_steps=1100, budget=100_000, seeds=45_000),
    masking=Masking(views=72, probes=48, follow_ups=32),
    bagging=Bagging(views=72, size=8, crops=560),
)
FULL = Preset(
    side=1600,
    training=Training(
        12_000,
        colour_steps=2500,
        identity_steps=2500,
        small_steps=5000,
        budget=1_000_000,
        seeds=120_000,
        depth_views=160,
        degree=3,
        densify_every=200,
    ),
    masking=Masking(views=96, probes=96, follow_ups=120, side=1024),
    bagging=Bagging(views=160, size=12, crops=6000),
)
# Gaussian Grouping's schedule and rates: identities are learnt from nothing, all the way, on the solve's points alone.
PAPER = Preset(
    side=1600,
    training=Training(
        30_000,
        colour_steps=0,
        identity_steps=30_000,
        small_steps=0,
        budget=2_000_000,
        seeds=100_000,
        depth_views=0,
        degree=3,
        densify_every=100,
        densify_until=1 / 3,
        fade=0,
        thing_priority=1,
        from_votes=False,
        identity_weight=0.54,  # 3 colour channels' worth, over ln(256)
        neighbour_weight=7.2,  # 2 / 256 of the mean, in the units of a photo of 640×480
        rates=Rates(1.6e-4, 0.01, 1e-3, 5e-3, 0.05, 2.5e-3, 1.25e-4, identities=2.5e-3, classifier=5e-4),
    ),
    masking=Tracking(),
    bagging=Bagging(published=True),
)
PRESETS = {"draft": DRAFT, "standard": STANDARD, "full": FULL, "paper": PAPER}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}: choose one of {', '.join(PRESETS)}.")
    return PRESETS[name]
