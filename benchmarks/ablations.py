"""What each part of the method is worth, on a built scene with true masks.

    uv run benchmarks/ablations.py SCENE TRUTH [--retrain] [--tracker N] [--detail "barcode=cracker box" ...]

TRUTH holds `queries.json`, with `ids` by object name and `queries` of `text`, `kind` and `objects`; a picture of those
IDs for each view in `visible/`; and, for views that are not in the capture, a COLMAP model in `cameras/`.
Each row is the mean IoU of the things' masks. A refused text takes its nearest object, so no threshold plays a part.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from splatpick.capture import read_views
from splatpick.core import records
from splatpick.core.capture import Capture
from splatpick.core.events import silent
from splatpick.core.grouping import Grouped, Grouping
from splatpick.core.scene import Scene, open_scene
from splatpick.core.splats import Splats
from splatpick.group.find import find_objects
from splatpick.group.sam import load_segmenter
from splatpick.group.settings import Tracking
from splatpick.group.tracker import track_objects
from splatpick.presets import STANDARD
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.stills import id_picture
from splatpick.search import Index
from splatpick.search.bags import fill_bags
from splatpick.train.phases import train_groups
from splatpick.train.photos import Photos
from timing import show

CPU = torch.device("cpu")
TRACKING = Tracking(grid=16, every=8, side=384, least_share=0)  # reduced, for a CPU
BAGGING = replace(STANDARD.bagging, size=3)


def mean_iou(scene: Scene, truth: Path, k: int = 5) -> str:
    spec, index = json.loads((truth / "queries.json").read_bytes()), Index(scene, k=k)
    views = read_views(truth / "cameras") if (truth / "cameras").exists() else scene.views
    pairs = []
    for view in views:
        if (path := truth / "visible" / f"{Path(view.name).stem}.png").exists():
            true = np.asarray(Image.open(path))
            pairs.append(
                (
                    id_picture(scene.splats, scene.object_ids, view.camera.resized(*true.shape[::-1])).ravel(),
                    true.ravel(),
                )
            )
    found, true = np.concatenate(pairs, 1)
    ious = []
    for query in (query for query in spec["queries"] if query["kind"] not in ("stuff", "absent")):
        a, b = (
            scene.tree.select(index.find(query["text"]).best_guess, found),
            np.isin(true, [spec["ids"][n] for n in query["objects"]]),
        )
        ious.append((a & b).sum() / (a | b).sum())
    return f"{100 * np.mean(ious):.1f}"


def rebagged(scene: Scene, bags: list[np.ndarray]) -> Scene:
    offsets = np.cumsum([0, *map(len, bags)])
    return replace(scene, bags=replace(scene.bags, embeddings=np.concatenate(bags), offsets=offsets))


def compare_grouping(scene: Scene, photos: Photos, rough: Splats, truth: Path, count: int) -> None:
    """Both ways see the same first photos, which a tracker needs in order, and vote on the warm-up's splats."""
    first = Photos(photos.folder, replace(photos.capture, views=photos.capture.views[:count]))
    ways = {"our association": (find_objects, STANDARD.masking), "the tracker": (track_objects, TRACKING)}
    for name, (group, settings) in ways.items():
        start = time.perf_counter()
        grouping = group(first, rough, load_segmenter(settings.model, settings.side, CPU, silent), settings, silent)
        seconds, grouped = time.perf_counter() - start, Grouped(rough, grouping.object_ids)
        with tempfile.TemporaryDirectory() as folder:
            bags = fill_bags(first, grouped, grouping, BAGGING, CPU, silent, Path(folder))
        variant = replace(scene, splats=rough, object_ids=grouping.object_ids, tree=grouping.tree, bags=bags)
        show(f"{name}, on {len(first)} photos", f"{mean_iou(variant, truth)}; {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--retrain", action="store_true", help="also train again with no mask losses")
    parser.add_argument("--tracker", type=int, metavar="N", help="also group N photos our way, and with the tracker")
    parser.add_argument("--detail", nargs="*", default=[], help="DETAIL=TEXT: a one-sided detail, and its object")
    options = parser.parse_args()
    scene, truth = open_scene(options.scene), options.truth
    [views], [colour], [masks] = (options.scene.glob(f"stages/{name}-*") for name in ("views", "colour", "masks"))
    photos, rough = Photos(views, records.load(views, Capture)), records.load(colour, Splats)
    grouping = records.load(masks, Grouping)

    bags = [scene.bags.embeddings[start:end] for start, end in pairwise(scene.bags.offsets)]
    averaged = rebagged(scene, [bag.mean(0, keepdims=True) if len(bag) else bag for bag in bags])
    variants = {"k = 5": (scene, 5), "k = 3": (scene, 3), "k = 1": (scene, 1), "mean embedding": (averaged, 1)}
    for name, (variant, k) in variants.items():
        index, right = Index(variant, k=k), 0
        for detail, text in (pair.split("=") for pair in options.detail):
            right += any(
                scene.tree.related(index.find(detail).best_guess[0], node)
                for node in Index(scene).find(text).best_guess
            )
        show(name, f"{mean_iou(variant, truth, k)}; {right} of {len(options.detail)} details")
    shares = (grouping.stand_ins[:, :-1] == np.arange(len(scene.tree))).mean(0)
    show(
        "the 20% rule", mean_iou(rebagged(scene, [bag if n >= 0.2 else bag[:0] for bag, n in zip(bags, shares)]), truth)
    )

    if options.retrain:
        weights = dict.fromkeys(["purity_weight", "solid_weight", "spill_weight", "hidden_weight"], 0.0)
        settings = replace(STANDARD.training, identity_steps=0, **weights)
        lifted = train_groups(photos, rough, grouping, CpuRenderer(), settings, silent)
        show("lifting alone", mean_iou(replace(scene, splats=lifted.splats, object_ids=lifted.object_ids), truth))
    if options.tracker:
        compare_grouping(scene, photos, rough, truth, options.tracker)


if __name__ == "__main__":
    main()
