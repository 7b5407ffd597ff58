"""The command that runs a file of jobs."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.events import Event, Notice
from .common import describe

app = typer.Typer()


def _say(event: Event) -> None:
    """The bars are drawn by the process that does the job."""
    if isinstance(event, Notice):
        typer.secho(event.text, err=True, fg="yellow" if event.warning else None)


@app.command()
def batch(
    jobs: Annotated[Path, typer.Argument(metavar="JOBS.toml", help="The captures, and what to look for in them.")],
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster with shared storage: HOST:PORT, or auto.")
    ] = None,
) -> None:
    """Build and search many captures. Run it again to do what is left."""
    from rich.console import Console

    from ..batch.reading import read_batch
    from ..batch.running import run_batch

    try:
        results, files = run_batch(read_batch(jobs), cluster, _say)
    finally:
        Console(stderr=True).show_cursor()  # which a job that was killed among its bars has left hidden
    for result in results:
        took = "" if result.state in ("skipped", "failed") else f" in {result.seconds:.0f} s"
        print(f"{result.name}: {result.state}{took}")
        for line in [result.error] if result.error else map(describe, result.answers):
            print(f"  {line}")
    for path in files:
        print(f"Saved {path}")
    raise typer.Exit(max(result.status for result in results))
