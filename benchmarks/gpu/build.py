"""One whole build of the studio's capture, in a cold process: build.py CAPTURE SCENE [RANDOM_MODELS]."""

import sys
import threading
import time
from pathlib import Path

START = time.perf_counter()


def main() -> None:
    import torch
    from splatpick import pipeline
    from splatpick.core.events import Event, Notice, Progress
    from studio import Studio
    from training import psnr

    capture, directory, *models = map(Path, sys.argv[1:])
    studio, starts, peak = Studio(torch.device("cuda")), {"Starting": START}, 0
    if models:
        import stand_ins

        stand_ins.install(models[0], studio, len([*capture.glob("images/*")]))
    others = _used() - torch.cuda.memory_reserved() - (600 << 20)  # other processes; the rest is our CUDA context

    def report(event: Event) -> None:
        if isinstance(event, Progress):
            starts.setdefault(event.stage, time.perf_counter())
        elif isinstance(event, Notice):
            print(event.text)

    def watch() -> None:
        nonlocal peak
        while True:
            peak = max(peak, _used() - max(others, 0))
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    scene = pipeline.build(capture, directory, report=report)
    times, most = [*starts.values(), time.perf_counter()], peak
    print(", ".join(f"{stage} {end - start:.1f}" for stage, start, end in zip(starts, times, times[1:])))
    from splatpick.render.cuda.renderer import CudaRenderer

    print(
        f"{len(scene.views)} photos to a scene: {times[-1] - START:.1f} s, {most / 1e9:.1f} GB on the GPU, "
        f"{len(scene.splats):,} splats, {len(scene.tree)} objects, {len(scene.bags.embeddings)} embeddings, "
        f"{psnr(scene.splats, studio, CudaRenderer()):.2f} dB held out"
    )


def _used() -> int:
    import torch

    free, total = torch.cuda.mem_get_info()
    return total - free


if __name__ == "__main__":
    main()
