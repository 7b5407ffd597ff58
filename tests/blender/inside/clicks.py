"""Without a window Blender sends no events, so the tests have to."""

import time
from types import SimpleNamespace

import bpy

TIMER, CLICK = SimpleNamespace(type="TIMER"), SimpleNamespace(type="LEFTMOUSE")


def tick(operator, until=lambda: False):
    while (status := operator.modal(bpy.context, TIMER)) == {"PASS_THROUGH"} and not until():
        time.sleep(0.05)
    operator.ended = status != {"PASS_THROUGH"}
    return status
