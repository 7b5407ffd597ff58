"""Check gsplat against the CPU renderer, then train a made-up scene on the GPU, identities included.

It needs no network, no models and no install: only Python 3.12 or later with torch, numba, scipy and Pillow, nvcc, and
gsplat's source with its dependency jaxtyping on PYTHONPATH.

    PYTHONPATH=backend:GSPLAT_SOURCE python benchmarks/gpu_smoke.py [--device cpu]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from splatpick.core.cameras import Lens, View
from splatpick.core.capture import Capture
from splatpick.core.events import silent
from splatpick.core.grouping import Grouping
from splatpick.core.objects import ObjectTree
from splatpick.core.scene import photo_path
from splatpick.core.splats import Splats
from splatpick.render.check import orbit_camera, random_splats
from splatpick.render.choose import choose_renderer
from splatpick.render.stills import colour_picture, id_picture
from splatpick.train.phases import train_colour, train_groups
from splatpick.train.photos import Photos
from splatpick.train.settings import Training

SETTINGS = Training(
    600, colour_steps=200, identity_steps=200, small_steps=200, budget=6000, seeds=3000, from_votes=False
)


def photograph(truth: Splats, folder: Path) -> Capture:
    cameras = [orbit_camera(angle, 160, 120, distance=3.5) for angle in np.linspace(0, 6, 16)]
    photo_path(folder, 0).parent.mkdir()
    for index, camera in enumerate(cameras):
        pixels = (colour_picture(truth, camera)[..., :3].clip(0, 1) * 255).astype(np.uint8)
        Image.fromarray(pixels).save(photo_path(folder, index))
    lens = Lens("SIMPLE_PINHOLE", 160, 120, (160.0, 80.0, 60.0))
    return Capture([View("", camera, lens) for camera in cameras], truth.means, np.full_like(truth.means, 0.5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    device = parser.parse_args().device
    renderer = choose_renderer(device, print)
    if renderer.device.type != device:
        sys.exit("The GPU's renderer failed its check.")

    truth = random_splats(1500, seed=0, size=0.12, degree=0)
    halves = (truth.means[:, 0] > 0).astype(np.int32)
    with tempfile.TemporaryDirectory() as folder:
        capture = photograph(truth, Path(folder))
        photos = Photos(Path(folder), capture)
        labels = np.array([id_picture(truth, halves, camera) for camera in photos.cameras], np.int16)
        start = time.perf_counter()
        rough = train_colour(photos, renderer, SETTINGS, silent)
        grouping = Grouping(
            tree=ObjectTree(np.array([-1, -1])),
            object_ids=np.zeros(len(rough), np.int32),
            agreement=np.ones(2),
            things=np.ones(2, bool),
            views=list(range(len(photos))),
            labels=labels,
            stand_ins=np.tile([0, 1, -1], (len(photos), 1)),
        )
        trained = train_groups(photos, rough, grouping, renderer, SETTINGS, silent)
        seconds = time.perf_counter() - start

    camera = orbit_camera(0.2, 160, 120, distance=3.5)
    found, expected = (colour_picture(splats, camera) for splats in (trained.splats, truth))
    psnr = -10 * np.log10(np.mean((found - expected)[..., :3] ** 2))
    right = id_picture(trained.splats, trained.object_ids, camera) == id_picture(truth, halves, camera)
    accuracy = right[expected[..., 3] > 0.9].mean()
    print(f"{renderer.name}, torch {torch.__version__}: {seconds:.1f} s, {psnr:.1f} dB, {accuracy:.0%} of IDs right")
    sys.exit(0 if psnr > 25 and accuracy > 0.9 else "That is too poor.")


if __name__ == "__main__":
    main()
