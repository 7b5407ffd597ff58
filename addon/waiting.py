"""The base of operators that wait for the engine: modal when clicked, blocking when called from a script."""

from collections.abc import Callable
from typing import Literal

from bpy.types import Context, Event, Operator

from .client import CancelledError, Job
from .core import errors

type Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

TICK = 0.1  # seconds between looks at the engine


def reporting(operator: Operator, action: Callable[[], Status]) -> Status:
    """Run an operator's action, and turn a failure into a report."""
    try:
        return action()
    except CancelledError as error:
        operator.report({"INFO"}, str(error))
    except (errors.SplatpickError, OSError) as error:
        operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


class EngineOperator(Operator):
    def start(self, context: Context) -> Job:
        raise NotImplementedError

    def finish(self, context: Context, job: Job) -> Status:
        """Use the job's result."""
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        return reporting(self, lambda: self._block(context))

    def invoke(self, context: Context, event: Event) -> Status:
        return reporting(self, lambda: self._go_modal(context))

    def modal(self, context: Context, event: Event) -> Status:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        done = self._advance(timeout=0)
        _redraw_sidebars(context)
        if not done:
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return reporting(self, lambda: self.finish(context, self._job))

    def cancel(self, context: Context) -> None:
        """Blender calls this when the window closes or a file loads."""
        context.window_manager.event_timer_remove(self._timer)
        self._job.cancel()

    def _block(self, context: Context) -> Status:
        self._job = self.start(context)
        try:
            while not self._advance(timeout=TICK):
                pass
        finally:
            self._job.cancel()  # on Ctrl+C
        return self.finish(context, self._job)

    def _go_modal(self, context: Context) -> Status:
        self._job = self.start(context)
        self._timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _advance(self, timeout: float) -> bool:
        done = self._job.done(timeout)
        while self._job.notices:
            notice = self._job.notices.pop(0)
            self.report({"WARNING"} if notice.warning else {"INFO"}, notice.text)
        return done


def _redraw_sidebars(context: Context) -> None:
    # Only the sidebars: drawing the splats again ten times a second would slow the build.
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()
