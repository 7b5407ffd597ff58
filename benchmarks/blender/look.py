# /// script
# requires-python = "==3.13.*"
# dependencies = ["bpy>=5.2", "pillow", "pycolmap"]
# ///
"""Compare Blender's renders and the engine's with photos that the build never saw, and print one JSON line of dB.

uv run benchmarks/blender/look.py dist/splatpick-0.1.0.zip SCENE CAMERAS PHOTOS "green apple, mug"
"""

import argparse
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import clean
import numpy as np
import pycolmap
from PIL import Image


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", type=Path, help="the zip")
    parser.add_argument("scene", type=Path, help="a scene folder")
    parser.add_argument("cameras", type=Path, help="a COLMAP model of the held-out photos, with pinhole cameras")
    parser.add_argument("photos", type=Path, help="their folder")
    parser.add_argument("text", help="what to extract before the first view is rendered again")
    parser.add_argument("--views", type=int, default=6)
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--engine", default="CYCLES", choices=["CYCLES", "BLENDER_EEVEE"])
    parser.add_argument("--unfitted", action="store_true", help="leave out the fit to Blender's renderers")
    parser.add_argument("--pictures", type=Path, help="keep the renders here")
    return parser.parse_args()


def read(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGBA").convert("RGBa"))[..., :3] / 255


def psnr(first: np.ndarray, second: np.ndarray) -> float:
    return float(-10 * np.log10(np.mean((first - second) ** 2) + 1e-12))


def measure(arguments: argparse.Namespace, folder: Path, addon: Any) -> dict[str, Any]:
    import bpy
    from mathutils import Matrix

    engine = [addon.engine.locate(), "render", arguments.scene, "--cameras", arguments.cameras]
    subprocess.run([*engine, "-o", folder / "engine"], check=True)
    if arguments.unfitted:
        addon.core.look.stored_look = lambda *_: None
    start = time.perf_counter()
    bpy.ops.splatpick.open(directory=str(arguments.scene), fit_look=not arguments.unfitted)
    opening, scene = time.perf_counter() - start, bpy.context.scene
    to_world = np.array(bpy.context.active_object.parent.matrix_world)
    bpy.ops.splatpick.match_photos()
    scene.render.engine, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = arguments.engine, False, False
    scene.cycles.samples = scene.eevee.taa_render_samples = arguments.samples

    def render(image: pycolmap.Image, name: str, seed: int = 0) -> np.ndarray:
        scene.cycles.seed = seed
        lens, pose = image.camera, tuple(image.cam_from_world().matrix().ravel().tolist())
        (fx, _, cx), (_, fy, cy), _ = lens.calibration_matrix().tolist()
        view = addon.core.cameras.Camera(lens.width, lens.height, fx, fy, cx, cy, pose)
        scene.collection.objects.link(camera := bpy.data.objects.new(name, addon.photos.new_camera(name, view)))
        camera.matrix_world = Matrix(addon.photos.pose(view, to_world).tolist())
        addon.photos.use(scene, camera)
        scene.render.filepath = str(folder / f"{name}.png")
        bpy.ops.render.render(write_still=True)
        return read(folder / f"{name}.png")

    model = pycolmap.Reconstruction(arguments.cameras)
    images = sorted(model.images.values(), key=lambda image: image.name)[: arguments.views]
    photos = [read(arguments.photos / image.name) for image in images]
    theirs = [read((folder / "engine" / image.name).with_suffix(".png")) for image in images]
    ours = [render(image, Path(image.name).stem) for image in images]
    noiseless = {}
    if arguments.engine == "CYCLES":  # EEVEE has no seed, and would only draw the same pictures again
        # Two renders' noises are independent, so the product of their errors is that of a render with endless samples.
        again = [render(image, f"{Path(image.name).stem} again", seed=1) for image in images]
        errors = [np.mean((first - photo) * (second - photo)) for first, second, photo in zip(ours, again, photos)]
        noiseless["noiseless_psnr"] = np.mean(-10 * np.log10(errors))
    pieces = addon.api.extract(bpy.context, arguments.text)
    figures = {
        "open_seconds": opening,
        "engine_psnr": np.mean([*map(psnr, theirs, photos)]),
        "blender_psnr": np.mean([*map(psnr, ours, photos)]),
        **noiseless,
        "extracted_objects": len(pieces),
        "after_extracting_psnr": psnr(render(images[0], "extracted"), ours[0]),
    }
    return {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    arguments = parse()
    with tempfile.TemporaryDirectory() as scratch:
        clean.run(arguments.extension, partial(measure, arguments, (arguments.pictures or Path(scratch)).resolve()))
