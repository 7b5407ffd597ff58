"""Giving finished splats their objects, while they keep their places and their look."""

from dataclasses import replace
from pathlib import Path

from ..core.events import Reporter
from ..core.grouping import Grouped, Grouping
from ..core.splats import Splats
from ..render.interface import Renderer
from ..train.phases import train_groups
from ..train.photos import Photos
from ..train.settings import Rates, Training
from .renders import photograph


def gentle(training: Training) -> Training:
    steps = training.steps // 3
    rates = Rates(means=0, quats=2e-3, log_scales=1e-2, logits=0.05, colour=2e-3, harmonics=2e-4)
    return replace(
        training,
        steps=steps,
        colour_steps=0,
        identity_steps=steps // 4,
        small_steps=0,
        densify_until=1e-9,
        fade=0,
        from_votes=True,
        rates=rates,
    )


def refine(
    photos: Photos,
    splats: Splats,
    grouping: Grouping,
    renderer: Renderer,
    settings: Training,
    report: Reporter,
    folder: Path,
) -> Grouped:
    cameras = [photos.cameras[view] for view in grouping.views]
    renders = Photos(folder, photograph(splats, cameras, folder, report))
    grouping = replace(grouping, views=list(range(len(cameras))))
    return train_groups(renders, splats, grouping, renderer, settings, report, folder)
