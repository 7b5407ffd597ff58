"""A build, from a capture to a scene folder."""

import hashlib
from functools import partial
from pathlib import Path

import torch

from .adopt.align import align
from .adopt.label import label
from .adopt.renders import survey, survey_size
from .capture import load_capture
from .core.cameras import View
from .core.capture import Capture
from .core.events import Notice, Reporter, silent
from .core.grouping import Grouped, Grouping
from .core.objects import Bags
from .core.scene import Scene, open_scene
from .core.splats import Splats
from .formats import read_splats
from .group.find import find_objects
from .group.sam import load_segmenter
from .group.settings import Masking, Tracking
from .group.tracker import track_objects
from .inputs import Source, check_inputs, weights_fingerprint
from .loading import loaded
from .models import model_folder
from .precision import model_device
from .presets import Preset, preset_named
from .render.choose import choose_renderer
from .search.bags import fill_bags
from .stages import Stages, building_in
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
    splats: Path | None = None,
    replace: bool = False,
) -> Scene:
    """Stages that an earlier build into `directory` finished with the same inputs are not run again.

    `capture` may be a splat file, and `splats` one to use instead of training. `sam` and `clip` name other
    models than the preset's. Without `replace`, a scene that has corrections stays: that raises `CorrectionsError`.
    """
    source, file = check_inputs(capture, splats)
    renderer, models = choose_renderer(device, report), model_device(device)
    preset = preset or ("full" if renderer.device.type == "cuda" else "standard")
    preset = (preset_named(preset) if isinstance(preset, str) else preset).with_models(sam, clip)
    side, masking, bagging = preset.side, preset.masking, preset.bagging

    with building_in(directory, report, replace) as stages:
        _fetch_models(preset, report)
        if file:
            rough = read_splats(file.path, report)
            photos = _views_for(rough, source, file, preset, stages, report)
            training = preset.training
        else:
            photos = _place_photos(source, side, stages, report)
            training = preset.training.for_photos(len(photos))
            rough = stages.run("colour", Splats, training, partial(train_colour, photos, renderer, training, report))
        if masking.model.endswith(".pth"):
            stages.depend_on("weights", weights_fingerprint(masking.model))
        masks = stages.run("masks", Grouping, masking, lambda _: _find_masks(photos, rough, masking, models, report))
        known = photos, rough, masks, renderer, training, report
        if file:
            grouped = stages.run("labels", Grouped, training, lambda _: label(*known))
        else:
            grouped = stages.run("groups", Grouped, (), partial(train_groups, *known))
        bags = stages.run("bags", Bags, bagging, partial(fill_bags, photos, grouped, masks, bagging, models, report))

        views, standing = photos.capture.views, upright(photos.cameras, grouped.splats, photos.depth)
        uuid = _uuid(grouped, bags, views)
        scene = Scene(uuid, grouped.splats, grouped.object_ids, masks.tree, bags, views, standing)
        stages.publish(scene, [photos.folder / "photos", stages.folders["bags"] / "thumbnails"])
    if not len(scene.tree):
        report(Notice("No object was found in two photos or more, so there is nothing to search for.", warning=True))
    return open_scene(directory)


def _fetch_models(preset: Preset, report: Reporter) -> None:
    """Before any work, so that a missing network or a mistyped name costs no training."""
    trackers = [preset.masking.tracker] if isinstance(preset.masking, Tracking) else []
    for name in preset.masking.model, *trackers, preset.bagging.model:
        if name.endswith(".pth"):
            weights_fingerprint(name)
        else:
            model_folder(name, report, chosen=True)


def _place_photos(capture: Source, side: int, stages: Stages, report: Reporter) -> Photos:
    load = partial(load_capture, capture.path, max_side=side, report=report)
    posed = stages.run("views", Capture, (stages.identify(capture), side), load)
    return Photos(stages.folders["views"], posed)


def _views_for(
    splats: Splats, capture: Source, file: Source, preset: Preset, stages: Stages, report: Reporter
) -> Photos:
    """The capture's photos, moved into the splats' coordinates. Without photos, renders stand in."""
    content = stages.identify(file)
    if capture is not file:
        photos = _place_photos(capture, preset.side, stages, report)
        aligned = stages.run("aligned", Capture, content, lambda _: align(photos, splats, file.path, report))
        return Photos(photos.folder, aligned)
    size = survey_size(preset.bagging.views, preset.side)
    rendered = stages.run("renders", Capture, (content, size), partial(survey, splats, *size, report))
    return Photos(stages.folders["renders"], rendered)


def _find_masks(
    photos: Photos, splats: Splats, settings: Masking | Tracking, device: torch.device, report: Reporter
) -> Grouping:
    segmenter = loaded(load_segmenter, settings.model, settings.side, device, report=report)
    if isinstance(settings, Tracking):
        return track_objects(photos, splats, segmenter, settings, report)
    return find_objects(photos, splats, segmenter, settings, report)


def _uuid(grouped: Grouped, bags: Bags, views: list[View]) -> str:
    """From the content, so that building again with nothing changed keeps .blend files linked."""
    digest = hashlib.sha256(repr(views).encode())
    for array in *vars(grouped.splats).values(), grouped.object_ids, bags.embeddings:
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]
