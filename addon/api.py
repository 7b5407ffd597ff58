"""What the operators do, as plain functions for scripts. Failures are raised as `SplatpickError`."""

from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Context, Object

from . import engine, extraction, importing, links, settings
from .client import Job
from .core import answers, errors, messages, scene


def start_build(capture: Path, directory: Path, preset: str | None = None) -> Job:
    if engine.jobs(messages.Build):
        raise errors.InputError("A build is running already: wait for it, or cancel it.")
    return engine.submit(messages.Build(str(capture.resolve()), str(directory.resolve()), preset))


def build(context: Context, capture: Path, directory: Path, preset: str | None = None) -> Object:
    """Build a scene and open it."""
    start_build(capture, directory, preset).result(messages.Built)
    return open_scene(context, directory)


def cancel_build() -> None:
    for job in engine.jobs(messages.Build):
        job.cancel()


def open_scene(context: Context, directory: Path) -> Object:
    """Load a scene folder, and return the object with its splats. If those are here already, only link them to it."""
    built = scene.open_scene(directory)
    link = links.Link(built.uuid, directory.resolve())
    for member in links.members(context.scene, link.build):
        links.attach(member, link)
    uncut = (target for target in links.splat_objects(context.scene, link.build) if target.get(links.EXTRACTED) is None)
    splats = next(uncut, None) or importing.add_scene(context.scene, built, link)
    settings.of(context.scene).build = link.build
    _select(context, [splats])
    return splats


def start_find(context: Context, text: str) -> Job:
    if not text.strip():
        raise errors.InputError("Type what to look for, such as “green apple”.")
    link = current_link(context)
    return engine.submit(messages.Find(str(link.directory), link.build, text.strip()))


def find(context: Context, text: str) -> answers.Answer:
    return start_find(context, text).result(answers.Answer)


def extract(context: Context, text: str) -> list[Object]:
    """Make each match an object of its own, and select them. Returns none if nothing matches."""
    answer = find(context, text)
    return extract_objects(context, current_link(context), answer.object_ids, answer.text) if answer.matches else []


def extract_objects(context: Context, link: links.Link, object_ids: Sequence[int], name: str) -> list[Object]:
    """Make these objects of a build Blender objects of their own, and select them."""
    if context.mode != "OBJECT":
        raise errors.InputError("Switch to Object Mode to extract.")
    built = _open_linked(link)
    if unknown := [object_id for object_id in object_ids if not 0 <= object_id < len(built.tree)]:
        raise errors.InputError(f"The scene in {link.directory} has no object {unknown[0]}.")
    context.view_layer.update()  # a script may have just moved something
    pieces = extraction.extract(links.splat_objects(context.scene, link.build), built.tree, object_ids, name)
    if not pieces:
        raise errors.InputError(f"The splats of “{name}” have been deleted from this Blender scene.")
    _select(context, pieces)
    return pieces


def current_link(context: Context) -> links.Link:
    if link := links.current(context):
        return link
    raise errors.InputError("There is no Splatpick scene here: build or open one first.")


def resolve(path: str) -> Path:
    """A path as Blender's fields hold it, where // is the .blend's folder."""
    return Path(bpy.path.abspath(path)).expanduser().resolve()


def _open_linked(link: links.Link) -> scene.Scene:
    built = scene.open_scene(link.directory)
    if built.uuid != link.build:
        raise errors.InputError(f"{link.directory} was built again since it was opened: open it again.")
    return built


def _select(context: Context, chosen: list[Object]) -> None:
    if context.mode != "OBJECT":  # a build can end while the user edits something else
        return
    layer = context.view_layer
    layer.update()
    for target in list(layer.objects.selected):
        target.select_set(False)
    for target in reversed(chosen):
        if layer.objects.get(target.name) == target:  # not so in an excluded collection
            target.hide_set(False)
            target.select_set(True)
            layer.objects.active = target
