"""Commands that take objects out of a scene, or out of its footage."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Cameras, OutputFile, OutputFolder, SceneFolder, Texts, conclude, search, views_for

app = typer.Typer()


@app.command()
def remove(
    scene: SceneFolder,
    texts: Texts,
    output: OutputFile,
    fill: Annotated[bool, typer.Option(help="Fill the holes and take out the shadows.")] = True,
) -> None:
    """Write the scene without the matches to a PLY or SPZ file."""
    from ..core.export import check_name, export
    from ..edit import removal
    from ..terminal import progress_bars

    check_name(output)
    opened, answers = search(scene, texts)
    if objects := [node for answer in answers for node in answer.object_ids]:
        with progress_bars() as report:
            rest = removal.remove(scene, opened, objects, report, fill)
        print(f"Saved {export(rest, output)}")
    conclude(answers)


@app.command()
def matte(
    scene: SceneFolder,
    texts: Texts,
    output: OutputFolder,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The video that the scene was built from, for all its frames.")
    ] = None,
    cameras: Cameras = None,
) -> None:
    """Write each text's anti-aliased matte to DIR/TEXT/PHOTO.png, or DIR/TEXT/00001.png and on for a video."""
    from ..core.errors import InputError
    from ..edit.tracking import track
    from ..output.mattes import write_mattes
    from ..output.pictures import selections
    from ..terminal import progress_bars

    if video and cameras:
        raise InputError("Mattes follow either --video or --cameras: leave one out.")
    opened, answers = search(scene, texts)
    if found := selections(opened, answers):
        with progress_bars() as report:
            views = track(scene, opened, video, report).views if video else views_for(opened, cameras)
            write_mattes(opened, found, views, output, report)
    conclude(answers)
