"""Splatpick in Blender: photos in, named Gaussian-splat objects out. `api` is the part for scripts."""

import bpy

from . import command, editing, handlers, highlight, operators, panels, preferences, results, settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        *preferences.CLASSES,
        *settings.CLASSES,
        *results.CLASSES,
        *operators.CLASSES,
        *panels.LISTS,
        *panels.CLASSES,
        *panels.SUBPANELS,
    )
)
_ATTACHED = settings, results, highlight, handlers, command


def register() -> None:
    _register_classes()
    for module in _ATTACHED:
        module.attach()
    editing.register()


def unregister() -> None:
    handlers.let_go()
    editing.unregister()
    for module in reversed(_ATTACHED):
        module.detach()
    _unregister_classes()
