# /// script
# requires-python = "==3.13.*"
# dependencies = ["bpy==5.3.1"]
# ///
"""Time the add-on's operators in a clean Blender, and print one JSON line. Times are medians, in seconds.

uv run benchmarks/blender/operators.py dist/splatpick-0.1.0.zip SCENE "green apple" [--ply FILE] [--capture DIR]
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", type=Path, help="the zip")
    parser.add_argument("scene", type=Path, help="a scene folder")
    parser.add_argument("text", help="something that the scene holds")
    parser.add_argument("--ply", type=Path, help="the same splats, to time Blender's own importer on")
    parser.add_argument("--capture", type=Path, help="build this into the scene folder first, and time that")
    parser.add_argument("--preset", default="draft")
    parser.add_argument("--repeats", type=int, default=5)
    return parser.parse_args()


def seconds(operator: Callable[..., set[str]], **properties: Any) -> float:
    import bpy

    start = time.perf_counter()
    if operator(**properties) != {"FINISHED"}:
        raise SystemExit(f"The operator did nothing with {properties}.")
    bpy.context.view_layer.update()
    return time.perf_counter() - start


def clear() -> None:
    """Empty the file without loading one, which would stop the engine."""
    import bpy

    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.pointclouds, *bpy.data.cameras, *bpy.data.collections])


def measure(arguments: argparse.Namespace) -> dict[str, Any]:
    import bpy

    bpy.ops.extensions.package_install_files(
        filepath=str(arguments.extension.resolve()), repo="user_default", enable_on_install=True
    )
    operators, directory = bpy.ops.splatpick, str(arguments.scene)
    figures: dict[str, Any] = {"blender": bpy.app.version_string}
    times: dict[str, list[float]] = {}

    def record(name: str, operator: Callable[..., set[str]], **properties: Any) -> None:
        times.setdefault(name, []).append(seconds(operator, **properties))

    if arguments.capture:
        record("build", operators.build, capture=str(arguments.capture), directory=directory, preset=arguments.preset)
    for repeat in range(arguments.repeats):
        clear()
        record("open", operators.open, directory=directory)
        figures["splats"] = len(bpy.context.active_object.data.points)
        if repeat == 0:
            record("first_search", operators.search, text=arguments.text)
        record("extract", operators.extract, text=arguments.text)
        figures["extracted_splats"] = sum(len(piece.data.points) for piece in bpy.context.selected_objects)
        if arguments.ply:
            clear()
            record("ply_import", bpy.ops.wm.ply_import, filepath=str(arguments.ply.resolve()))
    return figures | {name: round(statistics.median(values), 3) for name, values in times.items()}


if __name__ == "__main__":
    arguments = parse()
    with os.fdopen(os.dup(1), "w") as output, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as resources:
        os.dup2(sys.stderr.fileno(), 1)  # Blender prints too
        os.environ["BLENDER_USER_RESOURCES"] = resources  # read when bpy is imported
        print(json.dumps(measure(arguments)), file=output)
