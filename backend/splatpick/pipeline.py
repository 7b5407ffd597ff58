"""A build, from a capture to a scene folder."""

import hashlib
from functools import partial
from pathlib import Path

import torch

from .capture import fingerprint, load_capture
from .core.capture import Capture
from .core.events import Notice, Reporter, silent
from .core.grouping import Grouped, Grouping
from .core.objects import Bags
from .core.scene import Scene, open_scene
from .core.splats import Splats
from .group.find import find_objects
from .group.sam import load_segmenter
from .group.settings import Masking, Tracking
from .group.tracker import track_objects
from .precision import model_device
from .presets import Preset, preset_named
from .render.choose import choose_renderer
from .search.bags import fill_bags
from .stages import building_in
from .train.phases import train_colour, train_groups
from .train.photos import Photos
from .upright import upright


def build(
    capture: Path,
    directory: Path,
    preset: str | Preset | None = None,
    device: str = "auto",
    report: Reporter = silent,
    *,
    sam: str | None = None,
    clip: str | None = None,
) -> Scene:
    """Stages that an earlier build into `directory` finished with the same inputs are not run again.

    `sam` and `clip` name other models than the preset's.
    """
    files = fingerprint(capture)
    renderer, models = choose_renderer(device, report), model_device(device)
    preset = preset or ("full" if renderer.device.type == "cuda" else "standard")
    preset = (preset_named(preset) if isinstance(preset, str) else preset).with_models(sam, clip)
    side, masking, bagging = preset.side, preset.masking, preset.bagging

    with building_in(directory, report) as stages:
        posed = stages.run("views", Capture, (files, side), lambda to: load_capture(capture, to, side, report))
        photos = Photos(stages.folders["views"], posed)
        training = preset.training.for_photos(len(photos))
        rough = stages.run("colour", Splats, training, lambda _: train_colour(photos, renderer, training, report))
        masks = stages.run("masks", Grouping, masking, lambda _: _find_masks(photos, rough, masking, models, report))
        train = partial(train_groups, photos, rough, masks, renderer, training, report)
        grouped = stages.run("groups", Grouped, (), lambda _: train())
        bags = stages.run("bags", Bags, bagging, partial(fill_bags, photos, grouped, masks, bagging, models, report))

        standing = upright(photos.cameras, grouped.splats, photos.depth)
        scene = Scene(_uuid(grouped, bags), grouped.splats, grouped.object_ids, masks.tree, bags, posed.views, standing)
        stages.publish(scene, [stages.folders["views"] / "photos", stages.folders["bags"] / "thumbnails"])
    if not len(scene.tree):
        report(Notice("No object was found in two photos or more, so there is nothing to search for.", warning=True))
    return open_scene(directory)


def _find_masks(
    photos: Photos, splats: Splats, settings: Masking | Tracking, device: torch.device, report: Reporter
) -> Grouping:
    segmenter = load_segmenter(settings.model, settings.side, device, report)
    if isinstance(settings, Tracking):
        return track_objects(photos, splats, segmenter, settings, report)
    return find_objects(photos, splats, segmenter, settings, report)


def _uuid(grouped: Grouped, bags: Bags) -> str:
    """From the content, so that building again with nothing changed keeps .blend files linked."""
    content = grouped.splats.means, grouped.object_ids, bags.embeddings
    return hashlib.sha256(b"".join(array.tobytes() for array in content)).hexdigest()[:32]
