"""Operators on a scene that is open."""

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Operator

from .. import api, display, links, photos, settings, viewport
from ..waiting import Action, Status


class SPLATPICK_OT_locate(Action):
    """Show where this scene's folder is now"""

    bl_idname = "splatpick.locate"
    bl_label = "Locate"
    bl_options = {"UNDO"}

    directory: settings.directory_property()

    def invoke(self, context: Context, event: Event) -> Status:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context) -> None:
        api.locate(context, api.resolve(self.directory))


class SPLATPICK_OT_choose_scene(Action):
    """Search this scene. Selecting one of its objects does the same"""

    bl_idname = "splatpick.choose_scene"
    bl_label = "Choose Scene"
    bl_options = {"UNDO", "INTERNAL"}

    build: StringProperty()

    def act(self, context: Context) -> None:
        settings.of(context.scene).build = self.build
        api.select(context, links.splat_objects(context.scene, self.build)[:1])


class SPLATPICK_OT_match_photos(Operator):
    """Set the view transform to Standard and viewports to Material Preview, so that splats look like their photos"""

    bl_idname = "splatpick.match_photos"
    bl_label = "Match the Photos"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Status:
        display.match_photos(context)
        return {"FINISHED"}


class SPLATPICK_OT_view_photo(Action):
    """Look through a photo's camera, and make it the scene's camera"""

    bl_idname = "splatpick.view_photo"
    bl_label = "View from Photo"
    bl_options = {"UNDO"}

    step: IntProperty(name="Step", description="How many photos to go on from the current one", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        photos.look_through(context.scene, api.current_link(context).build, self.step)
        for space in viewport.spaces(context):
            space.region_3d.view_perspective = "CAMERA"


CLASSES = (SPLATPICK_OT_locate, SPLATPICK_OT_choose_scene, SPLATPICK_OT_match_photos, SPLATPICK_OT_view_photo)
