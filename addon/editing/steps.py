"""Steps that the edits which wait for the engine share."""

from copy import deepcopy
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy.types import Object

from .. import engine, links
from ..core import edits, errors, messages, records
from ..flows import Steps
from ..work import CancelledError


def ask(kind: Any, link: links.Link, given: object, made: Any = None, count: int = 1, **fields: Any) -> Steps[list]:
    """Send the engine an edit with its arrays, and return the `count` records of type `made` that it wrote."""
    with TemporaryDirectory(prefix="splatpick-", ignore_cleanup_errors=True) as folder:
        if given is not None:
            records.save(edits.given(folder), given)
        job = engine.submit(kind(str(link.directory), link.build, folder, **fields))
        yield job
        if isinstance(job.outcome, messages.Cancelled):
            raise CancelledError("Cancelled.")
        job.result(messages.Edited)
        # Copies, since Windows cannot delete a file that is mapped.
        return [deepcopy(records.load(edits.made(folder, number), made)) for number in range(count if made else 0)]


def again(uid: int) -> Object:
    """The object with this `session_uid`. A reference does not survive an undo made while the engine works."""
    if found := next((each for each in bpy.context.scene.objects if each.session_uid == uid), None):
        return found
    raise errors.InputError("The object was deleted while the engine worked on it.")


def leave_edit_mode() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()
