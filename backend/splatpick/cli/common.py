"""Arguments and steps that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import NoMatchError

if TYPE_CHECKING:
    from ..core.answers import Answer, Match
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
    from .. import api
    from ..terminal import progress_bars

    with progress_bars() as report:
        scene = api.open(directory, report)
        return scene.data, [scene.find(text) for text in texts]


def views_for(scene: Scene, cameras: Path | None) -> list[View]:
    from ..capture import read_views

    return read_views(cameras) if cameras else scene.views


def listed(matches: list[Match]) -> str:
    return ", ".join(f"object {match.object_id} ({match.score:.2f})" for match in matches) or "nothing"


def describe(answer: Answer) -> str:
    if answer.matches:
        return f"{answer.text}: {listed(answer.matches)}"
    return f"{answer.text}: no match; nearest: {listed(answer.nearest)}"


def conclude(answers: list[Answer], quietly: bool = False) -> None:
    for answer in [] if quietly else answers:
        print(describe(answer))
    if not all(answer.matches for answer in answers):
        raise typer.Exit(NoMatchError.status)
