# /// script
# requires-python = "==3.13.*"
# dependencies = ["bpy>=5.3.1", "numpy", "pillow>=13.1"]
# ///
"""Render the sample capture that the package embeds, and the truth that the tests hold it to.

Run it with `uv run samples/make_sample.py`.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
import tabletop
from mathutils import Matrix, Vector
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "backend" / "splatpick" / "sample"
TRUTH = ROOT / "tests" / "data" / "sample_truth"
WIDTH, HEIGHT, FOCAL = 480, 360, 520.0  # pixels
TARGET = Vector((0, 0, 0.025))
POINTS_PER_PHOTO = 170

type Poses = dict[str, Matrix]  # Blender's camera-to-world matrices, by the photo's name


def orbit(azimuth: float, elevation: float, distance: float) -> Matrix:
    """Angles are in degrees."""
    a, e = np.radians([azimuth, elevation])
    back = Vector((np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)))
    return Matrix.LocRotScale(TARGET + distance * back, back.to_track_quat("Z", "Y"), None)


def set_up(scene: bpy.types.Scene) -> None:
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.lens = FOCAL / WIDTH * scene.camera.data.sensor_width
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    scene.render.use_persistent_data = True
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = 12, 3, 1.2
    scene.cycles.denoising_prefilter = "FAST"


def show_ids(scene: bpy.types.Scene) -> None:
    """From now on, a render's value at each pixel is the pass index of the object at its centre."""
    material = bpy.data.materials.new("id")
    scaled = tabletop.add_node(
        material, "Math", Value=tabletop.add_node(material, "ObjectInfo").outputs["Object Index"]
    )
    scaled.operation, scaled.inputs[1].default_value = "DIVIDE", 255
    material.node_tree.links.new(scaled.outputs[0], material.node_tree.nodes["Material Output"].inputs["Surface"])
    scene.view_layers[0].material_override = material
    scene.view_settings.view_transform = "Raw"
    scene.world = None
    scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 1, 0.01, False


def render(scene: bpy.types.Scene, pose: Matrix) -> Image.Image:
    scene.camera.matrix_world = pose
    with TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "render.png")
        bpy.ops.render.render(write_still=True)
        return Image.open(scene.render.filepath).convert("RGB")


def sparse_points(scene: bpy.types.Scene, poses: Poses) -> list[str]:
    """Surface points with their colours. As in a real solve, they gather where the photos have contrast."""
    random, graph, points = np.random.default_rng(0), bpy.context.evaluated_depsgraph_get(), []
    for name, pose in poses.items():
        photo = np.asarray(Image.open(SAMPLE / "images" / name))
        contrast = np.hypot(*np.gradient(photo.mean(2))).ravel().clip(2, 12)
        for pixel in random.choice(contrast.size, POINTS_PER_PHOTO, replace=False, p=contrast / contrast.sum()):
            row, column = divmod(pixel, WIDTH)
            ray = pose.to_3x3() @ Vector((column + 0.5 - WIDTH / 2, HEIGHT / 2 - row - 0.5, -FOCAL)).normalized()
            hit, point, *_ = scene.ray_cast(graph, pose.translation, ray)
            if hit:
                points.append("{:.4f} {:.4f} {:.4f} {} {} {}".format(*point, *photo[row, column]))
    return points


def write_model(folder: Path, poses: Poses, points: list[str]) -> None:
    """A COLMAP text model, without keypoints or tracks."""
    images = []
    for number, (name, pose) in enumerate(poses.items(), 1):
        to_camera = Matrix.Diagonal((1, -1, -1, 1)) @ pose.inverted()
        numbers = " ".join(f"{value:.7f}" for value in (*to_camera.to_quaternion(), *to_camera.translation))
        images.append(f"{number} {numbers} 1 {name}\n\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cameras.txt").write_text(f"1 PINHOLE {WIDTH} {HEIGHT} {FOCAL} {FOCAL} {WIDTH / 2} {HEIGHT / 2}\n")
    (folder / "images.txt").write_text("".join(images))
    (folder / "points3D.txt").write_text("".join(f"{number} {point} 0\n" for number, point in enumerate(points, 1)))


def write_objects(things: list[tuple[str, bpy.types.Object]]) -> None:
    objects: dict[str, list[dict[str, object]]] = {}
    for name, thing in things:
        corners = np.array([thing.matrix_world @ vertex.co for vertex in thing.data.vertices], float).round(4)
        box = {"min": corners.min(0).tolist(), "max": corners.max(0).tolist()}
        objects.setdefault(name, []).append({"id": thing.pass_index, **box})
    (TRUTH / "objects.json").write_text(json.dumps(objects, indent=2) + "\n")


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    things = tabletop.build()
    for number, (_, thing) in enumerate(things, 1):
        thing.pass_index = number
    set_up(scene)

    # One walk around the table, rising and sinking, so that each photo overlaps the next
    heights = [(27, 0.56), (38, 0.56), (50, 0.58), (38, 0.6)]
    photos = {f"photo_{i + 1:02}.jpg": orbit(15 * i - 90, *heights[i % 4]) for i in range(24)}
    held_out = {f"test_{i + 1}.jpg": orbit(120 * i - 67, 33 + 6 * i, 0.57) for i in range(3)}
    sets = [
        (photos, SAMPLE / "images", TRUTH / "masks"),
        (held_out, TRUTH / "held_out/images", TRUTH / "held_out/masks"),
    ]

    for poses, images, masks in sets:
        for folder in (images, masks):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        for name, pose in poses.items():
            render(scene, pose).save(images / name, quality=88, subsampling=0, optimize=True)
    write_model(SAMPLE / "sparse" / "0", photos, sparse_points(scene, photos))
    write_model(TRUTH / "held_out" / "cameras", held_out, [])
    write_objects(things)

    show_ids(scene)
    for poses, _, masks in sets:
        for name, pose in poses.items():
            render(scene, pose).getchannel("R").save((masks / name).with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main()
