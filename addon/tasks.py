"""Commands that run one after another, outside the engine's server."""

import sys
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .children import Child
from .core import events, messages
from .work import Work

LEASH = Path(__file__).with_name("leash.py")

_running: list["Task"] = []


@dataclass(frozen=True)
class Step:
    stage: str
    command: Sequence[str | Path]


@dataclass(frozen=True)
class Finished:
    lines: list[str]  # the end of what the last command printed, apart from events


class Task(Work):
    """Ends in `Finished`."""

    def __init__(self, steps: Sequence[Step], environment: Mapping[str, str], cwd: Path | None = None) -> None:
        super().__init__()
        self._steps, self._environment, self._cwd = deque(steps), environment, cwd
        self._lines: deque[str] = deque(maxlen=100)
        self._start()
        _running[:] = [*running(Task), self]

    def receive(self, timeout: float) -> None:
        for line in self.child.lines(timeout):
            try:
                body = messages.parse(line).body
            except messages.MessageError:
                self.read(line.decode(errors="replace").rstrip())
            else:
                if isinstance(body, events.Progress | events.Notice):
                    self.hear(body)
        if not self.child.silent:
            return
        if status := self.child.end():
            said = " ".join(" ".join(list(self._lines)[-6:]).split())[-600:]
            self.outcome = messages.Failure(f"{self.step.stage} failed with status {status}. {said}".strip())
        elif self._steps:
            self._start()
        else:
            self.outcome = self.finish()

    def read(self, line: str) -> None:
        self._lines.append(line)

    def finish(self) -> object:
        return Finished(list(self._lines))

    def cancel(self) -> None:
        if self.outcome is None:
            self.child.end()
            self.outcome = messages.Cancelled()

    def _start(self) -> None:
        self.step = self._steps.popleft()
        self._lines.clear()
        self.hear(events.Progress(self.step.stage, 0, 1))
        self.child = Child([sys.executable, "-I", LEASH, *self.step.command], self._environment, self._cwd)


def running[T: Task](kind: type[T]) -> list[T]:
    return [task for task in _running if isinstance(task, kind) and task.outcome is None]


def stop() -> None:
    for task in running(Task):
        task.cancel()
