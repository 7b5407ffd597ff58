"""Selects objects as a click would."""

from typing import Any

import bpy
from bpy.types import Context, Object


def select(context: Context, chosen: list[Object]) -> None:
    if context.mode != "OBJECT":  # a build can end while the user edits something else
        return
    layer = context.view_layer
    layer.update()
    for target in list(layer.objects.selected):
        target.select_set(False)
    for target in reversed(chosen):
        if layer.objects.get(target.name) == target:  # not so in an excluded collection
            target.hide_set(False)
            target.select_set(True)
            layer.objects.active = target


def reveal(context: Context) -> None:
    """Scroll the outliners to the active object, which a scene's cameras would push out of sight."""
    window = context.window

    def scroll() -> None:
        areas: Any = window.screen.areas if window in list(bpy.context.window_manager.windows) else []
        for area in (area for area in areas if area.type == "OUTLINER"):
            [region] = (region for region in area.regions if region.type == "WINDOW")
            with bpy.context.temp_override(window=window, area=area, region=region):
                if bpy.ops.outliner.show_active.poll():  # type: ignore[call-arg]
                    bpy.ops.outliner.show_active()

    bpy.app.timers.register(scroll, first_interval=0.1)  # an outliner learns of new objects when it is drawn
