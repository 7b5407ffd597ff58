"""Work in a second process, so that one is left to explain when the system ends it for lack of memory."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from .core.errors import SplatpickError
from .shortages import MORE_MEMORY, explained


def supervised(work: Callable[[], None], directory: Path) -> None:
    """`work` builds in `directory`, and must be picklable. Its SplatpickError is raised here."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_run, args=(work, directory, theirs))
    child.start()
    theirs.close()
    try:
        error = ours.recv()
    except (EOFError, ConnectionError):
        child.join()
        stopped = f"The build of {directory} was stopped (status {child.exitcode}), most likely for lack of memory"
        error = SplatpickError(f"{stopped}: {MORE_MEMORY}.")
    except KeyboardInterrupt:
        child.join(2)  # a terminal interrupts it too, and it then restores the cursor
        child.kill()
        raise
    child.join()
    if error:
        raise error


def _run(work: Callable[[], None], directory: Path, parent: Connection) -> None:
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    outcome: BaseException | None = None
    try:
        with explained(directory):
            work()
    except (SplatpickError, OSError, KeyboardInterrupt) as error:
        outcome = error
    except Exception:
        sys.excepthook(*sys.exc_info())
        outcome = SystemExit(SplatpickError.status)
    parent.send(outcome)


def _end_with(parent: Connection) -> None:
    """The pipe closes however the parent ends."""
    with suppress(OSError):
        parent.poll(None)
    os._exit(1)
