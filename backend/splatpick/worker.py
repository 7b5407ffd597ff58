"""One build or edit in a process of its own, which the server can kill and which frees its memory by ending."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

from .channel import Channel
from .core.messages import OUTCOMES, Build, Cancelled, Edit, Failure, Message, Outcome, Task, dump, parse
from .jobs import perform


class Worker:
    """The server's handle on such a process. Passes its messages on to the client."""

    def __init__(self, job: int, request: Task, client: Channel) -> None:
        self.running = True
        self._cancelled = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-X", "faulthandler", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._relay, args=(job, request, client), daemon=True).start()

    def cancel(self) -> None:
        self._cancelled = True
        if self._process.poll() is None:
            _kill(self._process.pid)
            self._process.wait()

    def _relay(self, job: int, request: Task, client: Channel) -> None:
        outcome = None
        # The process may be killed at any byte, and its exit status then tells the story.
        with suppress(OSError), self._process as process:
            assert process.stdin and process.stdout
            process.stdin.write(dump(Message(job, request)))
            process.stdin.flush()
            for line in process.stdout:
                if not line.endswith(b"\n"):
                    break
                body = parse(line).body
                if isinstance(body, OUTCOMES):
                    outcome = body  # held until the process is gone, so that the next build finds the folder free
                else:
                    client.send(job, body)
        status = self._process.wait()
        self.running = False
        client.send(job, outcome or self._cut_short(request, status))

    def _cut_short(self, request: Task, status: int) -> Outcome:
        if self._cancelled:
            return Cancelled()
        if isinstance(request, Edit):
            return Failure(f"The edit stopped with status {status}, perhaps for lack of memory. Nothing was changed.")
        return Failure(f"The build stopped with status {status}, perhaps for lack of memory: build again to resume.")


def _kill(pid: int) -> None:
    """End a worker, and on POSIX whatever it started, such as a compiler."""
    with suppress(OSError):  # it has just ended by itself
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _end_with(server: Channel) -> None:
    """The server holds the other end of stdin, so it closes however the server ends."""
    server.lines.read()
    _kill(os.getpid())


def main() -> None:
    server = Channel(log=2)
    message = parse(server.lines.readline())
    assert isinstance(message.body, Build | Edit)
    threading.Thread(target=_end_with, args=(server,), daemon=True).start()
    server.run(message.job, partial(perform, message.body))
    os._exit(0)  # a normal exit would wait for the lock on stdin


if __name__ == "__main__":
    main()
