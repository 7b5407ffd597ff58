# /// script
# requires-python = "==3.13.*"
# dependencies = ["bpy==5.3.1"]
# ///
"""Time the add-on's operators in a clean Blender, and print one JSON line. Times are medians, in seconds.

uv run benchmarks/blender/operators.py dist/splatpick-0.1.0.zip SCENE "green apple" [--ply FILE] [--capture DIR]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import clean


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", type=Path, help="the zip")
    parser.add_argument("scene", type=Path, help="a scene folder")
    parser.add_argument("text", help="something that the scene holds")
    parser.add_argument("--ply", type=Path, help="the same splats, to time Blender's own importer on")
    parser.add_argument("--capture", type=Path, help="build this into the scene folder first, as a click does")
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


def ticks(operator: Any, properties: dict[str, str]) -> tuple[float, float]:
    """Run an operator as a click does. Returns its longest call while the engine works, and the one that ends it."""
    import bpy

    calls = []

    class Clicked(operator.__base__):
        bl_idname, bl_label = "benchmark.clicked", "Clicked"
        __annotations__, steps = operator.__annotations__, operator.steps

        def execute(self, context: Any) -> set[str]:
            call = self.invoke
            while True:
                start = time.perf_counter()
                status = call(context, SimpleNamespace(type="TIMER"))
                context.view_layer.update()
                calls.append(round(time.perf_counter() - start, 3))
                if status & {"FINISHED", "CANCELLED"}:
                    return status
                call = self.modal
                time.sleep(0.1)

        def cancel(self, context: Any) -> None:
            """Blender has not seen it end."""

    bpy.utils.register_class(Clicked)
    seconds(bpy.ops.benchmark.clicked, **properties)
    return max(calls[:-1]), calls[-1]


def clear() -> None:
    """Empty the file without loading one, which would stop the engine."""
    import bpy

    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.pointclouds, *bpy.data.cameras, *bpy.data.collections])


def measure(arguments: argparse.Namespace, addon: Any) -> dict[str, Any]:
    import bpy

    operators, directory = bpy.ops.splatpick, str(arguments.scene)
    figures: dict[str, Any] = {}
    times: dict[str, list[float]] = {}

    def record(name: str, operator: Callable[..., set[str]], **properties: Any) -> None:
        times.setdefault(name, []).append(seconds(operator, **properties))

    if arguments.capture:
        build = {"capture": str(arguments.capture), "directory": directory, "preset": arguments.preset}
        start = time.perf_counter()
        figures["longest_tick"], figures["last_tick"] = ticks(addon.operators.building.SPLATPICK_OT_build, build)
        times["build"] = [time.perf_counter() - start]
    else:
        record("first_open", operators.open, directory=directory)  # which fits the look, if that was never done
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
    clean.run(arguments.extension, partial(measure, arguments))
