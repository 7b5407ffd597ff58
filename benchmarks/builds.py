"""Whole builds, and training beside a peer."""

import shutil
import time
from pathlib import Path

import numpy as np
from inputs import rephotographed
from PIL import Image
from plyfile import PlyData
from scipy.special import expit
from splatpick.capture import load_capture, read_views
from splatpick.core.events import silent
from splatpick.core.scene import open_scene
from splatpick.core.splats import Splats
from splatpick.presets import STANDARD
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.stills import colour_picture
from splatpick.train.model import Model
from splatpick.train.photos import Photos
from splatpick.train.seed import seed_splats
from splatpick.train.trainer import Trainer
from timing import SPLATPICK, process, show

PEER_SETTINGS = "--cpu -n 2000 --resolution-schedule 600 --sh-degree-interval 500 --keep-crs"


def build(capture: Path, scene: Path, preset: str) -> tuple[float, float]:
    return process(*SPLATPICK, "build", capture, "-o", scene, "--preset", preset, "--device", "cpu")


def presets(capture: Path, work: Path, unit: float) -> None:
    for preset in "draft", "standard":
        shutil.rmtree(work / preset / "stages", ignore_errors=True)
        seconds, peak = build(capture, work / preset, preset)
        show(f"`build`, {preset}", f"{seconds:.0f} s, {seconds / unit:.0f} units, {peak:.1f} GB")


def more_photos(scene: Path, scratch: Path) -> None:
    for times in 1, 10:
        seconds, peak = build(rephotographed(scene, scratch / f"photos{times}", times), scratch / f"x{times}", "draft")
        show(
            f"`build`, draft, {times * len(open_scene(scene).views)} rendered photos", f"{seconds:.0f} s, {peak:.1f} GB"
        )


def training(capture: Path, held_out: Path, target: float, peer: Path | None, scratch: Path) -> None:
    """From the capture's files to a held-out PSNR. Scoring is off the clock."""
    if peer:
        seconds, _ = process(peer, capture, *PEER_SETTINGS.split(), "-o", scratch / "peer.ply")
        target = psnr(read_ply(scratch / "peer.ply"), held_out)
        show("the peer's training", f"{target:.1f} dB in {seconds:.0f} s")
    start, settings = time.perf_counter(), STANDARD.training
    photos = Photos(scratch, load_capture(capture, scratch, STANDARD.side, silent))
    model = Model(CpuRenderer(), seed_splats(photos, settings, silent))
    trainer = Trainer(model, photos, settings)
    for step in range(settings.steps):
        trainer.step(step)
        if step % 50 == 49 or step == settings.steps - 1:
            seconds, reached = time.perf_counter() - start, psnr(model.splats(), held_out)
            if reached >= target:
                break
            start = time.perf_counter() - seconds
    show(f"training to {target:.1f} dB held out", f"{reached:.1f} dB in {seconds:.1f} s")


def psnr(splats: Splats, held_out: Path) -> float:
    figures = []
    for view in read_views(held_out / "cameras"):
        photo = np.asarray(Image.open(held_out / "images" / view.name)) / 255
        figures.append(-10 * np.log10(np.mean((colour_picture(splats, view.camera)[..., :3].clip(0, 1) - photo) ** 2)))
    return float(np.mean(figures))


def read_ply(path: Path) -> Splats:
    rows = PlyData.read(path)["vertex"].data

    def columns(*prefixes: str) -> np.ndarray:
        return np.stack([rows[name] for name in rows.dtype.names if name.startswith(prefixes)], 1)

    sh = np.concatenate([columns("f_dc")[..., None], columns("f_rest").reshape(len(rows), 3, -1)], 2).mT.copy()
    return Splats(columns("x", "y", "z"), columns("rot"), np.exp(columns("scale")), expit(rows["opacity"]), sh)
