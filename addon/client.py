"""A running `splatpick serve` and its jobs. Knows nothing of bpy, so its thread cannot touch it."""

import os
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from queue import Empty, SimpleQueue

from .core import answers, errors, events, messages

GRACE = 3.0  # seconds that the server gets to end by itself


@dataclass
class Job:
    """One request. Its fields change only within calls on it or on its client."""

    client: "Client"
    number: int
    request: messages.Request
    progress: events.Progress | None = None
    notices: list[events.Notice] = field(default_factory=list)
    outcome: messages.Outcome | None = None

    def done(self, timeout: float = 0) -> bool:
        """Take in the engine's news, waiting up to `timeout` seconds for some."""
        self.client.receive(timeout if self.outcome is None else 0)
        return self.outcome is not None

    def cancel(self) -> None:
        if self.outcome is None:
            self.client.send(self.number, messages.Cancel())

    def result[T](self, kind: type[T]) -> T:
        """Wait for the outcome, which should be of this kind. Raises SplatpickError if it is not."""
        try:
            while not self.done(timeout=0.1):
                pass
        finally:
            self.cancel()  # on Ctrl+C
        if isinstance(self.outcome, kind):
            return self.outcome
        if isinstance(self.outcome, messages.Failure):
            bad_input = self.outcome.status == errors.InputError.status
            raise (errors.InputError if bad_input else errors.SplatpickError)(self.outcome.text)
        raise CancelledError("Cancelled. Building again resumes from the last finished stage.")


class CancelledError(errors.SplatpickError):
    """The job was cancelled, or the engine was stopped under it."""


class Client:
    def __init__(self, executable: str, environment: Mapping[str, str] = os.environ) -> None:
        try:
            self.process = subprocess.Popen(
                [executable, "serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,  # until the server has its log, this is where it says why it cannot start
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise errors.SplatpickError(f"Could not start the engine at {executable}: {error.strerror}.") from error
        self.executable = executable
        self.jobs: dict[int, Job] = {}  # those without an outcome
        self._numbers = count(messages.NO_JOB + 1)
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()  # None follows the last
        self._clue = ""  # where to look if the server dies
        threading.Thread(target=self._read, daemon=True).start()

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
        assert self.process.stdin
        with suppress(OSError):  # the server has died, which `receive` reports
            self.process.stdin.write(messages.dump(messages.Message(job, request)))
            self.process.stdin.flush()

    def receive(self, timeout: float = 0) -> None:
        """Hand the lines that have arrived to their jobs, waiting up to `timeout` seconds for the first."""
        with suppress(Empty):
            line = self._lines.get(timeout=timeout)
            while line is not None:
                self._take(line)
                line = self._lines.get_nowait()
            self.close(messages.Failure(f"The engine stopped with status {self._end()}. {self._clue}".strip()))

    def close(self, outcome: messages.Outcome | None = None) -> None:
        """End the server, and with it every job."""
        self._end()
        for job in self.jobs.values():
            job.outcome = outcome or messages.Cancelled()
        self.jobs.clear()

    def _end(self) -> int:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        try:
            return self.process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)

    def _take(self, line: bytes) -> None:
        try:
            message = messages.parse(line)
        except messages.VersionError as error:
            self.close(messages.Failure(str(error)))
            return
        except messages.MessageError:
            self._clue = line.decode(errors="replace").strip() or self._clue
            return
        job = self.jobs.get(message.job)
        match message.body:
            case messages.Ready(log):
                self._clue = f"Its log is {log}"
            case events.Progress() as progress if job:
                job.progress = progress
            case events.Notice() as notice if job:
                job.notices.append(notice)
            case messages.Built() | answers.Answer() | messages.Cancelled() | messages.Failure() as outcome if job:
                job.outcome = outcome
                del self.jobs[job.number]
