"""A build, from a capture to a scene folder."""

import hashlib
from dataclasses import replace
from pathlib import Path

from .capture import fingerprint, load_capture
from .core.capture import Capture
from .core.events import Notice, Reporter, silent
from .core.grouping import Grouping
from .core.objects import Bags
from .core.scene import Scene, open_scene
from .core.splats import Splats
from .group.find import find_objects
from .group.sam import load_segmenter
from .precision import model_device
from .presets import Preset, preset_named
from .render.choose import choose_renderer
from .search.bags import fill_bags
from .search.vision import VisionTower
from .stages import building_in
from .train.phases import Grouped, train_colour, train_groups
from .train.photos import Photos
from .train.seed import scene_depth, spread_out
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
    preset = preset_named(preset) if isinstance(preset, str) else preset
    masking = replace(preset.masking, model=sam or preset.masking.model)
    bagging = replace(preset.bagging, model=clip or preset.bagging.model)

    with building_in(directory) as stages:
        posed = stages.run(
            "views", Capture, (files, preset.side), lambda folder: load_capture(capture, folder, preset.side, report)
        )
        photos, depth = Photos(stages.folders["views"], posed.views), scene_depth(posed)
        training = preset.training.for_photos(len(photos))

        def masks(folder: Path) -> Grouping:
            views = spread_out(photos.cameras, masking.views, depth)
            return find_objects(
                photos, views, rough, load_segmenter(masking.model, masking.side, models, report), masking, report
            )

        def embed(folder: Path) -> Bags:
            views, tower = spread_out(photos.cameras, bagging.views, depth), VisionTower(bagging.model, models, report)
            return fill_bags(
                photos, views, grouped.splats, grouped.object_ids, grouping, tower, bagging, folder, report
            )

        rough = stages.run(
            "colour", Splats, training, lambda _: train_colour(posed, photos, renderer, training, report)
        )
        grouping = stages.run("masks", Grouping, masking, masks)
        grouped = stages.run(
            "groups", Grouped, (), lambda _: train_groups(posed, photos, rough, grouping, renderer, training, report)
        )
        bags = stages.run("bags", Bags, bagging, embed)

        identity = hashlib.sha256(
            b"".join(a.tobytes() for a in (grouped.splats.means, grouped.object_ids, bags.embeddings))
        )
        standing = upright(photos.cameras, grouped.splats, depth)
        scene = Scene(
            identity.hexdigest()[:32], grouped.splats, grouped.object_ids, grouping.tree, bags, posed.views, standing
        )
        stages.publish(scene, [stages.folders["views"] / "photos", stages.folders["bags"] / "thumbnails"])
    if not len(scene.tree):
        report(Notice("No object was found in two photos or more, so there is nothing to search for.", warning=True))
    return open_scene(directory)
