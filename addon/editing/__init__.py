"""Editing and compositing what was extracted. `api` is the part for scripts."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from . import api, composite_operators, edit_operators, panels

__all__ = ["api", "register", "unregister"]

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (panels.Fields, *edit_operators.CLASSES, *composite_operators.CLASSES, *panels.CLASSES)
)


def _export_item(menu: Any, *_: Any) -> None:
    menu.layout.operator("splatpick.export", text="Gaussian Splats (.ply, .spz)")


def register() -> None:
    _register_classes()
    bpy.types.Scene.splatpick_editing = PointerProperty(type=panels.Fields)  # type: ignore[attr-defined]
    bpy.types.TOPBAR_MT_file_export.append(_export_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_item)
    del bpy.types.Scene.splatpick_editing  # type: ignore[attr-defined]
    _unregister_classes()
