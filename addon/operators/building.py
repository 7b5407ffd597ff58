"""Building scenes and opening them."""

from bpy.props import BoolProperty
from bpy.types import Context, Event, Operator

from .. import api, preview, sample, settings, tasks, viewport
from ..client import Job
from ..core import errors, messages
from ..waiting import EngineOperator, Status, call_soon
from ..work import CancelledError, Work

UNFITTED = "Opened without fitting it to Blender, so it looks lighter and grainier than its photos."


class Opening(EngineOperator):
    """Ends with the scene in `_directory` fitted and loaded."""

    bl_options = {"UNDO"}

    def fit(self, context: Context) -> Status | Work:
        try:
            return api.start_fit(context, self._directory) or self.opened(context)
        except errors.InputError as error:
            status = self.opened(context)  # raises again if the scene is at fault, and not the engine
            self.report({"WARNING"}, f"{UNFITTED} {error}")
            return status

    def finish(self, context: Context, job: Work) -> Status | Work:
        if isinstance(job, Job):
            job.result(messages.Built)
            return self.fit(context)
        try:
            job.result(tasks.Finished)
        except CancelledError:
            raise
        except errors.SplatpickError as error:
            self.report({"WARNING"}, f"{UNFITTED} {error}")
        return self.opened(context)

    def opened(self, context: Context) -> Status:
        preview.remove()
        splats = api.open_scene(context, self._directory)
        self.report({"INFO"}, f"“{splats.name}” holds {len(splats.data.points):,} splats")
        return {"FINISHED"}

    def watch(self, context: Context, job: Work) -> None:
        latest, job.preview = job.preview, None
        if latest and preview.show(context.scene, latest) and not getattr(self, "_previewed", False):
            self._previewed = True
            viewport.stand_at(context, preview.VIEWPOINT)

    def tidy(self, context: Context) -> None:
        preview.remove()


class SPLATPICK_OT_build(Opening):
    """Turn the capture into splats grouped into objects, and open them. Resumes a build that was cancelled"""

    bl_idname = "splatpick.build"
    bl_label = "Build"

    capture: settings.capture_property()
    directory: settings.directory_property()
    preset: settings.preset_property()

    def start(self, context: Context) -> Work:
        if not self.capture:
            raise errors.InputError("Pick a capture first: a folder of photos or a video.")
        capture = api.resolve(self.capture)
        self._directory = api.resolve(self.directory) if self.directory else api.default_directory(capture)
        return api.start_build(capture, self._directory, None if self.preset == settings.AUTOMATIC else self.preset)


class SPLATPICK_OT_sample(Opening):
    """Build and open a small table of fruit and crockery. It takes a few minutes the first time"""

    bl_idname = "splatpick.sample"
    bl_label = "Try the Sample"

    def start(self, context: Context) -> Work:
        capture = sample.capture()
        self._directory = api.default_directory(capture)
        return api.start_build(capture, self._directory, "draft")


class SPLATPICK_OT_open(Opening):
    """Load a scene folder that was built earlier"""

    bl_idname = "splatpick.open"
    bl_label = "Open"

    directory: settings.directory_property()
    fit_look: BoolProperty(
        name="Fit Look", description="Fit the splats to Blender's renderers, if that was never done", default=True
    )
    browsed: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Status:
        if self.properties.is_property_set("directory", ghost=False) and self.directory:
            return super().invoke(context, event)
        self.browsed = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Status:
        if not self.browsed:
            return super().execute(context)
        # The file browser ends this operator, so another has to do the waiting.
        call_soon(context, "open", directory=self.directory, fit_look=self.fit_look)
        return {"CANCELLED"}

    def start(self, context: Context) -> Status | Work:
        if not self.directory:
            raise errors.InputError("Pick the scene folder to open first.")
        self._directory = api.resolve(self.directory)
        return self.fit(context) if self.fit_look else self.opened(context)


class SPLATPICK_OT_cancel(Operator):
    """Stop the build. Building again resumes from the last finished stage"""

    bl_idname = "splatpick.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(api.building())

    def execute(self, context: Context) -> Status:
        api.cancel_build()
        return {"FINISHED"}


CLASSES = (SPLATPICK_OT_build, SPLATPICK_OT_sample, SPLATPICK_OT_open, SPLATPICK_OT_cancel)
