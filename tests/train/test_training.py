"""Training on a small made-up scene, on the best device that this machine has."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from splatpick.core import records
from splatpick.core.cameras import Lens, View
from splatpick.core.capture import Capture
from splatpick.core.events import Notice, Preview, silent
from splatpick.core.grouping import Grouping
from splatpick.core.objects import ObjectTree
from splatpick.core.scene import Sketch, photo_path
from splatpick.render.check import orbit_camera, random_splats
from splatpick.render.choose import choose_renderer
from splatpick.render.cuda.renderer import CudaRenderer
from splatpick.render.stills import colour_picture, id_picture
from splatpick.train import snapshots
from splatpick.train.identities import Identities
from splatpick.train.model import Model
from splatpick.train.phases import train_colour, train_groups
from splatpick.train.photos import Photos
from splatpick.train.purity import Purity
from splatpick.train.settings import Training
from splatpick.train.trainer import Trainer

SETTINGS = Training(360, 120, identity_steps=140, small_steps=0, budget=3000, seeds=1500, depth_views=0)
TRUTH = random_splats(1500, seed=0, size=0.12, degree=0)
HALVES = (TRUTH.means[:, 0] > 0).astype(np.int32)
CAMERAS = [orbit_camera(angle, 80, 60, distance=3.5) for angle in np.linspace(0, 6, 16)]
HELD_OUT = orbit_camera(0.2, 80, 60, distance=3.5)


def photograph(folder, gains=(1,) * 16):
    photo_path(folder, 0).parent.mkdir(parents=True)
    for index, (camera, gain) in enumerate(zip(CAMERAS, gains)):
        pixels = (colour_picture(TRUTH, camera)[..., :3] * gain).clip(0, 1) * 255 + 0.5
        Image.fromarray(pixels.astype(np.uint8)).save(photo_path(folder, index))
    views = [View("", camera, Lens("SIMPLE_PINHOLE", 80, 60, (80.0, 40.0, 30.0))) for camera in CAMERAS]
    return Photos(folder, Capture(views, TRUTH.means, np.full_like(TRUTH.means, 0.5)))


def psnr(splats):
    return -10 * np.log10(np.mean((colour_picture(splats, HELD_OUT) - colour_picture(TRUTH, HELD_OUT))[..., :3] ** 2))


def accuracy(grouped):
    right = id_picture(grouped.splats, grouped.object_ids, HELD_OUT) == id_picture(TRUTH, HALVES, HELD_OUT)
    return right[colour_picture(TRUTH, HELD_OUT)[..., 3] > 0.9].mean()


@pytest.fixture(scope="module")
def renderer():
    return choose_renderer()


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return photograph(tmp_path_factory.mktemp("photos"))


@pytest.fixture(scope="module")
def rough(photos, renderer):
    return train_colour(photos, renderer, SETTINGS, silent)


@pytest.fixture(scope="module")
def grouping(rough):
    labels = np.array([id_picture(TRUTH, HALVES, camera) for camera in CAMERAS], np.int16)
    votes, shown = np.zeros(len(rough), np.int32), np.tile([0, 1, -1], (len(CAMERAS), 1))
    return Grouping(ObjectTree(np.array([-1, -1])), votes, np.ones(2), np.ones(2, bool), [*range(16)], labels, shown)


@pytest.fixture(scope="module")
def unbroken(photos, rough, grouping, renderer):
    return train_groups(photos, rough, grouping, renderer, replace(SETTINGS, from_votes=False), silent)


def test_colour_and_identities_are_learnt_from_nothing(unbroken):
    assert psnr(unbroken.splats) > 28
    assert accuracy(unbroken) > 0.9


@pytest.mark.parametrize("stop", [200, 260, 300])
def test_training_resumes_from_its_checkpoint(photos, rough, grouping, renderer, unbroken, tmp_path, monkeypatch, stop):
    steps, step = [], Trainer.step

    def counted(self, number, loss):
        steps.append(number)
        monkeypatch.setattr(snapshots, "CHECKPOINT_EVERY", 0 if number == stop - 1 else 1000)
        if steps.count(stop) == 1 and number == stop:
            raise KeyboardInterrupt
        step(self, number, loss)

    monkeypatch.setattr(Trainer, "step", counted)
    arguments = photos, rough, grouping, renderer, replace(SETTINGS, from_votes=False), silent, tmp_path
    with pytest.raises(KeyboardInterrupt):
        train_groups(*arguments)
    resumed = train_groups(*arguments)
    assert steps == [*range(120, stop + 1), *range(stop, 360)]
    assert psnr(resumed.splats) > psnr(unbroken.splats) - 1
    assert accuracy(resumed) > accuracy(unbroken) - 0.03
    assert not any(tmp_path.iterdir())


def test_previews_sharpen(photos, renderer, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "PREVIEW_EVERY", 0)
    figures = []

    def look(event):
        if isinstance(event, Preview):
            figures.append(psnr(records.load(tmp_path / event.folder, Sketch).splats))
            assert len([*tmp_path.iterdir()]) <= 3

    train_colour(photos, renderer, replace(SETTINGS, colour_steps=30), look, tmp_path)
    assert figures[-1] > figures[0] + 2


def test_exposure_that_changes_costs_little(renderer, tmp_path, rough):
    gains = np.exp(np.random.default_rng(0).permutation(np.linspace(-0.25, 0.25, 16)))
    assert psnr(train_colour(photograph(tmp_path, gains), renderer, SETTINGS, silent)) > psnr(rough) - 1


def test_running_out_of_memory_lowers_the_budget(photos, renderer, monkeypatch, rough):
    blend, events = renderer.blend, []

    def cramped(projection, channels):
        if len(channels) > 1800:
            raise torch.OutOfMemoryError
        return blend(projection, channels)

    monkeypatch.setattr(renderer, "blend", cramped)
    splats = train_colour(photos, renderer, replace(SETTINGS, colour_steps=240), events.append)
    assert 1000 < len(splats) <= 1800
    assert psnr(splats) > psnr(rough) - 1
    assert "memory ran out" in next(event.text for event in events if isinstance(event, Notice))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_step_never_waits_for_the_gpu(photos, rough, grouping, renderer):
    model = Model(renderer, rough)
    trainer = Trainer(model, photos, replace(SETTINGS, densify_every=1000), grouping)
    for loss in None, Purity(model, grouping, SETTINGS), Identities(model, 3, SETTINGS):
        trainer.run(range(66), "", silent, None, loss)
        torch.cuda.set_sync_debug_mode("error")
        try:
            for step in range(66, 80):
                trainer.step(step, loss)
        finally:
            torch.cuda.set_sync_debug_mode("default")


def test_a_step_sends_nothing_to_the_device_and_reads_nothing_back(photos, rough, grouping, only_meta, monkeypatch):
    """The same without a GPU: the CUDA renderer's own steps, on a device that holds no values."""

    class Hollow(CudaRenderer):
        device = torch.device("meta")

        def launch(self, kernel, grid, threads, *arguments):
            assert all(isinstance(each, tuple) or (each.is_meta and each.is_contiguous()) for each in arguments)

        def _hasty_room(self, needed):  # which looks at the device once in many steps
            return 1000

    monkeypatch.setattr(torch, "Generator", lambda device: SimpleNamespace(manual_seed=lambda seed: None))
    monkeypatch.setattr(Identities, "_draw", lambda self, end, count: torch.randint(end, (count,), device="meta"))
    model = Model(Hollow(), rough)
    trainer = Trainer(model, photos, replace(SETTINGS, densify_every=1000), grouping)
    for loss in None, Purity(model, grouping, SETTINGS), Identities(model, 3, SETTINGS):
        with only_meta:
            trainer.step(0, loss)
            trainer.step(1, loss)
    assert model.parameters["sh"].steps == 6
    assert model.parameters["classifier"].steps == 2
