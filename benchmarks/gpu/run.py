"""The GPU's contract tests and timings, on a capture that is made on the spot. It needs no network."""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import stand_ins
import torch
import training
from splatpick.capture import load_capture
from splatpick.core.events import silent
from splatpick.presets import FULL
from splatpick.render.choose import CANDIDATES, choose_renderer
from splatpick.render.cpu.shares import pixel_shares
from splatpick.train.photos import Photos
from splatpick.train.seed import seed_splats
from studio import Studio

HERE = Path(__file__).parent
PARTS = ("tests", "build", "training")


def compile_kernels(photos: Photos) -> None:
    """Off the clock, as a machine does it once."""
    choose_renderer("cuda")
    splats = seed_splats(photos, replace(FULL.training, depth_views=8, seeds=1000), silent)
    pixel_shares(splats, photos.cameras[0].within(64))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="all, by default; `training` compiles gsplat")
    parser.add_argument("--photos", type=int, default=200)
    parser.add_argument("--peer-steps", type=int, default=7000)
    parser.add_argument("--real-models", action="store_true", help="instead of random weights")
    options = parser.parse_args()
    parts, studio = options.parts or PARTS, Studio(torch.device("cuda"))
    print(f"{torch.cuda.get_device_name()}, {os.cpu_count()} cores, torch {torch.__version__}", flush=True)
    if "tests" in parts:
        tests = ["tests/render/test_contract.py", "tests/train"]
        subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], cwd=HERE.parents[1], check=True)

    with tempfile.TemporaryDirectory() as scratch:
        capture, views, scene, models = (Path(scratch, name) for name in ("capture", "views", "scene", "models"))
        studio.write(capture, options.photos)
        views.mkdir()
        photos = Photos(views, load_capture(capture, views, FULL.side, silent))
        compile_kernels(photos)
        torch.cuda.empty_cache()
        if "build" in parts:
            if not options.real_models:
                print("The models have random weights, and SAM's masks are replaced by the true ones.", flush=True)
                stand_ins.write(models)
            subprocess.run(
                [sys.executable, HERE / "build.py", capture, scene, *models.parent.glob(models.name)], check=True
            )
        if "training" in parts:
            renderers = [load(silent) for load in CANDIDATES.values()]
            splats = training.race(photos, studio, renderers[0], options.peer_steps)
            for renderer in renderers:
                training.steps(photos, splats, renderer)


if __name__ == "__main__":
    main()
