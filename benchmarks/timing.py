"""Clocks, and the table's rows."""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable

# Linux hands a process's peak memory on to those that it starts, so a fresh, small one starts each command.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
SPLATPICK = sys.executable, "-m", "splatpick"


def show(what: str, measured: str) -> None:
    print(f"| {what} | {measured} |", flush=True)


def median_seconds(work: Callable[[], object], repeats: int = 9) -> float:
    work()
    return statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def process(*words: object) -> tuple[float, float]:
    """The seconds and the peak GB of a command."""
    done = subprocess.run([sys.executable, "-c", LAUNCHER, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (2**30 if sys.platform == "darwin" else 2**20)


def sam_unit() -> float:
    """One float32 pass of SAM 2.1-tiny's image encoder at 1024 px."""
    import torch
    from splatpick.core.events import silent
    from splatpick.models import model_folder
    from transformers import Sam2Model

    model, pixels = (
        Sam2Model.from_pretrained(model_folder("facebook/sam2.1-hiera-tiny", silent)).float().eval(),
        torch.randn(1, 3, 1024, 1024),
    )
    with torch.inference_mode():
        return min(timeit.repeat(lambda: model.get_image_embeddings(pixels), number=1, repeat=4))
