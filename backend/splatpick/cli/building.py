"""Commands that build a scene."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import CorrectionsError
from .common import OutputFolder, conclude, search

SAMPLE = Path(__file__).parent.parent / "sample"
SAMPLE_TEXTS = ["green apple", "oranges", "blue mug", "banana", "teapot"]

app = typer.Typer()


@app.command()
def demo(output: OutputFolder = Path("splatpick-demo")) -> None:
    """Build the embedded sample, search it, and save a picture of what was found."""
    from ..output.pictures import save
    from ..output.sheets import matches_sheet

    build(SAMPLE, output / "scene", preset="draft")
    scene, answers = search(output / "scene", SAMPLE_TEXTS)
    save(matches_sheet(scene, answers), output / "found.png")
    print(f"Saved {output / 'found.png'}")
    conclude(answers)


@app.command()
def build(
    capture: Annotated[
        Path,
        typer.Argument(help="Photos, a video, a COLMAP model, transforms.json, or splats (PLY, SPZ, SOG, .splat)."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SCENE", help="The scene's folder.")],
    preset: Annotated[
        str | None, typer.Option(help="draft, standard (a CPU's default), full (a GPU's) or paper.")
    ] = None,
    splats: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Splats of this capture, to use instead of training new ones.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cuda or cpu.")] = "auto",
    sam: Annotated[
        str | None, typer.Option(help="A SAM 1 or 2 repository on Hugging Face, or a SAM 1 .pth file.")
    ] = None,
    clip: Annotated[str | None, typer.Option(help="An open_clip repository on Hugging Face.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Do not ask before replacing a corrected scene.")] = False,
) -> None:
    """Train splats grouped into objects, or group those of a file. Run it again to resume."""
    from ..supervision import supervised

    work = partial(_build, capture, output, preset=preset, device=device, splats=splats, sam=sam, clip=clip)
    try:
        supervised(partial(work, replace=replace), output)
    except CorrectionsError:
        question = f"The scene in {output} has corrections, which will not fit a new build. Replace it?"
        if not (sys.stdin.isatty() and typer.confirm(question, err=True)):
            raise
        supervised(partial(work, replace=True), output)


def _build(capture: Path, output: Path, **options: Any) -> None:
    from .. import api
    from ..terminal import progress_bars

    with progress_bars() as report:
        scene = api.build(capture, output, report=report, **options).data
    print(f"Built {output}: {len(scene.splats):,} splats, {len(scene.tree)} objects and parts")


@app.command()
def fetch(models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Hugging Face repositories.")]) -> None:
    """Download models, for use without a network or by a scene that someone else built."""
    from ..models import model_folder
    from ..terminal import progress_bars

    with progress_bars() as report:
        folders = [model_folder(name, report, chosen=True) for name in models]
    print(*folders, sep="\n")
