"""Jobs on a Ray cluster whose nodes share their storage. A job whose worker dies resumes on another."""

import logging
import os
import socket
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from ..core.errors import InputError, SplatpickError
from ..core.events import Notice, Reporter
from .jobs import Job, Result
from .work import attempt, failure

TRIES = 3  # workers that may die of one job, or in a row before they start
PATIENCE = 60  # seconds


class Worker:
    """Holds one GPU, or one node's cores, and its models, for as long as jobs are waiting."""

    def place(self) -> str:
        return f"{socket.gethostname()}, process {os.getpid()}"

    def attempt(self, job: Job) -> Result:
        return attempt(job)


def share_of_a_job(nodes: list[dict[str, float]]) -> dict[str, float]:
    """One GPU with its part of the cores if any node has GPUs, else a node's cores: as much as the smallest offers."""
    if with_gpus := [node for node in nodes if node.get("GPU", 0) >= 1]:
        return {"num_gpus": 1, "num_cpus": min(node.get("CPU", 0) // node["GPU"] for node in with_gpus)}
    return {"num_gpus": 0, "num_cpus": min((node["CPU"] for node in nodes if node.get("CPU")), default=1)}


def run_on_cluster(address: str, jobs: list[Job], report: Reporter) -> Generator[Result]:
    with _connected(address) as ray:
        share = share_of_a_job([node["Resources"] for node in ray.nodes() if node["Alive"]])
        report(Notice(f"Each job gets {share['num_cpus']:g} cores and {'one' if share['num_gpus'] else 'no'} GPU."))
        workers = ray.remote(**share)(Worker)
        waiting, deaths, false_starts = deque(jobs), Counter[str](), 0
        # By the reference to each pending answer. A worker with no job has been asked for its place.
        calls: dict[Any, tuple[Any, Job | None]] = {}
        while waiting or any(job for _, job in calls.values()):
            # One worker always queues for room, which takes up nodes that join later. Only running ones get jobs.
            if waiting and all(job for _, job in calls.values()):
                worker = workers.remote()
                calls[worker.place.remote()] = worker, None
            if not any(job for _, job in calls.values()) and not ray.wait(list(calls), timeout=PATIENCE)[0]:
                report(Notice("Waiting until a node has room for a job.", warning=True))
            [call], _ = ray.wait(list(calls))
            worker, job = calls.pop(call)
            try:
                answer = ray.get(call)
            except ray.exceptions.RayError as error:
                ray.kill(worker)
                if not job:
                    if (false_starts := false_starts + 1) == TRIES:
                        raise SplatpickError(f"Workers do not start: is Splatpick on every node? {error}") from None
                    continue
                deaths[job.name] += 1
                if deaths[job.name] < TRIES:
                    report(Notice(f"{job.name}: its worker died, so it will resume on another", warning=True))
                    waiting.appendleft(job)
                else:
                    yield failure(job, f"{TRIES} workers died of it, perhaps for lack of memory.")
                continue
            if job:
                yield answer
            # After some errors, CUDA fails until its process ends.
            if not waiting or (job and answer.status == SplatpickError.status):
                ray.kill(worker)
            elif job:
                calls[worker.place.remote()] = worker, None
            else:
                job, false_starts = waiting.popleft(), 0
                report(Notice(f"{job.name}: started on {answer}"))
                calls[worker.attempt.remote(job)] = worker, job


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    # Under `uv run`, Ray would otherwise upload the working folder, captures and all.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    try:
        import ray
    except ModuleNotFoundError:
        raise InputError(
            '--cluster needs Ray: in a clone, run `uv sync --extra ray` or `pip install ".[ray]"`.'
        ) from None
    if address != "auto":
        _knock(address)
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise SplatpickError(
            f"Could not join the Ray cluster at {address}: run this on one of its nodes. {error}"
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()  # which ends the workers


def _knock(address: str) -> None:
    """Ray tries a wrong address for minutes, and takes "local" as an order to start a cluster."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port and parts.netloc == address):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise InputError(f"{address!r} is no cluster's address: give HOST:PORT of its head, or auto.") from None
    except OSError as error:
        raise InputError(f"No Ray cluster answers at {address} ({error}): check the address.") from None
