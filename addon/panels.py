"""The Splatpick tab of the 3D viewport's sidebar."""

from bpy.types import Context, Panel, UILayout

from . import engine, links, results, settings
from .client import Job
from .core import answers, messages

MAX_ROWS = 10


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Splatpick"


class SPLATPICK_PT_scene(Sidebar):
    bl_label = "Scene"

    def draw(self, context: Context) -> None:
        fields = settings.of(context.scene)
        builds = engine.jobs(messages.Build)
        form = self.layout.column()
        form.use_property_split = True
        form.use_property_decorate = False
        form.enabled = not builds
        for name in ("capture", "directory", "preset"):
            form.prop(fields, name)
        row = self.layout.row(align=True)
        if builds:
            _draw_progress(row, builds[0], "Starting the engine")
            row.operator("splatpick.cancel", text="", icon="X")
        else:
            build = row.operator("splatpick.build", icon="PLAY")
            build.capture, build.directory, build.preset = fields.capture, fields.directory, fields.preset
            row.operator("splatpick.open", icon="FILE_FOLDER").directory = fields.directory


class SPLATPICK_PT_objects(Sidebar):
    bl_label = "Objects"

    def draw(self, context: Context) -> None:
        link = links.current(context)
        if not link:
            self.layout.label(text="Build or open a scene first", icon="INFO")
            return
        fields = settings.of(context.scene)
        self.layout.prop(fields, "text", text="", icon="VIEWZOOM", placeholder="green apple")
        if searches := engine.jobs(messages.Find):
            _draw_progress(self.layout, searches[0], "Searching")
            return
        row = self.layout.row(align=True)
        row.operator("splatpick.search").text = fields.text
        row.operator("splatpick.extract").text = fields.text
        if answer := results.answer(link):
            _draw_answer(self.layout.box(), answer)


def _draw_progress(layout: UILayout, job: Job, before: str) -> None:
    if job.progress:
        layout.progress(text=job.progress.stage, factor=job.progress.done / max(1, job.progress.total))
    else:
        layout.progress(text=before)


def _draw_answer(layout: UILayout, answer: answers.Answer) -> None:
    if answer.matches:
        layout.label(text=f"Matches for “{answer.text}”: {len(answer.matches)}")
    else:
        layout.label(text=f"No match for “{answer.text}”", icon="INFO")
        if answer.nearest:
            layout.label(text="The nearest:")
    for match in (answer.matches or answer.nearest)[:MAX_ROWS]:
        row = layout.row()
        if icon := results.icon(match.object_id):
            row.template_icon(icon_value=icon, scale=3)
        column = row.column()
        column.label(text=f"Object {match.object_id}: {match.score:.0%}")
        button = column.operator("splatpick.extract_one")
        button.object_id, button.text = match.object_id, answer.text


CLASSES = (SPLATPICK_PT_scene, SPLATPICK_PT_objects)
