"""The main job, judged by pixels against the sample's true masks and boxes."""

import json
import subprocess
from itertools import product
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Quaternion, Vector
from pictures import psnr, read_picture

MARGIN = 6  # pixels by which soft splats may overhang a true outline


def read_mask(path, height, width):
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = "Non-Color"
    image_width, image_height = image.size
    ids = np.rint(np.array(image.pixels)[::4] * 255).reshape(image_height, image_width)[::-1]
    return ids[np.arange(height) * image_height // height][:, np.arange(width) * image_width // width]


def outline(corners, height, width):
    """The rectangle that these world points span in the render."""
    scene = bpy.context.scene
    x, y, _ = np.array([world_to_camera_view(scene, scene.camera, corner) for corner in corners]).T
    up, right = np.meshgrid(np.linspace(1, 0, height), np.linspace(0, 1, width), indexing="ij")
    return (x.min() < right) & (right < x.max()) & (y.min() < up) & (up < y.max())


def grown(mask):
    return np.lib.stride_tricks.sliding_window_view(np.pad(mask, MARGIN), (2 * MARGIN + 1,) * 2).any((2, 3))


def green(pixels):
    return (pixels[..., 1] > 1.05 * pixels[..., 0]) & (pixels[..., 1] > 1.5 * pixels[..., 2] + 0.05)


def test_the_apple_moves_and_nothing_else(addon, render, capture, truth, unbuilt):
    assert bpy.ops.splatpick.build(capture=str(capture), directory=str(unbuilt), preset="draft") == {"FINISHED"}
    before = render("before")
    assert bpy.ops.splatpick.extract(text="green apple") == {"FINISHED"}
    [apple] = bpy.context.selected_objects
    assert (apple.name, apple.type) == ("green apple", "POINTCLOUD")
    assert np.mean((render("extracted") - before) ** 2) < 1e-3  # 30 dB, since a new origin changes the noise

    [box] = json.loads((truth / "objects.json").read_text())["green apple"]
    corners = [apple.parent.matrix_world @ Vector(corner) for corner in product(*zip(box["min"], box["max"]))]
    lift = Vector((0, 0, 1.2 * np.ptp([corner.z for corner in corners])))
    apple.location += lift
    after = render("moved")

    photo = Path(addon.core.scene.open_scene(unbuilt).views[0].name)
    left = read_mask(truth / "masks" / f"{photo.stem}.png", *before.shape[:2]) == box["id"]
    arrived = outline([corner + lift for corner in corners], *before.shape[:2])
    assert left.sum() > 100 and arrived.sum() > 100
    assert green(before)[left].mean() > 0.7 and green(after)[left & ~arrived].mean() < 0.25
    assert green(before)[arrived & ~left].mean() < 0.05 and green(after)[arrived].mean() > 0.3
    changed = np.abs(after - before).max(2) > 0.15
    assert changed[~grown(left | arrived)].sum() < 0.1 * left.sum()


def test_cycles_shows_a_held_out_photo_as_well_as_the_engine_does(addon, render, capture, truth, unbuilt, tmp_path):
    if not (unbuilt / "scene.json").exists():
        addon.api.build(bpy.context, capture, unbuilt, "draft")
    rest = addon.api.load(bpy.context, unbuilt)
    command = [addon.engine.locate(), "render", unbuilt, "--cameras", truth / "held_out" / "cameras", "-o", tmp_path]
    subprocess.run(command, check=True)
    width, height, *lens = (truth / "held_out/cameras/cameras.txt").read_text().split()[2:8]
    numbers = [float(word) for word in (truth / "held_out/cameras/images.txt").read_text().split()[1:8]]
    pose = np.column_stack([Quaternion(numbers[:4]).to_matrix(), numbers[4:]])
    view = addon.core.cameras.Camera(int(width), int(height), *map(float, lens), tuple(pose.ravel()))
    camera = bpy.context.scene.camera
    camera.data = addon.photos.new_camera("held out", view)
    camera.matrix_world = Matrix(addon.photos.pose(view, np.array(rest.parent.matrix_world)).tolist())
    addon.photos.use(bpy.context.scene, camera)
    settings, middle = bpy.context.scene.render, np.s_[120:240, 160:320, :3]  # the whole takes minutes
    settings.use_border = True
    settings.border_min_x = settings.border_min_y = 0.33
    settings.border_max_x = settings.border_max_y = 0.67
    photo = read_picture(truth / "held_out/images/test_1.jpg")[middle]
    theirs = psnr(read_picture(tmp_path / "test_1.png")[middle], photo)
    errors = []
    for seed in 0, 1:  # the product of two renders' errors is free of their noise, as a long render is
        bpy.context.scene.cycles.seed = seed
        errors.append(render(f"{seed}", samples=32, width=view.width)[middle] - photo)
    assert -10 * np.log10(np.mean(errors[0] * errors[1])) > theirs - 1
