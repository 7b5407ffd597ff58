"""Splatpick in Blender: photos in, named Gaussian-splat objects out. `api` is the part for scripts."""

import bpy

from . import editing, engine, operators, panels, results, settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)
)


@bpy.app.handlers.persistent
def _let_go(*_: object) -> None:
    engine.stop()
    results.clear()


def register() -> None:
    _register_classes()
    settings.attach()
    editing.register()
    bpy.app.handlers.load_pre.append(_let_go)


def unregister() -> None:
    _let_go()
    bpy.app.handlers.load_pre.remove(_let_go)
    editing.unregister()
    settings.detach()
    _unregister_classes()
