"""The bases of the operators. Those that wait for the engine are modal when clicked, and block in a script."""

import time
from collections.abc import Callable, Generator
from typing import Any, Literal

import bpy
from bpy.types import Context, Event, Operator

from .core import errors, events, messages
from .work import CancelledError, Work

type Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

TICK = 0.1  # seconds between looks at the engine

failures: list[str] = []  # the last one, which the sidebar shows after Blender's own report has faded


def reporting(operator: Operator, action: Callable[[], Status]) -> Status:
    """Run an operator's action, and turn a failure into a report."""
    try:
        return action()
    except CancelledError as error:
        operator.report({"INFO"}, str(error))
    except (errors.SplatpickError, OSError) as error:
        operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


def call_soon(context: Context, name: str, **properties: Any) -> None:
    """Invoke one of the add-on's operators in this window, from a place where operators cannot be called."""
    window = context.window

    def call() -> None:
        if window in list(bpy.context.window_manager.windows):
            with bpy.context.temp_override(window=window):
                try:
                    getattr(bpy.ops.splatpick, name)("INVOKE_DEFAULT", True, **properties)  # type: ignore[attr-defined]
                except RuntimeError as error:
                    failures[:] = [str(error).strip().removeprefix("Error: ")]
                redraw_panels(bpy.context)

    bpy.app.timers.register(call)


class Action(Operator):
    """An operator that is done at once."""

    def act(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        def acted() -> Status:
            self.act(context)
            return {"FINISHED"}

        return reporting(self, acted)


class EngineOperator(Operator):
    def start(self, context: Context) -> Status | Work:
        """Return the work to wait for, or else how the operator ended."""
        raise NotImplementedError

    def finish(self, context: Context, job: Any) -> Status | Work:
        """Use the job's result. To wait for further work, return it: this is then called again with that."""
        raise NotImplementedError

    def watch(self, context: Context, job: Any) -> None:
        """Called at every tick of a clicked operator."""

    def tidy(self, context: Context) -> None:
        """Called when a clicked operator ends, whichever way."""

    def execute(self, context: Context) -> Status:
        return reporting(self, lambda: self._block(context))

    def invoke(self, context: Context, event: Event) -> Status:
        failures.clear()
        return reporting(self, lambda: self._go_modal(context))

    def modal(self, context: Context, event: Event) -> Status:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        status: Status = {"CANCELLED"}
        try:
            status = reporting(self, lambda: self._tick(context))
        finally:
            if status != {"PASS_THROUGH"}:
                EngineOperator.cancel(self, context)
            redraw_panels(context)
        return status

    def cancel(self, context: Context) -> None:
        """Blender calls this when the window closes or a file loads."""
        context.window_manager.event_timer_remove(self._timer)
        self._job.cancel()
        self.tidy(context)

    def _block(self, context: Context) -> Status:
        step: Status | Work = self.start(context)
        while isinstance(step, Work):
            self._job = step
            try:
                while not self._advance(timeout=TICK):
                    pass
            finally:
                step.cancel()  # on Ctrl+C
            step = self.finish(context, step)
        return step

    def _go_modal(self, context: Context) -> Status:
        if not isinstance(step := self.start(context), Work):
            return step
        self._job = step
        self._saved = time.monotonic()
        self._timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _tick(self, context: Context) -> Status:
        if not self._advance(timeout=0):
            if not _interrupting(context):
                self.watch(context, self._job)
                self._autosave(context)
        elif not _interrupting(context):
            if isinstance(self._job.outcome, messages.Failure):
                failures[:] = [self._job.outcome.text]
            step = self.finish(context, self._job)
            if not isinstance(step, Work):
                return step
            self._job = step
        return {"PASS_THROUGH"}

    def _autosave(self, context: Context) -> None:
        """Blender skips its own while a modal operator runs, which a build does for many minutes."""
        paths = context.preferences.filepaths
        if paths.use_auto_save_temporary_files and time.monotonic() - self._saved > 60 * paths.auto_save_time:
            self._saved = time.monotonic()
            if bpy.data.is_dirty:
                bpy.ops.wm.save_auto_save()

    def _advance(self, timeout: float) -> bool:
        done = self._job.done(timeout)
        while self._job.notices:
            self.tell(self._job.notices.pop(0))
        return done

    def tell(self, notice: events.Notice) -> None:
        self.report({"WARNING"} if notice.warning else {"INFO"}, notice.text)


class FlowOperator(EngineOperator):
    """Runs the `Steps` of a flow."""

    def steps(self, context: Context) -> Generator[Work | events.Notice, None, Any]:
        raise NotImplementedError

    def conclude(self, context: Context, result: Any, /) -> str:
        """What to tell the user once the steps have returned this."""
        raise NotImplementedError

    def start(self, context: Context) -> Status | Work:
        self._steps = self.steps(context)
        return self.finish(context, None)

    def finish(self, context: Context, job: Work | None) -> Status | Work:
        try:
            while isinstance(step := next(self._steps), events.Notice):
                self.tell(step)
            return step
        except StopIteration as end:
            self.report({"INFO"}, self.conclude(context, end.value))
            return {"FINISHED"}

    def tidy(self, context: Context) -> None:
        self._steps.close()


def redraw_panels(context: Context) -> None:
    # Not the viewports: drawing the splats again ten times a second would slow the build.
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in (("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")):
                    region.tag_redraw()


def _interrupting(context: Context) -> bool:
    """Whether the user is dragging or rendering something, whose data must not be changed under it."""
    others = (other for window in context.window_manager.windows for other in window.modal_operators)
    return bpy.app.is_job_running("RENDER") or any(other.bl_idname.startswith("TRANSFORM_") for other in others)
