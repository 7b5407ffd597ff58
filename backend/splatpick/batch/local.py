"""Jobs on this computer, one after another in a child process, so that a crash in native code costs only its job."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from ..core.errors import SplatpickError
from ..core.events import Notice, Reporter
from .jobs import Job, Result
from .work import attempt, failure


def run_locally(jobs: list[Job], report: Reporter) -> Generator[Result]:
    child = _child()
    try:
        for job in jobs:
            report(Notice(f"{job.name}: started"))
            try:
                result = child.submit(attempt, job).result()
            except BrokenProcessPool:
                result = failure(job, "Its process died, perhaps for lack of memory: run the batch again to resume.")
            if result.status == SplatpickError.status:  # after some errors, CUDA fails until its process ends
                child.kill_workers()
                child = _child()
            yield result
    finally:
        child.kill_workers()


def _child() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(SplatpickError.status)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too
    threading.Thread(target=wait, daemon=True).start()
