"""A hand-held video of a built scene, whose cameras are known."""

import shutil
from dataclasses import replace

import av
import numpy as np
from PIL import Image
from splatpick.core.cameras import Camera, Lens, View
from splatpick.core.scene import build_folder, open_scene, photo_path, save_scene
from splatpick.render.stills import colour_picture

RATE, FRAMES, STRIDE = 24, 19, 8
WIDTH, HEIGHT, FOCAL = 320, 240, 300.0


def film(source, folder):
    """Write `video.mp4`, and a `scene` that places every few of its frames. Returns the true camera of each frame."""
    scene, shake = open_scene(source), np.random.default_rng(0).normal(0, 0.008, (FRAMES, 3))
    directory = shutil.copytree(source, folder / "scene", ignore=shutil.ignore_patterns("stages", "data.*"))
    lens = Lens("PINHOLE", WIDTH, HEIGHT, (FOCAL, FOCAL, WIDTH / 2, HEIGHT / 2))
    cameras, views = [], []
    with av.open(folder / "video.mp4", "w") as container:
        stream = container.add_stream("mpeg4", RATE, width=WIDTH, height=HEIGHT, bit_rate=4_000_000)
        for number in range(FRAMES):
            position = np.array([0.55 * np.cos(0.02 * number), 0.55 * np.sin(0.02 * number), 0.35]) + shake[number] / 3
            cameras.append(Camera.looking_at(position, shake[number], np.array([0.0, 0, 1]), WIDTH, HEIGHT, FOCAL))
            pixels = (colour_picture(scene.splats, cameras[-1])[..., :3].clip(0, 1) * 255).astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            if number % STRIDE == 1:
                Image.fromarray(pixels).save(photo_path(build_folder(directory, scene.uuid), len(views)))
                views.append(View(f"frame_{number + 1:05}.jpg", cameras[-1], lens, number / RATE))
        container.mux(stream.encode())
    save_scene(directory, replace(scene, views=views))
    return cameras
