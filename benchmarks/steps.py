"""One training step on a built scene's splats, and how near its blending comes to the processor's limit."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numba import get_num_threads, njit, prange
from splatpick.core import records
from splatpick.core.capture import Capture
from splatpick.core.grouping import Grouping
from splatpick.core.scene import open_scene
from splatpick.presets import STANDARD
from splatpick.render.constants import MIN_CLEAR
from splatpick.render.cpu import blend
from splatpick.render.cpu.bins import BLOCK, Bins, blocks_along
from splatpick.render.cpu.lanes import WIDTH, all_less, fill, load, store, total
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.cpu.shares import visible_bins
from splatpick.train.identities import Identities
from splatpick.train.model import Model
from splatpick.train.photos import Photos
from splatpick.train.purity import Purity
from splatpick.train.trainer import Trainer
from timing import median_seconds, show

FORWARD_OPERATIONS, BACKWARD_OPERATIONS = 27, 51  # for each pixel and splat, with three channels, counted in blend.py
STEPS = 48
ROUNDS = 20_000_000


def measure(directory: Path) -> None:
    scene, settings = open_scene(directory), STANDARD.training
    [views], [masks] = (directory.glob(f"stages/{name}-*") for name in ("views", "masks"))
    photos, grouping = Photos(views, records.load(views, Capture)), records.load(masks, Grouping)

    def step_seconds(kind: str, small: bool) -> float:
        model = Model(CpuRenderer(), scene.splats)
        model.object_ids = torch.tensor(scene.object_ids).long()
        steady = replace(settings, small_steps=settings.steps * small, densify_every=10**9, densify_until=1)
        trainer = Trainer(model, photos, steady, None if kind == "colour" else grouping)
        loss = Identities(model, len(scene.tree) + 1, steady) if kind == "identities" else None
        loss = Purity(model, grouping, steady) if kind == "fixed" else loss
        for step in range(2 * STEPS):  # the first half reads the photos and loads the kernels
            if step == STEPS:
                start = time.perf_counter()
            trainer.step(step, loss)
        return (time.perf_counter() - start) / STEPS

    small, full = step_seconds("colour", True), step_seconds("colour", False)
    camera = photos.cameras[0]
    show(f"a step, colour only, {len(scene.splats):,} splats, {camera.width}×{camera.height}", f"{1000 * full:.0f} ms")
    # The standard schedule: colour and then identities at half size, then fixed IDs at full size
    counts = np.array([settings.colour_steps, settings.identity_steps, settings.steps - settings.small_steps])
    ratio = (
        counts
        @ [small, step_seconds("identities", True), step_seconds("fixed", False)]
        / (counts @ [small, small, full])
    )
    show("identities and mask losses, averaged over training", f"+{ratio - 1:.0%}")
    _efficiency(visible_bins(scene.splats, camera), len(scene.splats))


def _efficiency(bins: Bins, count: int) -> None:
    sums = np.ones(get_num_threads(), np.float32)
    limit = len(sums) * 7 * WIDTH * ROUNDS / median_seconds(lambda: _multiply_adds(sums))
    channels = np.random.default_rng(0).random((len(bins.splats), 3), np.float32)
    picture, pairs = blend.blend(bins, channels), WIDTH * _tiles_blended(bins)
    show("the arithmetic limit: multiply-adds in registers", f"{limit / 1e9:.0f} G operations/s")
    passes = [
        ("forward", FORWARD_OPERATIONS, lambda: blend.blend(bins, channels)),
        ("backward", BACKWARD_OPERATIONS, lambda: blend.blend_backward(bins, channels, picture, picture, count)),
    ]
    for name, operations, work in passes:
        seconds = median_seconds(work)
        share = pairs * operations / seconds / limit
        show(
            f"blending {pairs / 1e6:.0f} M pixel-splat pairs, {name}",
            f"{1000 * seconds:.1f} ms, {share:.0%} of the limit",
        )


@njit(parallel=True)
def _multiply_adds(sums: np.ndarray) -> None:
    """Seven independent chains keep a core's multipliers busy, and still fit the registers of AVX2."""
    for thread in prange(len(sums)):
        x = fill(sums[thread] * 1e-3)
        a, b, c, d, e, f, g = x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7
        for _ in range(ROUNDS):
            a, b, c, d = a * x + x, b * x + x, c * x + x, d * x + x
            e, f, g = e * x + x, f * x + x, g * x + x
        sums[thread] = 1 + total(a + b + c + d + e + f + g)


@njit
def _tiles_blended(bins: Bins) -> int:
    count = 0
    for block in range(len(bins.starts) - 1):
        top, left = divmod(block, blocks_along(bins.width))
        clear = np.ones(BLOCK * BLOCK, np.float32)
        for row in bins.rows[bins.starts[block] : bins.starts[block + 1]]:
            shape, first, last, first_y, end_y = blend.placed(bins.shapes, bins.boxes, row, left * BLOCK, top * BLOCK)
            for y in range(first_y, end_y):
                for x in range(*blend.span(shape, first, last, y)):
                    at = (y * blend.TILES + x) * WIDTH
                    if not all_less(load(clear, at), MIN_CLEAR):
                        store(clear, at, load(clear, at) * (1 - blend.alpha_over(shape, x, y)[0]))
                        count += 1
    return count
