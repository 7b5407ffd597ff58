# /// script
# requires-python = "==3.13.*"
# dependencies = ["bpy==5.3.1"]
# ///
"""Time the editing operators on a million splats, and print one JSON line.

uv run benchmarks/blender/editing.py dist/splatpick-0.1.0.zip splatpick-demo/scene "red teapot" "blue mug"

Each gets its median seconds, on the clock and of Blender's own CPU.
The scene's splats are split into smaller ones, and given harmonics of degree 3 and a look, as `full` makes them.
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import clean
import numpy as np
from operators import clear, seconds


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", type=Path, help="the zip")
    parser.add_argument("scene", type=Path, help="a scene folder")
    parser.add_argument("texts", nargs=2, help="two things that the scene holds")
    parser.add_argument("--splats", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="leave out what the engine does")
    return parser.parse_args()


def enlarged(core: Any, source: Path, directory: Path, count: int) -> Path:
    scene, random = core.scene.open_scene(source), np.random.default_rng(0)
    rows = np.arange(count) % len(scene.splats)
    splats, shrink = scene.splats[rows], np.float32(min(1, (len(scene.splats) / count) ** (1 / 3)))
    splats.means[:] += random.normal(0, 0.5, (count, 3)) * splats.scales.min(1, keepdims=True)
    sh = random.standard_normal((count, 16, 3), np.float32) * np.float32(0.01)
    sh[:, : splats.sh.shape[1]] = splats.sh
    scene = replace(
        scene, splats=replace(splats, scales=splats.scales * shrink, sh=sh), object_ids=scene.object_ids[rows]
    )
    shutil.copytree(source, directory, ignore=shutil.ignore_patterns("stages", "corrections", "look"))
    core.scene.save_scene(directory, scene)
    look = core.look.Look(*random.normal(0, 0.01, (2, count, 3)).astype(np.float32))
    core.records.save(core.look.look_folder(directory, scene), look)
    return directory


def measure(arguments: argparse.Namespace, folder: Path, addon: Any) -> dict[str, Any]:
    import bpy

    context, times = bpy.context, {}
    directory = enlarged(addon.core, arguments.scene, folder / "scene", arguments.splats)

    def record(label: str, chosen: list[Any], **properties: Any) -> None:
        addon.api.select(context, chosen)
        start = time.process_time()
        wall = seconds(getattr(bpy.ops.splatpick, label.split()[0]), **properties)
        times.setdefault(label, []).append((wall, time.process_time() - start))

    def select_points(target: Any) -> None:
        addon.clouds.put(target.data, ".selection", "BOOLEAN", np.arange(len(target.data.points)) < 1000)

    for repeat in range(arguments.repeats):
        clear()
        rest = addon.api.open_scene(context, directory)
        first, second = (addon.api.extract(context, text)[0] for text in arguments.texts)
        if repeat == 0 and not arguments.quick:
            context.scene.frame_end = 24
            record("fill", [first])
            record("remove", [second])
            record("proxy of an object", [first])
            record("proxy of the ground", [rest], ground=True)
            record("mattes of the photos", [rest], text=arguments.texts[0], directory=str(folder))
            record("mattes of 24 frames", [rest], text=arguments.texts[0], directory=str(folder), source="CAMERA")
            clear()
            rest = addon.api.open_scene(context, directory)
            first, second = (addon.api.extract(context, text)[0] for text in arguments.texts)
        for name in "grow", "shrink", "drop_floaters":
            record(name, [first])
        select_points(rest)
        record("add_points", [rest], target=first.name)
        select_points(first)
        record("remove_points", [first])
        record("merge", [first, second])
        for name in "save_corrections", "set_up_compositing", "holdout":
            record(name, [first])
        shutil.rmtree(directory / addon.core.scene.CORRECTIONS)
        record("recolour everything", [rest], hue=1)
        for suffix in "ply", "spz":
            record(f"export all as {suffix}", [rest], filepath=str(folder / f"all.{suffix}"))
        record("reset_colour", [rest])
        record("bake_transform of everything", [rest])
        rest.scale = 1, -2, 0.5
        record("bake_transform of everything, stretched", [rest])
    return {"splats": arguments.splats} | {name: np.median(each, 0).round(2).tolist() for name, each in times.items()}


if __name__ == "__main__":
    arguments = parse()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        clean.run(arguments.extension, partial(measure, arguments, Path(folder)))
