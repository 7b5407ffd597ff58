"""The operators, which only translate between Blender and `api`."""

from bpy.props import IntProperty
from bpy.types import Context, Object, Operator

from . import api, engine, results, settings
from .client import Job
from .core import answers, errors, messages
from .waiting import EngineOperator, Status, reporting


class SPLATPICK_OT_build(EngineOperator):
    """Turn the capture into splats grouped into objects, and open them. Resumes a build that was cancelled"""

    bl_idname = "splatpick.build"
    bl_label = "Build"
    bl_options = {"UNDO"}

    capture: settings.capture_property()
    directory: settings.directory_property()
    preset: settings.preset_property()

    def start(self, context: Context) -> Job:
        if not self.capture:
            raise errors.InputError("Pick a capture first: a folder of photos or a video.")
        capture = api.resolve(self.capture)
        self._directory = (
            api.resolve(self.directory) if self.directory else capture.parent / f"{capture.stem}.splatpick"
        )
        return api.start_build(capture, self._directory, None if self.preset == settings.AUTOMATIC else self.preset)

    def finish(self, context: Context, job: Job) -> Status:
        job.result(messages.Built)
        return _opened(self, api.open_scene(context, self._directory))


class SPLATPICK_OT_cancel(Operator):
    """Stop the build. Building again resumes from the last finished stage"""

    bl_idname = "splatpick.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(engine.jobs(messages.Build))

    def execute(self, context: Context) -> Status:
        api.cancel_build()
        return {"FINISHED"}


class SPLATPICK_OT_open(Operator):
    """Load the splats of a scene that was built earlier"""

    bl_idname = "splatpick.open"
    bl_label = "Open"
    bl_options = {"UNDO"}

    directory: settings.directory_property()

    def execute(self, context: Context) -> Status:
        if not self.directory:
            self.report({"ERROR"}, "Pick the scene folder to open first.")
            return {"CANCELLED"}
        return reporting(self, lambda: _opened(self, api.open_scene(context, api.resolve(self.directory))))


class SearchOperator(EngineOperator):
    text: settings.text_property()

    def start(self, context: Context) -> Job:
        self._link = api.current_link(context)  # the user may pick another scene's object before the answer comes
        return api.start_find(context, self.text)

    def answer(self, job: Job) -> answers.Answer:
        answer = job.result(answers.Answer)
        results.keep(self._link, answer)
        if not answer.matches:
            self.report({"WARNING"}, f"Nothing matches “{answer.text}”")
        return answer


class SPLATPICK_OT_search(SearchOperator):
    """List the objects that match the text, best first"""

    bl_idname = "splatpick.search"
    bl_label = "Search"

    def finish(self, context: Context, job: Job) -> Status:
        self.answer(job)
        return {"FINISHED"}


class SPLATPICK_OT_extract(SearchOperator):
    """Cut each match out of the scene, as an object of its own"""

    bl_idname = "splatpick.extract"
    bl_label = "Extract"
    bl_options = {"UNDO"}

    def finish(self, context: Context, job: Job) -> Status:
        answer = self.answer(job)
        if not answer.matches:
            return {"CANCELLED"}
        return _extracted(self, api.extract_objects(context, self._link, answer.object_ids, answer.text))


class SPLATPICK_OT_extract_one(Operator):
    """Cut this object alone out of the scene"""

    bl_idname = "splatpick.extract_one"
    bl_label = "Extract"
    bl_options = {"UNDO", "INTERNAL"}

    object_id: IntProperty(name="Object", min=0)
    text: settings.text_property()

    def execute(self, context: Context) -> Status:
        return reporting(self, lambda: self._extract(context))

    def _extract(self, context: Context) -> Status:
        return _extracted(self, api.extract_objects(context, api.current_link(context), [self.object_id], self.text))


def _opened(operator: Operator, splats: Object) -> Status:
    operator.report({"INFO"}, f"“{splats.name}” holds {len(splats.data.points):,} splats")
    return {"FINISHED"}


def _extracted(operator: Operator, pieces: list[Object]) -> Status:
    operator.report({"INFO"}, f"Extracted {', '.join(piece.name for piece in pieces)}")
    return {"FINISHED"}


CLASSES = (
    SPLATPICK_OT_build,
    SPLATPICK_OT_cancel,
    SPLATPICK_OT_open,
    SPLATPICK_OT_search,
    SPLATPICK_OT_extract,
    SPLATPICK_OT_extract_one,
)
