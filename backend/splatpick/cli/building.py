"""Commands that build a scene."""

from pathlib import Path
from typing import Annotated

import typer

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
    capture: Annotated[Path, typer.Argument(help="Photos, a video, a COLMAP model or transforms.json.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SCENE", help="The scene's folder.")],
    preset: Annotated[
        str | None, typer.Option(help="draft, standard (a CPU's default), full (a GPU's) or paper.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cuda or cpu.")] = "auto",
    sam: Annotated[
        str | None, typer.Option(help="A SAM 1 or 2 repository on Hugging Face, or a SAM 1 .pth file.")
    ] = None,
    clip: Annotated[str | None, typer.Option(help="An open_clip repository on Hugging Face.")] = None,
) -> None:
    """Train splats grouped into objects. Run it again to resume."""
    from ..capture import fingerprint
    from ..terminal import progress_bars

    fingerprint(capture)  # refuses a wrong path before torch's slow import
    from .. import pipeline

    with progress_bars() as report:
        scene = pipeline.build(capture, output, preset, device, report, sam=sam, clip=clip)
    print(f"Built {output}: {len(scene.splats):,} splats, {len(scene.tree)} objects and parts")
