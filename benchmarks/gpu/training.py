"""Training on the GPU: ours against a plain gsplat loop, and the two back ends step by step."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from splatpick.core.events import silent
from splatpick.core.splats import Splats
from splatpick.presets import FULL
from splatpick.render.interface import Renderer
from splatpick.train.model import Model
from splatpick.train.phases import train_colour
from splatpick.train.photos import Photos
from splatpick.train.settings import Training
from splatpick.train.trainer import Trainer
from studio import Studio

HELD_OUT = range(1000, 1012)  # the cameras' seeds
STEPS = 200


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = work()
    torch.cuda.synchronize()
    return result, time.perf_counter() - start


def psnr(splats: Splats, studio: Studio, renderer: Renderer) -> float:
    *shapes, sh = map(renderer.tensor, vars(splats).values())
    figures = []
    for camera in map(studio.camera, HELD_OUT):
        projection = renderer.project(camera, *shapes)
        picture = renderer.blend(projection, renderer.shade(projection, shapes[0], sh))[:3].clamp(0, 1)
        figures.append(-10 * float((picture.permute(1, 2, 0) - studio.photograph(camera)[0]).square().mean().log10()))
    return float(np.mean(figures))


def colour_only(steps: int) -> Training:
    """The `full` preset's schedule, squeezed into so many steps."""
    full, share = FULL.training, steps / FULL.training.steps
    small, every = round(full.small_steps * share), max(60, round(full.densify_every * share))
    return replace(full, steps=steps, colour_steps=steps, small_steps=small, densify_every=every)


def race(photos: Photos, studio: Studio, ours: Renderer, peer_steps: int) -> Splats:
    """Our time runs from the photos' files, and includes stereo. Returns our splats."""
    import peer

    pictures = [photos.ask(view, camera, ours.device).result() for view, camera in enumerate(photos.cameras)]
    splats, peer_seconds = timed(lambda: peer.train(photos, pictures, ours, peer_steps))
    goal = psnr(splats, studio, ours)
    print(f"plain gsplat, {peer_steps} steps: {peer_seconds:.1f} s, {goal:.2f} dB, {len(splats):,} splats")
    for steps in 1000, 2000, 4000, 8000:
        fresh = Photos(photos.folder, photos.capture)
        splats, seconds = timed(lambda: train_colour(fresh, ours, colour_only(steps), silent))  # noqa: B023
        reached = psnr(splats, studio, ours)
        print(f"ours, {steps} steps: {seconds:.1f} s, {reached:.2f} dB, {len(splats):,} splats")
        if reached >= goal:
            print(f"to that PSNR, ours is {peer_seconds / seconds:.1f} times as fast")
            break
    return splats


def steps(photos: Photos, splats: Splats, renderer: Renderer) -> None:
    settings = replace(FULL.training, small_steps=0, densify_every=10**9)
    model = Model(renderer, splats)
    trainer, cameras = Trainer(model, photos, settings), photos.cameras[:STEPS]
    slopes = torch.randn(4, cameras[0].height, cameras[0].width, device=renderer.device)

    def render() -> None:
        for camera in cameras:
            projection = model.project(camera)
            picture = renderer.blend(projection, renderer.shade(projection, model["means"], model.sh))
            torch.autograd.grad(picture, [each.value for each in model.parameters.values()], slopes)

    def train() -> None:
        trainer.run(range(STEPS), "", silent, None)

    rendering, training = (1000 * min(timed(work)[1] for _ in range(3)) for work in (render, train))
    print(
        f"{renderer.name}, {len(splats):,} splats: forward and backward {rendering / len(cameras):.2f} ms, "
        f"a whole step {training / STEPS:.2f} ms"
    )
