import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.core.scene import open_scene
from splatpick.edit.tracking import track
from splatpick.render.stills import coverage


@pytest.fixture(scope="module")
def footage(sample_scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    cameras = runpy.run_path(Path(__file__).parents[1] / "footage.py")["film"](sample_scene, folder)
    return folder / "scene", folder / "video.mp4", cameras


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def test_mattes_are_soft_at_the_edge_and_line_up_with_the_photos(run, sample_scene, sample_truth, tmp_path):
    run("matte", sample_scene, "red teapot", "-o", tmp_path)
    paths = sorted((tmp_path / "red teapot").iterdir())
    mattes = np.array([Image.open(path) for path in paths])
    truth = np.array([Image.open(sample_truth / "masks" / path.name) for path in paths]) == 6
    assert len(paths) == 24 and iou(mattes > 127, truth) > 0.9
    assert (mattes[truth] == 255).mean() > 0.75 and 0.02 < ((mattes > 0) & (mattes < 255)).sum() / truth.sum() < 0.4


def test_a_shaking_camera_is_followed_to_within_a_pixel(footage, scene, node):
    directory, video, cameras = footage
    views = track(directory, open_scene(directory), video, silent).views
    points = scene.extract([node("red teapot"), node("banana")]).means
    errors = [
        np.abs(view.camera.project(points)[0] - true.project(points)[0]).mean()
        for view, true in zip(views, cameras, strict=True)
    ]
    assert max(errors) < 0.5, errors


def test_there_is_a_matte_for_every_frame(run, footage, scene, node, tmp_path):
    directory, video, cameras = footage
    run("matte", directory, "green apple", "--video", video, "-o", tmp_path)
    apple = scene.tree.select([node("green apple")], scene.object_ids)
    for number, camera in enumerate(cameras, 1):
        matte = np.asarray(Image.open(tmp_path / "green apple" / f"{number:05}.png"))
        assert iou(matte > 127, next(coverage(scene.splats, [apple], camera)) > 0.5) > 0.95


def test_the_wrong_video_is_refused(footage, sample_scene, scene, tmp_path):
    directory, video, _ = footage
    filmed = open_scene(directory)
    (tmp_path / "notes.mp4").write_text("not a video")
    later = replace(filmed, views=[replace(view, time=view.time + 5) for view in filmed.views])
    for cause, arguments in [
        ("not built from a video", (sample_scene, scene, video)),
        ("can be read", (directory, filmed, tmp_path / "notes.mp4")),
        ("is not the video", (directory, later, video)),
        ("is not the video", (sample_scene, filmed, video)),  # whose photos show something else
    ]:
        with pytest.raises(InputError, match=cause):
            track(*arguments, silent)
