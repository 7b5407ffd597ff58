"""Pieces of interface that the sidebar and the preferences share."""

import textwrap
from typing import Any

import bpy
from bpy.types import Context, UILayout

from . import engine, install, tasks
from .core import errors
from .work import Work

LETTER, BORDERS = 6.3, 80  # px at an interface scale of one


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width = getattr(context.region, "width", 0) / (context.preferences.system.ui_scale or 1)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, int((width - BORDERS) / LETTER) if width > 2 * BORDERS else 200)):
        column.label(text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1", translate=False)


def progress(layout: UILayout, work: Work, before: str, cancel: str | None = None) -> None:
    row = layout.row(align=True)
    if now := work.progress:
        row.progress(text=now.stage, factor=now.done / max(1, now.total))
    else:
        row.progress(text=before)
    if cancel:
        row.operator(cancel, text="", icon="X")
        left = work.seconds_left
        layout.label(text=" " if left is None else f"{duration(left)} left in this stage")


def duration(seconds: float) -> str:
    return f"{5 * int(seconds / 5 + 1)} s" if seconds < 55 else f"{round(seconds / 60)} min"


def offer_online(layout: UILayout, context: Context) -> None:
    paragraph(layout, context, "Blender is set to stay offline.", "INTERNET_OFFLINE")
    layout.operator("extensions.userpref_allow_online", text="Allow Online Access")


def installer(layout: UILayout, context: Context) -> bool:
    """Whatever is still needed for an engine. Returns whether there is one."""
    if running := tasks.running(install.Installing):
        progress(layout, running[0], "", "splatpick.cancel_install")
        return False
    try:
        engine.locate()
        return True
    except errors.InputError as error:
        if engine.chosen():
            paragraph(layout, context, str(error), "ERROR")
            return False
    size = install.download_size()
    text, button = {
        install.State.MISSING: (f"Splatpick needs its engine, a download of about {size}.", "Install Engine"),
        install.State.PARTIAL: (f"The engine's download, about {size} in all, was not finished.", "Resume Install"),
        install.State.OUTDATED: (f"This version needs a new engine, a download of at most {size}.", "Update Engine"),
    }[install.state()]
    paragraph(layout, context, text)
    if not bpy.app.online_access:
        offer_online(layout, context)
    row = layout.row()
    row.scale_y, row.enabled = 1.4, bpy.app.online_access
    row.operator("splatpick.install", text=button, icon="IMPORT")
    return False
