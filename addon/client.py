"""A running `splatpick serve` and its jobs. Knows nothing of bpy, so its thread cannot touch it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from .children import Child
from .core import errors, events, messages
from .work import CancelledError, Work

__all__ = ["CancelledError", "Client", "Job"]

KILLED = -9


class Job(Work):
    """One request. Its fields change only within calls on it or on its client."""

    def __init__(self, client: "Client", number: int, request: messages.Request) -> None:
        super().__init__()
        self.client, self.number, self.request = client, number, request

    def receive(self, timeout: float) -> None:
        self.client.receive(timeout)

    def cancel(self) -> None:
        if self.outcome is None:
            self.client.send(self.number, messages.Cancel())


class Client:
    def __init__(self, executable: str, environment: Mapping[str, str] = os.environ) -> None:
        try:
            self._child = Child([executable, "serve"], environment)
        except OSError as error:
            raise errors.SplatpickError(f"Could not start the engine at {executable}: {error.strerror}.") from error
        self.process = self._child.process
        self.executable, self.environment = executable, environment
        self.jobs: dict[int, Job] = {}  # those without an outcome
        self._numbers = count(messages.NO_JOB + 1)
        self._clue = ""  # what it last printed that was no message
        self._log: Path | None = None

    @property
    def alive(self) -> bool:
        self.receive()
        return self.process.poll() is None

    def submit(self, request: messages.Request) -> Job:
        job = Job(self, next(self._numbers), request)
        self.jobs[job.number] = job
        self.send(job.number, request)
        return job

    def send(self, job: int, request: messages.Request) -> None:
        self._child.send(messages.dump(messages.Message(job, request)))

    def receive(self, timeout: float = 0) -> None:
        """Hand the lines that have arrived to their jobs, waiting up to `timeout` seconds for the first."""
        for line in self._child.lines(timeout):
            self._take(line)
        if self._child.silent:
            self.close(messages.Failure(self._last_words()))

    def close(self, outcome: messages.Outcome | None = None) -> None:
        """End the server, and with it every job."""
        self._child.end()
        for job in self.jobs.values():
            job.outcome = outcome or messages.Cancelled()
        self.jobs.clear()

    def _last_words(self) -> str:
        status = self._child.end()
        why = "It was killed, perhaps for lack of memory." if status == KILLED else self._clue
        if self._log:
            with suppress(OSError):
                faults = re.findall(
                    r"^(?:Fatal Python error|\w*Error): .*", self._log.read_text("utf-8", "replace"), re.M
                )
                why = why or "".join(faults[-1:])
            why = f"{why} Its log is {self._log}".strip()
        return f"The engine stopped with status {status}. {why}".strip()

    def _take(self, line: bytes) -> None:
        try:
            message = messages.parse(line)
        except messages.VersionError as error:
            self.close(messages.Failure(str(error)))
            return
        except messages.MessageError:  # until the server has its log, this is how it says why it cannot start
            self._clue = line.decode(errors="replace").strip() or self._clue
            return
        job = self.jobs.get(message.job)
        match message.body:
            case messages.Ready(log):
                self._log = Path(log)
            case events.Progress() | events.Notice() | events.Preview() as event if job:
                job.hear(event)
            case outcome if job and isinstance(outcome, messages.OUTCOMES):
                job.outcome = outcome
                del self.jobs[job.number]
