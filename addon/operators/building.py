"""Building scenes and opening them."""

from pathlib import Path

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object, Operator, OperatorProperties

from .. import adopting, api, display, flows, links, photos, preview, sample, settings, viewport
from ..core import errors
from ..waiting import FlowOperator, Status, call_soon
from ..work import Work


class Opening(FlowOperator):
    """Ends with a scene's splats in the file."""

    bl_options = {"UNDO"}
    previews = True
    _previewed = _new_file = False

    def conclude(self, context: Context, splats: Object) -> str:
        preview.remove()
        self.make_room(context)
        if self._new_file and (cameras := photos.cameras_of(context.scene, splats[links.BUILD])):
            photos.use(context.scene, cameras[0])  # the file's own is far from where the splats look right
        return f"{len(splats.data.points):,} splats, from {links.of(splats).directory}"

    def watch(self, context: Context, job: Work) -> None:
        latest, job.preview = job.preview, None
        if latest and self.previews and preview.show(context.scene, latest) and not self._previewed:
            self._previewed = True
            viewport.stand_at(context, preview.VIEWPOINT)
            self.make_room(context)

    def make_room(self, context: Context) -> None:
        """Only after a click: a script's file and viewports are its own business."""
        if not (self.options.is_invoke and self.previews):
            return
        display.show_colours(context)
        if display.hide_default_cube(context):
            self._new_file = True
            self.report({"INFO"}, "Hid the default cube, which stood in the scene")

    def tidy(self, context: Context) -> None:
        super().tidy(context)
        preview.remove()


class Browsing(Opening):
    """Asks for its path in the file browser, which then ends it: so another call of it has to do the waiting."""

    browsed: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})
    passed_on: tuple[str, ...] = ()

    def has_input(self, context: Context) -> bool:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Status:
        if self.has_input(context):
            return super().invoke(context, event)
        self.browsed = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Status:
        if not self.browsed:
            return super().execute(context)
        properties = {name: getattr(self, name) for name in self.passed_on}
        call_soon(context, self.bl_idname.partition("_OT_")[2], **properties)
        return {"CANCELLED"}


class SPLATPICK_OT_build(Opening):
    """Turn the capture into splats grouped into objects, and open them. Resumes a build that was cancelled"""

    bl_idname = "splatpick.build"
    bl_label = "Build"

    capture: settings.capture_property()
    directory: settings.directory_property()
    preset: settings.preset_property()
    splats: StringProperty(
        name="Splats", description="A splat file that was trained from this capture", options={"SKIP_SAVE"}
    )

    def steps(self, context: Context) -> flows.Steps[Object]:
        if not self.capture:
            raise errors.InputError("Pick a capture first: a folder of photos or a video.")
        capture = api.resolve(self.capture)
        directory = _path(self.directory) or api.default_directory(capture)
        return flows.build(context, capture, directory, _preset(self.preset), _path(self.splats))


class SPLATPICK_OT_sample(Opening):
    """Build and open a small table of fruit and crockery. It takes a few minutes the first time"""

    bl_idname = "splatpick.sample"
    bl_label = "Try the Sample"

    def steps(self, context: Context) -> flows.Steps[Object]:
        capture = sample.capture()
        return flows.build(context, capture, api.default_directory(capture), "draft")


class SPLATPICK_OT_open(Browsing):
    """Load a scene folder that was built earlier"""

    bl_idname = "splatpick.open"
    bl_label = "Open"
    passed_on = "directory", "fit_look"

    directory: settings.directory_property()
    fit_look: BoolProperty(
        name="Fit Look", description="Fit the splats to Blender's renderers, if that was never done", default=True
    )

    def has_input(self, context: Context) -> bool:
        return self.properties.is_property_set("directory", ghost=False) and bool(self.directory)

    def steps(self, context: Context) -> flows.Steps[Object]:
        if not (directory := _path(self.directory)):
            raise errors.InputError("Pick the scene folder to open first.")
        return (yield from flows.load(context, directory)) if self.fit_look else api.open_scene(context, directory)


class SPLATPICK_OT_make_searchable(Browsing):
    bl_idname = "splatpick.make_searchable"
    bl_label = "Make Searchable"
    passed_on = "filepath", "preset"  # the browser sets `directory` to the file's

    filepath: StringProperty(name="Splat File", subtype="FILE_PATH", options={"SKIP_SAVE"})
    directory: settings.directory_property("HIDDEN", "SKIP_SAVE")
    preset: settings.preset_property()
    filter_glob: StringProperty(default="*.ply;*.spz;*.sog;*.splat;meta.json", options={"HIDDEN"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        if adopting.is_stranger(target := context.view_layer.objects.active):
            return f"Find the objects in the splats of “{target.name}”, which stay as they are"
        return "Find the objects in a PLY, SPZ, SOG or .splat file, and open it. Select a splat object to use that"

    def has_input(self, context: Context) -> bool:
        return bool(self.filepath) or adopting.is_stranger(context.view_layer.objects.active)

    def steps(self, context: Context) -> flows.Steps[Object]:
        directory, preset = _path(self.directory), _preset(self.preset)
        if file := _path(self.filepath):
            return flows.build(context, file, directory or api.default_directory(file), preset)
        adopting.check(target := context.view_layer.objects.active)
        self.previews = False  # they would stand elsewhere than the object
        return flows.make_searchable(context, target, directory or adopting.default_directory(target), preset)


class SPLATPICK_OT_cancel(Operator):
    """Stop the build. Building again resumes it"""

    bl_idname = "splatpick.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(flows.running())

    def execute(self, context: Context) -> Status:
        for work in flows.running():
            work.cancel()
        return {"FINISHED"}


def _path(field: str) -> Path | None:
    return api.resolve(field) if field else None


def _preset(choice: str) -> str | None:
    return None if choice == settings.AUTOMATIC else choice


CLASSES = (
    SPLATPICK_OT_build,
    SPLATPICK_OT_sample,
    SPLATPICK_OT_open,
    SPLATPICK_OT_make_searchable,
    SPLATPICK_OT_cancel,
)
