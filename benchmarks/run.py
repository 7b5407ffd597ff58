"""Time each feature through the command line, the server and Blender, on small and large inputs.

    uv run benchmarks/run.py [--capture DIR] [--held-out DIR] [--peer OPENSPLAT] [--only PART ...]

Prints a Markdown table. docs/performance.md describes each row.
"""

import argparse
import tempfile
from pathlib import Path

import builds
import library
import searches
import steps
from inputs import enlarged
from splatpick.cli.building import SAMPLE
from timing import sam_unit, show

PARTS = ["builds", "training", "steps", "searches", "blender", "photos"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--capture", type=Path, default=SAMPLE, help="a COLMAP capture (default: the sample)")
    parser.add_argument("--text", default="banana", help="something that the capture holds")
    parser.add_argument("--held-out", type=Path, help="a folder with cameras/ and images/ that are not in the capture")
    parser.add_argument("--psnr", type=float, default=24.9, help="the held-out PSNR to train to, if no peer sets it")
    parser.add_argument("--peer", type=Path, help="OpenSplat's executable, to time beside our training")
    parser.add_argument("--work", type=Path, help="keep the scenes here; parts that need one reuse it")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if options.peer and not options.held_out:
        parser.error("--peer needs --held-out")

    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        scene, unit = work / "standard", sam_unit()
        print("| what | measured |\n| --- | --- |")
        show("SAM unit", f"{unit:.2f} s")
        if "builds" in options.only or not scene.exists():
            builds.presets(options.capture, work, unit)
        if "training" in options.only and options.held_out:
            builds.training(options.capture, options.held_out, options.psnr, options.peer, Path(scratch))
        if "steps" in options.only:
            steps.measure(scene)
        if "searches" in options.only:
            searches.start_up(scene, options.text)
            library.measure(scene, options.text)
            for each in scene, enlarged(scene, Path(scratch) / "5M", 5_000_000, 2000):
                searches.commands(each, options.text, Path(scratch))
                searches.server(each, options.text)
        if "blender" in options.only:
            for each in scene, enlarged(scene, Path(scratch) / "1M", 1_000_000, 2000):
                searches.blender(each, options.text, Path(scratch))
        if "photos" in options.only:
            builds.more_photos(scene, Path(scratch))


if __name__ == "__main__":
    main()
