"""Time a search of 100 scenes.

    uv run benchmarks/library.py SCENE [--scenes 100] [--objects 200]

The library is copies of SCENE, filled up with made-up objects. Each search opens every scene anew.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import splatpick
from inputs import with_objects
from searches import NEW_TEXTS
from splatpick.core.scene import build_folder, open_scene, save_scene, thumbnail_path
from timing import SPLATPICK, process, show


def library(source: Path, folder: Path, scenes: int, objects: int) -> Path:
    scene = open_scene(source)
    scene = with_objects(scene, max(objects, len(scene.tree)))
    first = folder / "000"
    build = shutil.copytree(build_folder(source, scene.uuid), build_folder(first, scene.uuid))
    save_scene(first, scene)
    for node in range(len(scene.tree)):  # opening a scene looks at each of its files
        thumbnail_path(build, node).touch()
    for number in range(1, scenes):
        shutil.copytree(first, folder / f"{number:03}")
    return folder


def measure(source: Path, text: str, scenes: int = 100, objects: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = library(source, Path(scratch), scenes, objects)
        first = splatpick.open(folder / "000")
        first.find("cup")  # loads the encoder
        times = []
        for each in NEW_TEXTS:
            start = time.perf_counter()
            assert len(splatpick.find(folder, each)) == scenes
            times.append(time.perf_counter() - start)
        size = f"{scenes} scenes of {len(first.data.tree)} objects and {len(first.data.views)} photos"
        show(f"a new text, {size}", f"{statistics.median(times):.2f} s, at most {max(times):.2f}")
        show(
            f"`find` from a cold start, {size}",
            "{:.2f} s, {:.1f} GB".format(*process(*SPLATPICK, "find", folder, text)),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--text", default="banana", help="something that the scene holds")
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--objects", type=int, default=200)
    options = parser.parse_args()
    measure(options.scene, options.text, options.scenes, options.objects)
