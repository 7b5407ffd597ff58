"""Finds the engine, and keeps the one copy of its server that this Blender runs."""

import os
import shutil

import bpy

from . import install, settings, tasks
from .client import Client, Job
from .core import errors, messages

_client: Client | None = None


def locate() -> str:
    """The path of the `splatpick` executable."""
    if choice := chosen():
        origin, path = choice
        if found := shutil.which(path):
            return found
        raise errors.InputError(f"{origin} is {path}, which is not a program: set it to the splatpick executable.")
    state = install.state()
    if state is install.State.READY:
        return str(install.executable())
    if state is install.State.OUTDATED:
        raise errors.InputError("This version of the add-on needs a new engine: press Update Engine in the sidebar.")
    if found := shutil.which("splatpick"):
        return found
    raise errors.InputError("Splatpick's engine was not found: install it with Install Engine in the sidebar.")


def chosen() -> tuple[str, str] | None:
    """Where the user has named an engine of their own, and its path."""
    choices = {
        "SPLATPICK_ENGINE": os.environ.get("SPLATPICK_ENGINE"),
        "Engine in the add-on's preferences": bpy.path.abspath(settings.preferences().engine),
    }
    return next(((origin, path) for origin, path in choices.items() if path), None)


def available() -> str | None:
    try:
        return locate()
    except errors.InputError:
        return None


def submit(request: messages.Request) -> Job:
    """Start a job, and first the server if it is not running or its settings have changed."""
    global _client
    wanted = locate(), environment()
    if not (_client and _client.alive and ((_client.executable, _client.environment) == wanted or _client.jobs)):
        stop_server()
        _client = Client(*wanted)
    return _client.submit(request)


def jobs(kind: type[messages.Request]) -> list[Job]:
    """The unfinished jobs of one kind."""
    return [job for job in _client.jobs.values() if isinstance(job.request, kind)] if _client else []


def stop_server() -> None:
    global _client
    if _client:
        _client.close()
    _client = None


def stop() -> None:
    """End every process that the add-on has started."""
    stop_server()
    tasks.stop()


def environment() -> dict[str, str]:
    # These would point the engine's Python at Blender's libraries.
    variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    # Whoever sets SPLATPICK_ENGINE runs the engine as they would in a terminal.
    if not (bpy.app.online_access or os.environ.get("SPLATPICK_ENGINE")):
        variables["HF_HUB_OFFLINE"] = "1"
    return variables | {"PYTHONUTF8": "1"}
