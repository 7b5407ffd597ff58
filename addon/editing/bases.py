"""What the editing operators share."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Object

from .. import api, engine, links
from ..core import errors, messages
from ..waiting import FlowOperator
from . import colouring


class Stepped(FlowOperator):
    """An edit that the engine makes, one at a time."""

    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Open a scene, and wait for any other edit")
        return bool(links.current(context)) and not running()


def running() -> list[Any]:
    return engine.jobs(messages.Edit)  # type: ignore[arg-type]


def choice(name: str, table: dict[str, tuple[str, str]]) -> Any:
    return EnumProperty(name=name, items=[(key, *texts) for key, texts in table.items()])


def pieces(context: Context) -> list[Object]:
    if found := api.selected_pieces(context):
        return found
    raise errors.InputError("Select an extracted object.")


def selected_splats(context: Context) -> list[Object]:
    return [each for each in context.view_layer.objects.selected if colouring.holds_gaussians(each)]


def needs_pieces(cls: Any, context: Context) -> bool:
    cls.poll_message_set("Select an extracted object, in Object Mode")
    return context.mode == "OBJECT" and bool(api.selected_pieces(context))


def needs_splats(cls: Any, context: Context) -> bool:
    cls.poll_message_set("Select a splat object, in Object Mode")
    return context.mode == "OBJECT" and bool(selected_splats(context))
