"""Finds the engine, and keeps the one copy of it that this Blender runs."""

import os
import shutil

import bpy

from . import settings
from .client import Client, Job
from .core import errors, messages

_client: Client | None = None


def locate() -> str:
    """The path of the `splatpick` executable."""
    choices = {
        "SPLATPICK_ENGINE": os.environ.get("SPLATPICK_ENGINE"),
        "Engine in the add-on's preferences": bpy.path.abspath(settings.preferences().engine),
    }
    for origin, choice in choices.items():
        if choice:
            if found := shutil.which(choice):
                return found
            raise errors.InputError(
                f"{origin} is {choice}, which is not a program: set it to the splatpick executable."
            )
    if found := shutil.which("splatpick"):
        return found
    raise errors.InputError("Splatpick's engine was not found: install it, and set Engine in the add-on's preferences.")


def submit(request: messages.Request) -> Job:
    """Start a job, and first the engine if it is not running or another has been chosen."""
    global _client
    executable = locate()
    if not (_client and _client.alive and (_client.executable == executable or _client.jobs)):
        stop()
        _client = Client(executable, _environment())
    return _client.submit(request)


def jobs(kind: type[messages.Request]) -> list[Job]:
    """The unfinished jobs of one kind."""
    return [job for job in _client.jobs.values() if isinstance(job.request, kind)] if _client else []


def stop() -> None:
    global _client
    if _client:
        _client.close()
    _client = None


def _environment() -> dict[str, str]:
    # These would point the engine's Python at Blender's libraries.
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
