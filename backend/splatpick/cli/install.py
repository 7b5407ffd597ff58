"""Commands that the add-on runs to prepare the engine and a scene."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import typer

from ..core.errors import InputError
from ..core.events import Event, Reporter
from .common import SceneFolder

Events = Annotated[bool, typer.Option("--events", help="Print progress as the add-on's JSON lines.")]

app = typer.Typer()


@app.command("fetch-models")
def fetch_models(
    preset: Annotated[list[str] | None, typer.Option(help="By default draft, standard and full.")] = None,
    events: Events = False,
) -> None:
    """Download the models now, so that builds and searches need no network."""
    from ..models import model_folder
    from ..presets import preset_named

    presets = [preset_named(name) for name in preset or ("draft", "standard", "full")]
    with _reporting(events) as report:
        for name in sorted({part.model for each in presets for part in (each.masking, each.bagging)}):
            model_folder(name, report)


@app.command("fit-look")
def fit_look(directory: SceneFolder, events: Events = False) -> None:
    """Fit the scene to Blender's way of drawing splats. The add-on does this when it first opens a scene."""
    from ..core import records
    from ..core.look import has_photos, look_folder
    from ..core.scene import open_scene
    from ..look import fit

    scene = open_scene(directory)
    if not has_photos(directory, scene):
        raise InputError(f"The scene in {directory} has lost its photos: build it again.")
    folder = look_folder(directory, scene)
    folder.mkdir(exist_ok=True)  # a read-only scene should fail before the work
    with _reporting(events) as report:
        records.save(folder, fit.fit_look(directory, scene, report))


def _reporting(as_lines: bool) -> AbstractContextManager[Reporter]:
    from ..core.messages import NO_JOB, Message, dump
    from ..terminal import progress_bars

    def print_line(event: Event) -> None:
        sys.stdout.buffer.write(dump(Message(NO_JOB, event)))
        sys.stdout.buffer.flush()

    return nullcontext(print_line) if as_lines else progress_bars()
