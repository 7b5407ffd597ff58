"""Using a built scene: through the command line, the server and Blender."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from inputs import with_objects
from splatpick.core.messages import OUTCOMES, Failure, Find, Message, dump, parse
from splatpick.core.scene import open_scene
from splatpick.search import Index
from timing import SPLATPICK, median_seconds, process, show
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
NEW_TEXTS = ["chair", "green apple", "lamp", "red plate", "mugs", "floor", "old wooden door", "bottle", "shoes"]


def _size(directory: Path) -> str:
    scene = open_scene(directory)
    return f"{len(scene.splats):,} splats, {len(scene.tree):,} objects"


def _command(label: str, *words: object, repeats: int = 3) -> None:
    seconds, peak = statistics.median_high(process(*SPLATPICK, *words) for _ in range(repeats))
    show(label, f"{seconds:.2f} s, {peak:.1f} GB")


def start_up(directory: Path, text: str) -> None:
    _command("`--help`", "--help", repeats=5)
    index = Index(with_objects(open_scene(directory), 5000))
    show("ranking 5,000 objects", f"{1000 * median_seconds(lambda: index.find(text), 25):.1f} ms")


def commands(directory: Path, text: str, scratch: Path) -> None:
    size = _size(directory)
    _command(f"`find`, {size}", "find", directory, text)
    _command(f"`extract`, {size}", "extract", directory, text, "-o", scratch / "out")
    _command(f"`export`, {size}", "export", directory, "-o", scratch / "all.ply")
    _command(f"`mask` in every photo, {size}", "mask", directory, text, "-o", scratch / "out", repeats=1)
    _command(f"`render` every photo, {size}", "render", directory, "-o", scratch / "out", repeats=1)


def server(directory: Path, text: str) -> None:
    build, times = open_scene(directory).uuid, []
    with subprocess.Popen([*SPLATPICK, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        assert engine.stdin and engine.stdout
        for job, each in enumerate([text, *NEW_TEXTS], 1):
            start = time.perf_counter()
            engine.stdin.write(dump(Message(job, Find(str(directory), build, each))))
            engine.stdin.flush()
            outcome = next(body for line in engine.stdout if isinstance(body := parse(line).body, OUTCOMES))
            if isinstance(outcome, Failure):
                sys.exit(str(outcome))
            times.append(1000 * (time.perf_counter() - start))
    show(
        f"server, a new text, {_size(directory)}",
        f"{statistics.median(times[1:]):.0f} ms, at most {max(times[1:]):.0f}",
    )


def blender(directory: Path, text: str, scratch: Path) -> None:
    engine = shutil.which("splatpick", path=sysconfig.get_path("scripts"))
    environment = os.environ | {"UV": find_uv_bin(), "SPLATPICK_ENGINE": str(engine)}
    subprocess.run([sys.executable, ROOT / "build.py", "-o", scratch], env=environment, check=True, capture_output=True)
    process(*SPLATPICK, "export", directory, "-o", scratch / "all.ply")
    words = [
        ROOT / "benchmarks/blender/operators.py",
        *scratch.glob("*.zip"),
        directory,
        text,
        "--ply",
        scratch / "all.ply",
    ]
    output = subprocess.run([find_uv_bin(), "run", *words], env=environment, check=True, capture_output=True).stdout
    figures = json.loads(next(line for line in output.splitlines() if line.startswith(b"{")))
    times = ", ".join(f"{name} {value:.2f} s" for name, value in figures.items() if isinstance(value, float))
    show(f"Blender, {_size(directory)}", times)
