"""Selects objects as a click would."""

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
