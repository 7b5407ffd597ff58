"""What the add-on does when Blender loads, saves, undoes or changes a file."""

from pathlib import Path

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from . import clouds, device, display, engine, highlight, links, photos, preview, results, waiting


@persistent
def let_go(*_: object) -> None:
    device.forget()
    engine.stop()
    results.clear()
    highlight.forget()
    waiting.failures.clear()
    preview.remove()


@persistent
def _loaded(*_: object) -> None:
    preview.remove()  # an autosave can hold one
    photos.find_again()
    for scene in [] if clouds.NATIVE else bpy.data.scenes:  # it may come from a Blender that needs no quads
        display.dress_all(scene)


@persistent
def _saving(path: str, *_: object) -> None:
    preview.remove()
    if path:  # not so for the startup file
        links.note_places(Path(path))


@persistent
def _undone(*_: object) -> None:
    preview.remove()  # a running build shows its next one
    highlight.forget()


@persistent
def _changed(scene: Scene, depsgraph: Depsgraph) -> None:
    highlight.notice(depsgraph)


HANDLERS = {
    "load_pre": let_go,
    "load_post": _loaded,
    "save_pre": _saving,
    "undo_post": _undone,
    "redo_post": _undone,
    "depsgraph_update_post": _changed,
}


def attach() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def detach() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
