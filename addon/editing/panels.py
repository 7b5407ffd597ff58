"""The sidebar's Edit and Composite panels, and their fields."""

from typing import Any

from bpy.types import Context, PropertyGroup, UILayout

from .. import links, settings, widgets
from ..core import messages
from ..panels import Sidebar
from . import bases, colouring, composite_operators, edit_operators, proxies


class Fields(PropertyGroup):
    """The operators' own properties, kept with the scene."""

    __annotations__ = {
        name: operator.__annotations__[name]
        for operator, names in (
            (edit_operators.SPLATPICK_OT_fill, ["cap"]),
            (composite_operators.SPLATPICK_OT_proxy, ["role", "sheet", "collider"]),
            (composite_operators.SPLATPICK_OT_mattes, ["source", "directory", "video"]),
        )
        for name in names
    }


class WithScene(Sidebar):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(links.current(context) or bases.selected_splats(context))


class SPLATPICK_PT_edit(WithScene):
    bl_label = "Edit"

    def draw(self, context: Context) -> None:
        layout, fields, active = self.layout, _fields(context), context.view_layer.objects.active
        if context.mode != "OBJECT":
            layout.label(text="Selected points")
            row = layout.row(align=True)
            row.operator_menu_enum("splatpick.add_points", "target")
            row.operator("splatpick.remove_points")
            return
        if not _progress(layout, messages.Fill):
            row = layout.row(align=True)
            row.operator("splatpick.remove", icon="TRASH")
            row.operator("splatpick.fill").cap = fields.cap
            layout.prop(fields, "cap")
        column = layout.column(align=True)
        for names in ("grow", "shrink"), ("drop_floaters", "merge"), ("save_corrections",):
            row = column.row(align=True)
            for name in names:
                row.operator(f"splatpick.{name}")
        if controls := colouring.controls(active) if active else {}:
            column = layout.column(align=True)
            for field, control in controls.items():
                column.row().prop(control, "value", text=field.title())
            column.operator("splatpick.reset_colour", icon="LOOP_BACK")
        else:
            layout.operator("splatpick.recolour", icon="COLOR")
        layout.operator("splatpick.bake_transform", icon="OBJECT_ORIGIN")
        layout.operator("splatpick.export", icon="EXPORT")


class SPLATPICK_PT_composite(WithScene):
    bl_label = "Composite"

    def draw(self, context: Context) -> None:
        layout, fields, active = self.layout, _fields(context), context.view_layer.objects.active
        layout.operator("splatpick.set_up_compositing", icon="NODE_COMPOSITING")
        layout.operator("splatpick.holdout", icon="HOLDOUT_ON", depress=bool(active and active.is_holdout))
        if _progress(layout, messages.Proxy, messages.Matte, messages.Track):
            return
        layout.label(text="Proxy mesh")
        if role := active and proxies.ROLES.get(active.get(proxies.ROLE)):
            layout.operator_menu_enum("splatpick.set_role", "role", text=role[0])
        else:
            layout.prop(fields, "role", text="")
        row = layout.row()
        row.prop(fields, "collider")
        row.prop(fields, "sheet")
        row = layout.row(align=True)
        for text, ground in ("Of Object", False), ("Of Ground", True):
            button = row.operator("splatpick.proxy", text=text)
            button.ground, button.role = ground, fields.role
            button.collider, button.sheet = fields.collider, fields.sheet
        text = settings.of(context.scene).text
        layout.label(text=f"Mattes of “{text}”" if text else "Mattes of the search text", translate=False)
        column = layout.column(align=True)
        column.prop(fields, "source", text="")
        column.prop(fields, "directory", text="", placeholder="Folder for the mattes")
        if fields.source == "VIDEO":
            column.prop(fields, "video", text="", placeholder="The original video")
        button = layout.operator("splatpick.mattes", icon="MOD_MASK")
        button.text, button.directory, button.source, button.video = text, fields.directory, fields.source, fields.video
        if fields.source == "VIDEO":
            layout.operator("splatpick.video_camera", icon="OUTLINER_OB_CAMERA").video = fields.video


def _fields(context: Context) -> Any:
    return context.scene.splatpick_editing  # type: ignore[attr-defined]


def _progress(layout: UILayout, *kinds: type) -> bool:
    jobs = [job for job in bases.running() if isinstance(job.request, kinds)]
    for job in jobs:
        widgets.progress(layout, job, "Starting the engine", "splatpick.cancel_edit")
    return bool(jobs)


CLASSES = (SPLATPICK_PT_edit, SPLATPICK_PT_composite)
