"""A whole batch: its output folder, its jobs, and the summary."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from ..core import records
from ..core.errors import InputError
from ..core.events import Notice, Reporter
from ..shortages import explained
from .cluster import run_on_cluster
from .jobs import MARKER, SUMMARY, Batch, Result
from .local import run_locally


def run_batch(batch: Batch, cluster: str | None, report: Reporter) -> tuple[list[Result], list[Path]]:
    """Each job's result, in the file's order, and the files that sum them up."""
    done: dict[str, Result] = {}
    work = run_on_cluster(cluster, batch.jobs, report) if cluster is not None else run_locally(batch.jobs, report)
    with _claimed(batch.output), closing(work):
        for result in work:
            done[result.name] = result
            progress = f"{result.name}: {result.state} ({len(done)} of {len(batch.jobs)})"
            report(Notice(f"{progress}. {result.error}" if result.error else progress, bool(result.error)))
        from .sheets import save_sheets

        results = [done[job.name] for job in batch.jobs]
        summary = [{**asdict(result), "scene": str(job.scene)} for job, result in zip(batch.jobs, results)]
        records.write_json(batch.output / SUMMARY, summary)
        return results, [batch.output / SUMMARY, *save_sheets(batch, results)]


@contextmanager
def _claimed(output: Path) -> Iterator[None]:
    if any(path.is_file() for path in (output, *output.parents)):
        raise InputError(f"{output} is a file, or inside one: set `output` to a new or empty folder.")
    with explained(output):
        output.mkdir(parents=True, exist_ok=True)
        if not (output / MARKER).exists() and any(not entry.name.startswith(".") for entry in output.iterdir()):
            raise InputError(f"{output} holds other files: set `output` to a new or empty folder.")
        (output / MARKER).touch()
    try:
        with FileLock(output / ".busy", blocking=False):
            yield
    except Timeout:
        raise InputError(f"Another batch is writing to {output}: wait for it, or set another `output`.") from None
