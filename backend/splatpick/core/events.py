"""What long work tells its caller. The same events drive the sidebar and the terminal."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int


@dataclass(frozen=True)
class Notice:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Preview:
    folder: str  # holds a `scene.Sketch`, until two later previews have come


type Event = Progress | Notice | Preview
type Reporter = Callable[[Event], None]


def silent(event: Event) -> None:
    """The reporter for callers that do not listen."""


def tracked[T](items: Collection[T], stage: str, report: Reporter) -> Iterator[T]:
    """Yield the items, reporting progress at most about a hundred times."""
    stride = max(1, len(items) // 100)
    for done, item in enumerate(items):
        if done % stride == 0:
            report(Progress(stage, done, len(items)))
        yield item
    report(Progress(stage, len(items), len(items)))
