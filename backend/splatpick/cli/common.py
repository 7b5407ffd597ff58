"""Arguments and steps that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..core.answers import Answer
    from ..core.cameras import View
    from ..core.scene import Scene

SceneFolder = Annotated[Path, typer.Argument(metavar="SCENE", help="A folder that `build` wrote.")]
Texts = Annotated[list[str], typer.Argument(metavar="TEXT...", help='What to look for, such as "green apple".')]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")]
OutputFile = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Cameras = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A COLMAP model in the capture's coordinates, instead of the capture's cameras."),
]


def search(directory: Path, texts: list[str]) -> tuple[Scene, list[Answer]]:
    from ..core.corrections import load_corrections
    from ..core.scene import open_scene

    built = open_scene(directory)
    corrections = load_corrections(directory, built)
    scene = corrections.applied_to(built)
    if not texts:
        return scene, []
    from ..search import Index
    from ..terminal import progress_bars

    with progress_bars() as report:
        index = Index(built, report)
    return scene, [corrections.amend(index.find(text), built) for text in texts]


def views_for(scene: Scene, cameras: Path | None) -> list[View]:
    from ..capture import read_views

    return read_views(cameras) if cameras else scene.views


def conclude(answers: list[Answer], quietly: bool = False) -> None:
    for answer in [] if quietly else answers:
        listed = ", ".join(
            f"object {match.object_id} ({match.score:.2f})" for match in answer.matches or answer.nearest
        )
        print(
            f"{answer.text}: {listed}" if answer.matches else f"{answer.text}: no match; nearest: {listed or 'nothing'}"
        )
    if not all(answer.matches for answer in answers):
        raise typer.Exit(1)
