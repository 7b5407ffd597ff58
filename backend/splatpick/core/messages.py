"""What the add-on and `splatpick serve` say to each other, one JSON object a line.

The client numbers each request as a job. The server sends any number of events under that number, then one outcome.
"""

import json
from dataclasses import dataclass
from typing import get_args

from . import records
from .answers import Answer
from .errors import SplatpickError
from .events import Notice, Preview, Progress

VERSION = 1
NO_JOB = 0  # the number on `Ready`, and on the failure of a line whose own number cannot be read


@dataclass(frozen=True)
class Build:
    """Ends in `Built`."""

    capture: str
    directory: str
    preset: str | None = None
    device: str = "auto"
    splats: str | None = None  # a splat file to start from, beside photos; without photos, it is the `capture`


@dataclass(frozen=True)
class Find:
    """Ends in an `Answer`."""

    directory: str
    build: str  # the UUID that the folder must still hold, since object IDs mean nothing in another build
    text: str


@dataclass(frozen=True)
class Edit:
    """Work on a build, which ends in `Edited` once its files are written. `edits` describes them."""

    directory: str
    build: str
    folder: str  # the client's, for what goes with the request and comes back


@dataclass(frozen=True)
class Fill(Edit):
    """From `Holes`, a `Mend` for each."""


@dataclass(frozen=True)
class Proxy(Edit):
    """From a `Model`, a `Mesh`."""

    ground: bool  # a sheet as seen from above, rather than a solid


@dataclass(frozen=True)
class Track(Edit):
    """The `Footage` of the video that the scene was built from."""

    video: str


@dataclass(frozen=True)
class Matte(Edit):
    """From a `Shot`, or from a `Selection` in the photos or the video's frames, pictures in `output`/`text`."""

    text: str
    output: str
    shot: bool
    video: str | None


@dataclass(frozen=True)
class Cancel:
    """Sent under the number of a build or an edit, and ends it in `Cancelled`. Ignored if that has ended already."""


@dataclass(frozen=True)
class Ready:
    """The server's first line."""

    log: str  # the file that takes whatever the engine prints


@dataclass(frozen=True)
class Built:
    build: str  # its UUID


@dataclass(frozen=True)
class Edited:
    """The edit's files are written."""


@dataclass(frozen=True)
class Cancelled:
    """The job's process is gone."""


@dataclass(frozen=True)
class Failure:
    text: str
    status: int = SplatpickError.status  # as the command line would exit


type Task = Build | Fill | Proxy | Track | Matte  # each gets a process of its own
type Request = Build | Find | Fill | Proxy | Track | Matte | Cancel
type Outcome = Built | Edited | Answer | Cancelled | Failure
type Body = Request | Outcome | Ready | Progress | Notice | Preview

REQUESTS: tuple[type, ...] = get_args(Request.__value__)
OUTCOMES: tuple[type, ...] = get_args(Outcome.__value__)
_KINDS = {kind.__name__: kind for kind in (*REQUESTS, *OUTCOMES, Ready, Progress, Notice, Preview)}


@dataclass(frozen=True)
class Message:
    job: int
    body: Body


class MessageError(SplatpickError):
    """The line is not a message."""

    status = 2

    def __init__(self, text: str, job: int = NO_JOB) -> None:
        super().__init__(text)
        self.job = job


class VersionError(MessageError):
    """The line is a message of another version."""


def dump(message: Message) -> bytes:
    """The message as one line of ASCII, with its line break."""
    body = message.body
    data = {"version": VERSION, "job": message.job, "type": type(body).__name__, "body": records.encode(body)}
    return f"{json.dumps(data)}\n".encode()


def parse(line: bytes) -> Message:
    job = NO_JOB
    try:
        data = records.decode(dict, json.loads(line))
        version = records.decode(int, data.get("version"))
        if version != VERSION:
            raise VersionError(
                f"The add-on and the engine do not match (message versions {VERSION} and {version}): "
                "install both from the same release."
            )
        job = records.decode(int, data.get("job"))
        name = records.decode(str, data.get("type"))
        if name not in _KINDS:
            raise ValueError(f"there is no type {name!r:.40}")
        return Message(job, records.decode(_KINDS[name], data.get("body")))
    except (ValueError, OverflowError, RecursionError) as error:
        raise MessageError(f"Could not read a message: {error}.", job) from error
