"""Anything that goes on in another process while Blender stays free."""

import time

from .core import errors, events, messages, scene

SETTLED = 2.0  # seconds of a stage before its pace is believed


class CancelledError(errors.SplatpickError):
    """The work was cancelled, or the engine was stopped under it."""


class Work:
    def __init__(self) -> None:
        self.progress: events.Progress | None = None
        self.notices: list[events.Notice] = []
        self.preview: events.Preview | scene.Sketch | None = None  # the latest, until it is taken
        self.outcome: object = None
        self.seconds_left: float | None = None  # of this stage
        self._began = 0.0, 0  # when the stage was first heard of, and how far it was
        self._listener: events.Reporter = events.silent

    def receive(self, timeout: float) -> None:
        """Take in the news, waiting up to `timeout` seconds for some."""
        raise NotImplementedError

    def cancel(self) -> None:
        raise NotImplementedError

    def done(self, timeout: float = 0) -> bool:
        if self.outcome is None:
            self.receive(timeout)
        return self.outcome is not None

    def hear(self, event: events.Event) -> None:
        self._listener(event)
        match event:
            case events.Notice():
                self.notices.append(event)
            case events.Preview():
                self.preview = event
            case events.Progress(stage, done, total):
                now = time.monotonic()
                if not self.progress or self.progress.stage != stage or done < self.progress.done:
                    self._began = now, done
                elapsed, gained = now - self._began[0], done - self._began[1]
                self.seconds_left = elapsed * (total - done) / gained if gained and elapsed > SETTLED else None
                self.progress = event

    def wait(self, report: events.Reporter = events.silent) -> None:
        self._listener = report
        try:
            while not self.done(timeout=0.1):
                pass
        finally:
            self.cancel()  # on Ctrl+C

    def result[T](self, kind: type[T]) -> T:
        """Wait for the outcome, which should be of this kind. Raises SplatpickError if it is not."""
        self.wait()
        if isinstance(self.outcome, kind):
            return self.outcome
        if isinstance(self.outcome, messages.Failure):
            bad_input = self.outcome.status == errors.InputError.status
            raise (errors.InputError if bad_input else errors.SplatpickError)(self.outcome.text)
        raise CancelledError("Cancelled. Starting again resumes from what was finished.")
