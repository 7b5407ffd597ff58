"""A child process that ends when its stdin closes, and whose output can be read without waiting."""

import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

GRACE = 3.0  # seconds that it gets to end by itself


class Child:
    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str], cwd: Path | None = None) -> None:
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            cwd=cwd,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.silent = False  # whether its last line has been taken
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()  # None follows the last
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, line: bytes) -> None:
        with suppress(OSError, ValueError):  # it has ended, which `silent` will tell
            self.process.stdin.write(line)
            self.process.stdin.flush()

    def lines(self, timeout: float) -> Iterator[bytes]:
        """Those that have arrived, after waiting up to `timeout` seconds for the first."""
        with suppress(Empty):
            while (line := self._lines.get(timeout=timeout)) is not None:
                timeout = 0
                yield line
            self.silent = True

    def end(self) -> int:
        """Its exit status."""
        with suppress(OSError):
            self.process.stdin.close()
        try:
            return self.process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()

    def _read(self) -> None:
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)
