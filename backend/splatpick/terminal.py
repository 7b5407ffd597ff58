"""Events as progress bars and lines on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from .core.events import Event, Notice, Preview, Reporter


@contextmanager
def progress_bars() -> Iterator[Reporter]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(event: Event) -> None:
            if isinstance(event, Preview):
                return
            if isinstance(event, Notice):
                console.print(event.text, style="yellow" if event.warning else None)
                return
            if event.stage not in tasks:
                tasks[event.stage] = bars.add_task(event.stage, total=event.total)
                if bars.disable:  # a log file gets a line for each stage
                    console.print(event.stage)
            bars.update(tasks[event.stage], completed=event.done, total=event.total)

        yield report
