"""Commands that only the add-on runs, to prepare the engine and a scene. They print progress as its JSON lines."""

import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import typer

from ..core.errors import InputError
from ..core.events import Event
from .common import SceneFolder

app = typer.Typer()


@app.command("fetch-models", hidden=True)
def fetch_models() -> None:
    """Download the models of the everyday presets, so that builds and searches need no network."""
    from ..models import model_folder
    from ..presets import DRAFT, FULL, STANDARD

    for name in sorted({part.model for each in (DRAFT, STANDARD, FULL) for part in (each.masking, each.bagging)}):
        model_folder(name, _print, chosen=True)


@app.command("fit-look", hidden=True)
def fit_look(directory: SceneFolder) -> None:
    """Fit the scene to Blender's way of drawing splats."""
    from ..core import look, records
    from ..core.scene import open_scene
    from ..look import fit

    scene = open_scene(directory)
    if not look.has_photos(directory, scene):
        raise InputError(f"The scene in {directory} has lost its photos: build it again.")
    folder = look.look_folder(directory, scene)
    partial = folder.with_name(f"{folder.name}-{uuid.uuid4().hex}")  # a farm's machines may all open one scene at once
    partial.mkdir()  # a read-only scene should fail before the work
    partial.rmdir()
    records.save(partial, fit.fit_look(directory, scene, _print))
    if not look.stored_look(directory, scene):
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):  # another was first
            partial.rename(folder)
    shutil.rmtree(partial, ignore_errors=True)


@app.command("match-splats", hidden=True)
def match_splats(directory: SceneFolder, places: Path, rows: Path) -> None:
    """For each point of one .npy file, write the row of the scene's nearest splat to another."""
    import numpy as np
    from scipy.spatial import KDTree

    from ..core.scene import open_scene

    _, nearest = KDTree(open_scene(directory).splats.means).query(np.load(places, allow_pickle=False), workers=-1)
    np.save(rows, nearest.astype(np.int32))


def _print(event: Event) -> None:
    from ..core.messages import NO_JOB, Message, dump

    sys.stdout.buffer.write(dump(Message(NO_JOB, event)))
    sys.stdout.buffer.flush()
