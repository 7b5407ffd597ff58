"""The Splatpick tab of the 3D viewport's sidebar."""

import os
from typing import Any

import bpy
from bpy.types import Context, Panel, UILayout, UIList

from . import adopting, api, device, display, engine, flows, links, results, settings, viewport, waiting, widgets
from .core import messages, scene


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Splatpick"


class SPLATPICK_PT_scene(Sidebar):
    bl_label = "Scene"

    def draw(self, context: Context) -> None:
        layout, fields, building = self.layout, settings.of(context.scene), flows.running()
        for failure in waiting.failures:
            widgets.paragraph(layout.box(), context, failure, "ERROR")
            if "download" in failure and not bpy.app.online_access:
                widgets.offer_online(layout, context)
        if building or links.current(context):
            _offer_fix(layout, context)
        if not building and not widgets.installer(layout, context):
            return
        form = layout.column()
        form.enabled = not building
        form.prop(fields, "capture", text="", placeholder="Photos, a video or splats")
        form.prop(fields, "directory", text="", placeholder="Scene folder (optional)")
        form.prop(fields, "preset")
        if building:
            widgets.progress(layout, building[0], "Starting the engine", "splatpick.cancel")
            return
        row = layout.row(align=True)
        build = row.operator("splatpick.build", text=_build_label(fields), icon="PLAY")
        build.capture, build.directory, build.preset = fields.capture, fields.directory, fields.preset
        row.operator("splatpick.open", icon="FILE_FOLDER").directory = fields.directory
        of_object = adopting.is_stranger(context.view_layer.objects.active)
        label = "Make Searchable" if of_object else "Make Searchable..."
        layout.operator("splatpick.make_searchable", text=label, icon="VIEWZOOM").preset = fields.preset
        if not links.current(context):
            layout.operator("splatpick.sample", icon="OUTLINER_OB_POINTCLOUD")


class SPLATPICK_PT_device(Sidebar):
    bl_label = "Device"
    bl_parent_id = "SPLATPICK_PT_scene"
    bl_options = {"DEFAULT_CLOSED"}  # opening it starts the engine

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(engine.available())

    def draw(self, context: Context) -> None:
        device.draw(self.layout, context)


class SPLATPICK_PT_view(Sidebar):
    bl_label = "View"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(links.current(context) or flows.running())

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.prop(settings.of(context.scene), "density", slider=True)
        if links.current(context):
            row = layout.row(align=True)
            row.operator("splatpick.view_photo", text="", icon="TRIA_LEFT").step = -1
            row.operator("splatpick.view_photo", icon="VIEW_CAMERA")
            row.operator("splatpick.view_photo", text="", icon="TRIA_RIGHT").step = 1
            layout.operator("splatpick.measure", icon="DRIVER_DISTANCE")


class SPLATPICK_PT_objects(Sidebar):
    bl_label = "Objects"

    def draw(self, context: Context) -> None:
        layout, fields, link = self.layout, settings.of(context.scene), links.current(context)
        if not link:
            layout.label(text="Build or open a scene first", icon="INFO")
            return
        _draw_scenes(layout, context, link)
        if not link.found:
            gone = "was built again, so this one needs its old folder" if link.directory.is_dir() else "is missing"
            widgets.paragraph(layout, context, f"The scene folder {link.directory} {gone}.", "ERROR")
            layout.operator("splatpick.locate", icon="FILE_FOLDER")
            return
        layout.prop(fields, "text", text="", icon="VIEWZOOM", placeholder="green apple, mug")
        row = layout.row(align=True)
        row.operator("splatpick.search").text = fields.text
        extract = row.operator("splatpick.extract")
        extract.text, extract.copy = fields.text, fields.as_copy
        row.prop(fields, "as_copy", text="", icon="DUPLICATE")
        row = layout.row(align=True)
        row.operator("splatpick.browse", icon="OUTLINER")
        row.operator("splatpick.pick", icon="EYEDROPPER")
        if searches := engine.jobs(messages.Find):
            widgets.progress(layout, searches[0], "Searching")
        elif listing := results.listing(link):
            _draw_listing(layout, context, link, listing)
        if api.selected_pieces(context):
            row = layout.row(align=True)
            row.operator("splatpick.put_back", icon="LOOP_BACK")
            row.operator("splatpick.mark_asset", text="Asset", icon="ASSET_MANAGER")


class SPLATPICK_UL_objects(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active_data: Any, active: str
    ) -> None:
        row = layout.row(align=True)
        row.active = item.matches
        if item.depth:
            row.separator(factor=2 * item.depth)
        row.prop(item, "name", text="", emboss=False, icon_value=results.icon(links.current(context), item.object_id))
        if item.score >= 0:
            score = row.row()
            score.alignment = "RIGHT"
            score.label(text=f"{item.score:.0%}")

    def filter_items(self, context: Context, data: Any, name: str) -> Any:
        wanted = self.filter_name.casefold()
        shown = [wanted in row.name.casefold() for row in data.rows] if wanted else results.unfolded(data)
        return [self.bitflag_filter_item * each for each in shown], []


def _build_label(fields: settings.Settings) -> str:
    if not (fields.directory or fields.capture):
        return "Build"
    folder = api.resolve(fields.directory) if fields.directory else api.default_directory(api.resolve(fields.capture))
    if os.path.exists(folder / scene.MANIFEST):  # noqa: PTH110, as Path.exists raises where access is denied
        return "Rebuild"
    return "Resume" if os.path.exists(folder / scene.STAGES) else "Build"  # noqa: PTH110


def _offer_fix(layout: UILayout, context: Context) -> None:
    if display.washed_out(context.scene):
        problem = f"{context.scene.view_settings.view_transform} washes out the colours."
    elif any(display.colourless(space) for space in viewport.spaces(context)):
        problem = "Solid shading hides the colours."
    else:
        return
    box = layout.box()
    widgets.paragraph(box, context, problem, "INFO")
    box.operator("splatpick.match_photos", icon="COLOR")


def _draw_scenes(layout: UILayout, context: Context, link: links.Link) -> None:
    if len(builds := links.builds(context.scene)) > 1:
        choices = layout.grid_flow(row_major=True, columns=2, align=True)
        for build, member in builds.items():
            name = other.directory.stem if (other := links.of(member)) else member.name
            choices.operator("splatpick.choose_scene", text=name, depress=build == link.build).build = build


def _draw_listing(layout: UILayout, context: Context, link: links.Link, listing: Any) -> None:
    widgets.paragraph(layout, context, listing.title)
    if not listing.rows:
        return
    if not listing.rows[0].matches:
        layout.label(text="The nearest:")
    layout.template_list("SPLATPICK_UL_objects", "", listing, "rows", listing, "index", rows=3, maxrows=6)
    if not (active := results.active(link)):
        return
    split = layout.split(factor=0.42)
    split.template_icon(icon_value=results.icon(link, active.object_id), scale=3.6)
    column = split.column()
    button = column.operator("splatpick.extract_one")
    button.object_id, button.text, button.copy = active.object_id, active.name, settings.of(context.scene).as_copy
    row = column.row(align=True)
    row.operator("splatpick.step", text="Whole").up = True
    row.operator("splatpick.step", text="Part").up = False
    row = column.row(align=True)
    row.operator("splatpick.frame")
    row.prop(listing, "highlight", text="", icon="HIDE_OFF" if listing.highlight else "HIDE_ON")


LISTS = (SPLATPICK_UL_objects,)
CLASSES = (SPLATPICK_PT_scene, SPLATPICK_PT_objects, SPLATPICK_PT_view)
SUBPANELS = (SPLATPICK_PT_device,)
