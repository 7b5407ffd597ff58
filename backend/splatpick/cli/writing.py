"""Commands that write splats or pictures from a scene."""

from typing import Annotated, Literal

import typer

from .common import Cameras, OutputFile, OutputFolder, SceneFolder, Texts, conclude, search, views_for

app = typer.Typer()


@app.command()
def extract(
    scene: SceneFolder,
    texts: Texts,
    output: OutputFolder,
    split: Annotated[bool, typer.Option("--split", help="A file for each match.")] = False,
    kind: Annotated[Literal["ply", "spz"], typer.Option("--format", help="The files' format.")] = "ply",
) -> None:
    """Write each text's matches to DIR/TEXT.ply or DIR/TEXT.spz."""
    from ..output.splats import export_matches

    opened, answers = search(scene, texts)
    for path in export_matches(opened, answers, output, split, f".{kind}"):
        print(f"Saved {path}")
    conclude(answers)


@app.command()
def mask(scene: SceneFolder, texts: Texts, output: OutputFolder, cameras: Cameras = None) -> None:
    """Write each text's mask in each photo to DIR/PHOTO/TEXT.png."""
    from ..output.pictures import write_masks
    from ..terminal import progress_bars

    opened, answers = search(scene, texts)
    with progress_bars() as report:
        write_masks(opened, answers, views_for(opened, cameras), output, report)
    conclude(answers)


@app.command()
def export(scene: SceneFolder, output: OutputFile) -> None:
    """Write all the splats to a PLY or SPZ file."""
    from ..core.export import export
    from ..core.scene import open_scene

    print(f"Saved {export(open_scene(scene).splats, output)}")


@app.command()
def render(
    scene: SceneFolder,
    output: OutputFolder,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help="Draw only what these match.")] = None,
    cameras: Cameras = None,
) -> None:
    """Draw the scene, or some objects alone, from each camera to DIR/PHOTO.png."""
    from ..output.pictures import write_renders
    from ..terminal import progress_bars

    opened, answers = search(scene, texts or [])
    splats = opened.extract([node for answer in answers for node in answer.object_ids]) if texts else opened.splats
    if len(splats):
        with progress_bars() as report:
            write_renders(splats, views_for(opened, cameras), output, report)
    conclude(answers)
