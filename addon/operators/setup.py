"""Installing the engine."""

from bpy.types import Context, Event, Operator, OperatorProperties

from .. import api, device, install, tasks
from ..waiting import EngineOperator, Status
from ..work import Work


class SPLATPICK_OT_install(EngineOperator):
    bl_idname = "splatpick.install"
    bl_label = "Install Engine"

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return f"Download the engine and its models, about {install.download_size()}, into {install.folder()}"

    def invoke(self, context: Context, event: Event) -> Status:
        # Closing the Preferences window would cancel an operator that belongs to it.
        with context.temp_override(window=context.window.parent or context.window):
            return super().invoke(context, event)

    def start(self, context: Context) -> Work:
        device.forget()
        return api.start_install()

    def finish(self, context: Context, job: Work) -> Status:
        job.result(tasks.Finished)
        self.report({"INFO"}, "The engine is ready")
        return {"FINISHED"}


class SPLATPICK_OT_cancel_install(Operator):
    """Stop installing. What has been downloaded is kept for the next try"""

    bl_idname = "splatpick.cancel_install"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> Status:
        for task in tasks.running(install.Installing):
            task.cancel()
        return {"FINISHED"}


CLASSES = (SPLATPICK_OT_install, SPLATPICK_OT_cancel_install)
