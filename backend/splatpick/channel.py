"""A process's standard streams, taken over for messages."""

import os
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

from .core.errors import SplatpickError
from .core.events import Reporter
from .core.messages import Body, Failure, Message, Outcome, dump


class Channel:
    """Keeps stdin and stdout to itself. Whatever Python or a native library prints from now on goes to `log`."""

    def __init__(self, log: int) -> None:
        self.lines = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        # On Windows, loading a DLL that touches descriptor 0 hangs while another thread reads it.
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(log, 1)
        os.dup2(log, 2)

    def send(self, job: int, body: Body) -> None:
        # If the other end is gone, the end of `lines` says so.
        with self._lock, suppress(OSError):
            self._output.write(dump(Message(job, body)))
            self._output.flush()

    def run(self, job: int, work: Callable[[Reporter], Outcome]) -> None:
        """Do a job, and send its events and then its outcome, whatever happens."""
        try:
            outcome = work(lambda event: self.send(job, event))
        except SplatpickError as error:
            outcome = Failure(str(error), error.status)
        except Exception as error:
            traceback.print_exc()
            outcome = Failure(f"The engine failed ({type(error).__name__}: {error}).")
        self.send(job, outcome)
