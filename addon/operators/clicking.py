"""Operators that take clicks in the viewport. Scripts give them the rays or the points instead."""

from bpy.props import FloatProperty, FloatVectorProperty
from bpy.types import Context, Event
from mathutils import Vector

from .. import api, browsing, highlight, picking, viewport, waiting
from ..core import errors
from ..waiting import Action, Status


class Clicking(Action):
    """Lets the user move the view as usual in between."""

    prompt = ""

    def clicked(self, context: Context, origin: Vector, direction: Vector) -> Status:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Status:
        if not context.area or context.area.type != "VIEW_3D":
            self.report({"ERROR"}, "Start this from a 3D viewport.")
            return {"CANCELLED"}
        context.window.cursor_modal_set("EYEDROPPER")
        self.say(context, self.prompt)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC") or event.alt:
            return {"PASS_THROUGH"}
        status: Status = {"CANCELLED"}
        if event.type == "LEFTMOUSE" and context.area:
            ray = viewport.ray(context, event)
            status = (
                waiting.reporting(self, lambda: self.clicked(context, *ray)) if ray else {"CANCELLED", "PASS_THROUGH"}
            )
        if status != {"RUNNING_MODAL"}:
            self.cancel(context)
        return status

    def cancel(self, context: Context) -> None:
        if context.window:
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)
        highlight.marks.clear()
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()

    def say(self, context: Context, text: str) -> None:
        context.area.header_text_set(text)
        context.workspace.status_text_set(f"{text}. Esc or a right click cancels")


class SPLATPICK_OT_pick(Clicking):
    """Click an object in the viewport to highlight it in the list"""

    bl_idname = "splatpick.pick"
    bl_label = "Pick"
    prompt = "Click an object"

    origin: FloatVectorProperty(options={"HIDDEN", "SKIP_SAVE"})
    direction: FloatVectorProperty(default=(0, 0, -1), options={"HIDDEN", "SKIP_SAVE"})

    def act(self, context: Context) -> None:
        if browsing.pick(context, self.origin, self.direction) is None:
            raise errors.InputError("There is no object along that ray.")

    def clicked(self, context: Context, origin: Vector, direction: Vector) -> Status:
        if browsing.pick(context, origin, direction) is not None:
            return {"FINISHED"}
        self.say(context, "No object there: click another")
        return {"RUNNING_MODAL"}


class SPLATPICK_OT_measure(Clicking):
    """Click two points and give their real distance, to scale the scene to its real size"""

    bl_idname = "splatpick.measure"
    bl_label = "Set Real Size"
    prompt = "Click the first of two points whose distance you know"

    def execute(self, context: Context) -> Status:
        self.report({"ERROR"}, "This needs clicks: scripts call splatpick.set_scale.")
        return {"CANCELLED"}

    def clicked(self, context: Context, origin: Vector, direction: Vector) -> Status:
        if not (hit := picking.pick(context, origin, direction)):
            return {"RUNNING_MODAL"}
        if not highlight.marks:
            highlight.marks.append(hit.point)
            context.area.tag_redraw()
            api.select(context, [hit.target])
            self.say(context, "Click the second point")
            return {"RUNNING_MODAL"}
        [first] = highlight.marks
        waiting.call_soon(context, "set_scale", first=first, second=hit.point, distance=(first - hit.point).length)
        return {"FINISHED"}


class SPLATPICK_OT_set_scale(Action):
    """Scale the scene so that two points lie a given distance apart"""

    bl_idname = "splatpick.set_scale"
    bl_label = "Set Real Size"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "distance"

    first: FloatVectorProperty(options={"HIDDEN"})
    second: FloatVectorProperty(options={"HIDDEN"})
    distance: FloatProperty(
        name="Distance", description="The real distance between the points", subtype="DISTANCE", min=1e-5, default=1
    )

    def invoke(self, context: Context, event: Event) -> Status:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Scale")

    def act(self, context: Context) -> None:
        factor = api.set_scale(context, self.first, self.second, self.distance)
        self.report({"INFO"}, f"Scaled the scene by {factor:.3g}")


CLASSES = (SPLATPICK_OT_pick, SPLATPICK_OT_measure, SPLATPICK_OT_set_scale)
