"""Train a capture on colour alone, as other trainers do, and save a plain PLY: plain_ply.py CAPTURE FILE [PRESET]."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from splatpick.capture import load_capture
from splatpick.core.export import export
from splatpick.presets import preset_named
from splatpick.render.choose import choose_renderer
from splatpick.terminal import progress_bars
from splatpick.train.phases import train_colour
from splatpick.train.photos import Photos


def main(capture: str, file: str, name: str = "standard") -> None:
    preset = preset_named(name)
    with TemporaryDirectory() as scratch, progress_bars() as report:
        photos = Photos(Path(scratch), load_capture(Path(capture), Path(scratch), preset.side, report))
        training = replace(preset.training, colour_steps=preset.training.steps)
        export(train_colour(photos, choose_renderer("auto", report), training, report), Path(file))


if __name__ == "__main__":
    main(*sys.argv[1:])
