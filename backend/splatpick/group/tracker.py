"""The grouping stage as published: a point grid finds masks, and SAM 2's video tracker carries them along."""

from typing import Any

import numpy as np
import torch
from PIL import Image

from ..core.arrays import Bools, Floats
from ..core.errors import InputError
from ..core.events import Reporter, tracked
from ..core.grouping import Grouping
from ..core.objects import NONE, ObjectTree
from ..core.splats import Splats
from ..loading import loaded
from ..models import model_folder
from ..precision import model_dtype
from ..train.photos import Photos
from .labels import summarise
from .masks import SMALLEST, Lift, Mask
from .sam import Sam1, Segmenter, normalised
from .settings import Tracking
from .tracks import Track

CLASSES = 255
PART = 10  # a mask inside one that is less than this many times its size is a part of it, and left out


def _video_model(name: str, side: int, device: torch.device, report: Reporter) -> Any:
    from transformers import Sam2VideoConfig, Sam2VideoModel

    folder = model_folder(name, report)
    config: Any = Sam2VideoConfig.from_pretrained(folder)
    config.image_size = config.prompt_encoder_config.image_size = side
    config.memory_attention_rope_feat_sizes = [side // 16] * 2
    config.vision_config.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
    model: Any = Sam2VideoModel.from_pretrained(folder, config=config, dtype=model_dtype(device))
    return model.eval().to(device)


class VideoTracker:
    def __init__(self, name: str, side: int, device: torch.device, report: Reporter) -> None:
        from transformers import Sam2VideoInferenceSession

        self.side, self.model = side, loaded(_video_model, name, side, device, report=report)
        self.session = Sam2VideoInferenceSession(inference_device=device, dtype=model_dtype(device))

    @torch.inference_mode()
    def follow(self, frame: int, photo: Image.Image, new: list[Bools]) -> Floats:
        """Logits (objects, h, w) in this photo, of all the objects so far and then of these new ones."""
        for mask in new:
            node = self.session.get_obj_num()
            stretched = np.array(Image.fromarray(mask).resize((self.side, self.side)), np.float32)
            self.session.add_mask_inputs(
                self.session.obj_id_to_idx(node), frame, torch.from_numpy(stretched)[None, None]
            )
            self.session.obj_with_new_inputs.append(node)
        if not self.session.get_obj_num():
            return np.empty((0, self.side // 4, self.side // 4), np.float32)
        output = self.model(self.session, frame, normalised(photo, (self.side, self.side), self.model.device))
        return output.pred_masks[:, 0].float().cpu().numpy()


def track_objects(
    photos: Photos, splats: Splats, segmenter: Segmenter, settings: Tracking, report: Reporter
) -> Grouping:
    """The photos must be in the order of a video."""
    from segment_anything import SamAutomaticMaskGenerator

    if not isinstance(segmenter, Sam1):
        raise InputError(f"The paper's point grid needs SAM 1, and {settings.model} is SAM 2.")
    grid = SamAutomaticMaskGenerator(segmenter.model, settings.grid, points_per_batch=segmenter.batch)
    tracker = VideoTracker(settings.tracker, settings.side, segmenter.device, report)
    views, seen = list(range(len(photos))), np.empty((len(photos), len(splats)), np.float32)
    masks: list[dict[int, Mask]] = [{} for _ in range(CLASSES)]
    for view in tracked(views, "Tracking objects", report):
        photo = photos.image(view)
        logits = tracker.follow(view, photo, [])
        if view % settings.every == 0:
            found = [mask["segmentation"] for mask in grid.generate(np.asarray(photo))]
            if new := _new_objects(found, list(logits > 0), logits.shape[1])[: CLASSES - len(logits)]:
                logits = tracker.follow(view, photo, new)
        lift = Lift(view, splats, photos.cameras[view], logits.shape[1:])
        seen[view] = lift.seen
        for track, mask in zip(masks, lift.masks(logits, np.ones(len(logits)))):
            if mask.pixels.sum() >= SMALLEST:
                track[view] = mask

    tracks = [
        Track(track, seen, len(track)) for track in masks if track and len(track) >= settings.least_share * len(views)
    ]
    tracks.sort(key=lambda track: -track.mean_area)  # small things are painted over large ones
    return summarise(tracks, ObjectTree(np.full(len(tracks), NONE, np.int32)), photos, views, len(splats))


def _new_objects(found: list[Bools], known: list[Bools], side: int) -> list[Bools]:
    new = []
    for mask in sorted(found, key=lambda mask: -mask.sum()):
        small = np.asarray(Image.fromarray(mask).resize((side, side)))
        area = small.sum()
        if area >= SMALLEST and not any(
            (small & other).sum() > area / 2 and other.sum() < PART * area for other in known
        ):
            new.append(mask)
            known = [*known, small]
    return new
