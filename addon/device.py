"""Which device the engine uses, and why. Asking takes many seconds, so the answer is remembered."""

import json
from dataclasses import dataclass

import bpy
from bpy.types import Context, UILayout

from . import engine, tasks, waiting, widgets
from .core import errors

NAMES = {"cuda": "NVIDIA GPU", "mps": "Apple GPU", "cpu": "CPU"}


@dataclass(frozen=True)
class Diagnosis:
    summary: str
    reason: str


_asked: dict[str, tasks.Task] = {}  # by executable


def diagnosis() -> Diagnosis | None:
    """None until the engine has answered. The first call asks it."""
    executable = engine.locate()
    task = _asked.get(executable)
    try:
        if task is None:
            step = tasks.Step("Checking the engine", [executable, "doctor", "--json"])
            _asked[executable] = tasks.Task([step], engine.environment())
            if not bpy.app.timers.is_registered(_watch):
                bpy.app.timers.register(_watch)
        elif task.done():
            printed = "\n".join(task.result(tasks.Finished).lines)  # perhaps between a library's warnings
            answer, _ = json.JSONDecoder().raw_decode(printed, f"\n{printed}".index("\n{"))
            device = NAMES.get(answer["device"], answer["device"])
            summary = f"Engine {answer['version']} runs models on the {device}, and splats with {answer['renderer']}."
            return Diagnosis(summary, answer["reason"])
    except (errors.SplatpickError, ValueError, KeyError) as error:
        return Diagnosis("The engine did not name its device", str(error))
    return None


def draw(layout: UILayout, context: Context) -> None:
    if found := diagnosis():
        widgets.paragraph(layout, context, found.summary, "SYSTEM")
        widgets.paragraph(layout, context, found.reason)
    else:
        layout.label(text="Asking the engine…", icon="TIME")


def forget() -> None:
    for task in _asked.values():
        task.cancel()
    _asked.clear()
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)


def _watch() -> float | None:
    if all(task.done() for task in _asked.values()):
        waiting.redraw_panels(bpy.context)
        return None
    return 0.5
