"""`splatpick serve`: builds, searches and edits for the add-on, over the standard streams. See core/messages.py."""

import faulthandler
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from platformdirs import user_log_path

from .api import OpenScene
from .channel import Channel
from .core.answers import Answer
from .core.events import Reporter
from .core.messages import (
    NO_JOB,
    Build,
    Cancel,
    Failure,
    Fill,
    Find,
    Matte,
    Message,
    MessageError,
    Proxy,
    Ready,
    Track,
    parse,
)
from .jobs import check_build
from .worker import Worker

LOG_LIFETIME = 7 * 24 * 3600  # seconds


class Server:
    """Nothing slow runs on the thread that reads requests, so a cancel or the end of stdin is always heard."""

    def __init__(self, client: Channel) -> None:
        self._client = client
        self._workers: dict[int, Worker] = {}
        self._searches = ThreadPoolExecutor(max_workers=1)
        self._scenes: dict[str, OpenScene] = {}  # by build

    def listen(self) -> None:
        try:
            for line in self._client.lines:
                try:
                    self._handle(parse(line))
                except MessageError as error:
                    self._client.send(error.job, Failure(str(error), error.status))
        finally:
            for worker in self._workers.values():
                worker.cancel()

    def _handle(self, message: Message) -> None:
        self._workers = {job: worker for job, worker in self._workers.items() if worker.running}
        job = message.job
        match message.body:
            case Cancel():
                if job in self._workers:
                    self._workers[job].cancel()
            case _ if job in self._workers:
                raise MessageError(f"Job {job} is still running: give each request a number of its own.")
            case Build() | Fill() | Proxy() | Track() | Matte() as request:
                self._workers[job] = Worker(job, request, self._client)
            case Find() as request:
                self._searches.submit(self._client.run, job, partial(self._find, request))
            case other:
                raise MessageError(f"{type(other).__name__} is not a request.", job)

    def _find(self, request: Find, report: Reporter) -> Answer:
        directory = Path(request.directory)
        known = self._scenes.pop(request.build, None)  # and so forgotten if it is gone
        check_build(directory, request.build)
        scene = known if known and known.directory == directory else OpenScene(directory, report)
        scene.reread_corrections()
        answer = scene.find(request.text)
        self._scenes[request.build] = scene
        return answer


def serve() -> None:
    """Answer requests until stdin closes, then end this process and its builds."""
    log = _new_log()
    with log.open("ab") as file:
        client = Channel(file.fileno())
    faulthandler.enable(2)
    client.send(NO_JOB, Ready(str(log)))
    Server(client).listen()
    os._exit(0)  # a normal exit would wait for a search, which may be downloading a model


def _new_log() -> Path:
    folder = user_log_path("splatpick", appauthor=False, ensure_exists=True)
    for old in folder.glob("serve-*.log"):
        with suppress(OSError):  # another server has it open, or removed it first
            if time.time() - old.stat().st_mtime > LOG_LIFETIME:
                old.unlink()
    return folder / f"serve-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
