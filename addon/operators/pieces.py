"""Operators on extracted objects."""

from bpy.types import Context, Operator

from .. import api
from ..core import errors
from ..waiting import Status


class OnPieces(Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an extracted object, in Object Mode")
        return context.mode == "OBJECT" and bool(api.selected_pieces(context))


class SPLATPICK_OT_put_back(OnPieces):
    """Return the selected objects' splats to the place in the scene that they were extracted from"""

    bl_idname = "splatpick.put_back"
    bl_label = "Put Back"

    def execute(self, context: Context) -> Status:
        returned = []
        for piece in api.selected_pieces(context):
            try:
                name = piece.name
                api.put_back(context, piece)
                returned.append(name)
            except errors.SplatpickError as error:
                self.report({"WARNING"} if returned else {"ERROR"}, str(error))
        if not returned:
            return {"CANCELLED"}
        self.report({"INFO"}, f"Put back {', '.join(returned)}")
        return {"FINISHED"}


class SPLATPICK_OT_mark_asset(OnPieces):
    """Show the selected objects in the Asset Browser, each with its thumbnail"""

    bl_idname = "splatpick.mark_asset"
    bl_label = "Mark as Asset"

    def execute(self, context: Context) -> Status:
        pieces = api.selected_pieces(context)
        for piece in pieces:
            api.mark_as_asset(piece)
        self.report({"INFO"}, f"Marked {', '.join(piece.name for piece in pieces)}")
        return {"FINISHED"}


CLASSES = (SPLATPICK_OT_put_back, SPLATPICK_OT_mark_asset)
