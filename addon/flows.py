"""Work of several steps. Each yields what it waits for, so that a script can block on it and a click need not."""

import tempfile
from collections.abc import Generator
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Object

from . import adopting, clouds, engine, importing, links, tasks
from .client import Job
from .core import errors, events, export, look, messages, scene
from .work import CancelledError, Work

type Steps[T] = Generator[Work | events.Notice, None, T]

UNFITTED = "Opened without fitting it to Blender, so it looks lighter and grainier than its photos."


class Finishing(tasks.Task):
    """What the engine does to a scene that is built, before Blender gets it."""

    def __init__(self, stage: str, *words: str | Path) -> None:
        super().__init__([tasks.Step(stage, [engine.locate(), *words])], engine.environment())


def complete[T](steps: Steps[T], report: events.Reporter) -> T:
    try:
        while True:
            step = next(steps)
            step.wait(report) if isinstance(step, Work) else report(step)
    except StopIteration as end:
        return end.value
    finally:
        steps.close()


def running() -> list[Work]:
    return [*engine.jobs(messages.Build), *tasks.running(Finishing)]


def start_build(capture: Path, directory: Path, preset: str | None = None, splats: Path | None = None) -> Job:
    if running():
        raise errors.InputError("A build is running already: wait for it, or cancel it.")
    trained = str(splats.resolve()) if splats else None
    return engine.submit(messages.Build(str(capture.resolve()), str(directory.resolve()), preset, splats=trained))


def build(
    context: Context, capture: Path, directory: Path, preset: str | None, splats: Path | None = None
) -> Steps[Object]:
    yield (job := start_build(capture, directory, preset, splats))
    job.result(messages.Built)
    return (yield from load(context, directory))


def load(context: Context, directory: Path) -> Steps[Object]:
    """Open a scene, after fitting it to Blender's way of drawing splats if that was never done."""
    built = scene.open_scene(directory)
    settled = links.uncut(context.scene, built.uuid) or look.stored_look(directory, built)
    if not settled and look.has_photos(directory, built):
        try:
            fitting = Finishing("Fitting Blender's look", "fit-look", directory.resolve())
            fitting.preview = scene.Sketch(built.splats, built.upright)
            yield fitting
            fitting.result(tasks.Finished)
        except CancelledError:
            raise
        except errors.SplatpickError as error:
            yield events.Notice(f"{UNFITTED} {error}", warning=True)
    return importing.open_scene(context, directory)


def make_searchable(context: Context, target: Object, directory: Path, preset: str | None) -> Steps[Object]:
    adopting.check(target)
    name, uid = target.name, target.session_uid  # an undo leaves the object itself invalid
    with tempfile.TemporaryDirectory() as scratch:
        file = export.export(clouds.to_splats(clouds.of(target)), Path(scratch, f"{bpy.path.clean_name(name)}.ply"))
        np.save(places := Path(scratch, "places.npy"), adopting.places(target))
        yield (job := start_build(file, directory, preset))
        job.result(messages.Built)
        rows = Path(scratch, "rows.npy")
        yield (matching := Finishing("Labelling the splats", "match-splats", directory.resolve(), places, rows))
        matching.result(tasks.Finished)
        target = next((each for each in context.scene.objects if each.session_uid == uid), None)
        if not (adopting.is_stranger(target) and np.array_equal(adopting.places(target), np.load(places))):
            raise errors.InputError(f"“{name}” was changed or deleted meanwhile: open {directory} to get it as it was.")
        adopting.adopt(context, target, directory, np.load(rows))
    return target
