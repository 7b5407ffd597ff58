"""What the operators do, as plain functions for scripts. Failures are raised as `SplatpickError`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from . import (
    assets,
    engine,
    extraction,
    highlight,
    importing,
    install,
    links,
    measuring,
    photos,
    picking,
    results,
    returning,
    settings,
    tasks,
    viewport,
)
from .client import Job
from .core import answers, errors, look, messages, objects, scene
from .work import Work


class Fitting(tasks.Task):
    """The engine's `fit-look`."""


def start_install() -> install.Installing:
    if engine.jobs(messages.Build):
        raise errors.InputError("A build is running: wait for it, or cancel it.")
    engine.stop_server()
    return install.start(engine.environment())


def start_build(capture: Path, directory: Path, preset: str | None = None) -> Job:
    if building():
        raise errors.InputError("A build is running already: wait for it, or cancel it.")
    return engine.submit(messages.Build(str(capture.resolve()), str(directory.resolve()), preset))


def build(context: Context, capture: Path, directory: Path, preset: str | None = None) -> Object:
    """Build a scene and open it."""
    start_build(capture, directory, preset).result(messages.Built)
    if fitting := start_fit(context, directory):
        fitting.result(tasks.Finished)
    return open_scene(context, directory)


def building() -> list[Work]:
    return [*engine.jobs(messages.Build), *tasks.running(Fitting)]


def cancel_build() -> None:
    for work in building():
        work.cancel()


def default_directory(capture: Path) -> Path:
    return capture.parent / f"{capture.stem}.splatpick"


def start_fit(context: Context, directory: Path) -> Fitting | None:
    """Fit a scene to Blender's way of drawing splats, if it is about to be loaded and has not been fitted."""
    built = scene.open_scene(directory)
    if _uncut(context, built.uuid) or look.stored_look(directory, built) or not look.has_photos(directory, built):
        return None
    command = [engine.locate(), "fit-look", "--events", str(directory.resolve())]
    return Fitting([tasks.Step("Fitting Blender's look", command)], engine.environment())


def open_scene(context: Context, directory: Path) -> Object:
    """Load a scene folder, and return the object with its splats. If those are here already, only link them to it."""
    built = scene.open_scene(directory)
    link = links.Link(built.uuid, directory.resolve())
    _relink(context, link)
    if not (splats := _uncut(context, link.build)):
        splats = importing.add_scene(context.scene, built, link, look.stored_look(directory, built))
        if built.views:
            viewport.stand_at(context, photos.pose(built.views[0].camera, built.upright))
    settings.of(context.scene).build = link.build
    select(context, [splats])
    return splats


def locate(context: Context, directory: Path) -> None:
    """Tell the current build where its scene folder is now."""
    link = current_link(context)
    if scene.current_build(directory) != link.build:
        raise errors.InputError(
            f"{directory} holds another build than “{link.directory.stem}”: pick that one's folder."
        )
    _relink(context, links.Link(link.build, directory.resolve()))


def set_scale(context: Context, link: links.Link, first: Vector, second: Vector, distance: float) -> float:
    """Scale a build so that two points of the world come to lie this far apart. Returns the factor."""
    if (apart := (Vector(first) - Vector(second)).length) < 1e-6 or distance <= 0:
        raise errors.InputError("Pick two different points, and give a distance above zero.")
    context.view_layer.update()
    viewport.follow(context, measuring.rescale(links.members(context.scene, link.build), distance / apart))
    context.view_layer.update()
    return distance / apart


def split_texts(text: str) -> list[str]:
    if texts := [part.strip() for part in re.split("[,，、]", text) if part.strip()]:
        return list(dict.fromkeys(texts))
    raise errors.InputError("Type what to look for, such as “green apple”.")


def start_find(context: Context, text: str) -> Job:
    if not text.strip():
        raise errors.InputError("Type what to look for, such as “green apple”.")
    link = current_link(context)
    _require_folder(link)
    return engine.submit(messages.Find(str(link.directory), link.build, text.strip()))


def find(context: Context, text: str) -> answers.Answer:
    return start_find(context, text).result(answers.Answer)


def extract(context: Context, text: str, copy: bool = False) -> list[Object]:
    """Make each match of each comma-separated text an object of its own, and select them. There may be none."""
    found = [find(context, each) for each in split_texts(text)]
    return extract_answers(context, current_link(context), found, copy)[0]


def extract_answers(
    context: Context, link: links.Link, found: Sequence[answers.Answer], copy: bool = False
) -> tuple[list[Object], list[str]]:
    """The objects, and why any text with matches gave none. If that leaves no object at all, the reason is raised."""
    pieces: list[Object] = []
    failures: list[errors.InputError] = []
    for answer in found:
        try:
            pieces += extract_objects(context, link, answer.object_ids, answer.text, copy) if answer.matches else []
        except errors.InputError as error:  # what was cut so far must still become an undo step
            failures.append(error)
    if failures and not pieces:
        raise failures[0]
    if pieces := list(dict.fromkeys(pieces)):
        select(context, pieces)
    return pieces, [str(error) for error in failures]


def extract_objects(
    context: Context, link: links.Link, object_ids: Sequence[int], name: str, copy: bool = False
) -> list[Object]:
    """Make these objects of a build Blender objects of their own, and select them."""
    if context.mode != "OBJECT":
        raise errors.InputError("Switch to Object Mode to extract.")
    built = _open_linked(link)
    if unknown := [object_id for object_id in object_ids if not 0 <= object_id < len(built.tree)]:
        raise errors.InputError(f"The scene in {link.directory} has no object {unknown[0]}.")
    context.view_layer.update()  # a script may have just moved something
    pieces = extraction.extract(links.splat_objects(context.scene, link.build), built.tree, object_ids, name, copy)
    if not pieces:
        raise errors.InputError(f"The splats of “{name}” have been deleted from this Blender scene.")
    select(context, pieces)
    return pieces


def selected_pieces(context: Context) -> list[Object]:
    """The selected objects that were extracted."""
    selected = context.view_layer.objects.selected
    return [each for each in selected if links.EXTRACTED in each and links.of(each) and links.holds_splats(each)]


def put_back(context: Context, piece: Object) -> Object:
    """Return an extracted object's splats to where they were cut from, and return the object that has them now."""
    link = links.of(piece)
    others = [other for other in links.splat_objects(context.scene, link.build) if other != piece]
    home = returning.put_back(piece, others, _open_linked(link))
    select(context, [home])
    return home


def mark_as_asset(piece: Object) -> None:
    assets.mark(piece)


def browse(context: Context) -> None:
    """List all objects in the sidebar."""
    link = current_link(context)
    results.browse(link, _open_linked(link))


def pick(context: Context, origin: Vector, direction: Vector) -> int | None:
    """Make the object on this ray the sidebar's active row, and return its ID."""
    hit = picking.pick(context, Vector(origin), Vector(direction))
    if not hit:
        return None
    link = links.of(hit.target)
    built = _open_linked(link)
    if not 0 <= hit.object_id < len(built.tree):
        return None
    if links.current(context) != link:
        select(context, [hit.target])
    # Start from the outermost thing: a click on a mug's handle means the mug, but not the table.
    lineage = built.tree.lineages[hit.object_id]
    object_id = next((node for node in reversed(lineage) if built.bags.traits.things[node]), hit.object_id)
    results.go_to(link, built, object_id, hit.object_id)
    return object_id


def step(context: Context, up: bool) -> int | None:
    """Go from the active row to its whole, or to a part: the one last picked or left, else the largest."""
    link, row = _active_row(context)
    built = _open_linked(link)
    lineages, trail = built.tree.lineages, results.shown().trail
    if not (0 <= trail < len(lineages) and row.object_id in lineages[trail]):
        trail = row.object_id
    if up:
        object_id = int(built.tree.parents[row.object_id])
    else:
        parts, counts = built.tree.parts(row.object_id).tolist(), built.tree.counts(built.object_ids)
        object_id = max(parts, key=lambda part: (part in lineages[trail], counts[part]), default=objects.NONE)
    if object_id == objects.NONE:
        return None
    results.go_to(link, built, object_id, trail)
    return object_id


def frame(context: Context) -> None:
    """Fill the viewport with the active row's object."""
    link, row = _active_row(context)
    _require_folder(link)
    context.view_layer.update()
    if not (groups := highlight.points(context, link, row.object_id)):
        raise errors.InputError(f"“{row.name}” is hidden, or has been deleted.")
    viewport.frame(context, *highlight.bounds(np.concatenate(groups)))


def current_link(context: Context) -> links.Link:
    if link := links.current(context):
        return link
    raise errors.InputError("There is no Splatpick scene here: build or open one first.")


def select(context: Context, chosen: list[Object]) -> None:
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


def resolve(path: str) -> Path:
    """A path as Blender's fields hold it, where // is the .blend's folder."""
    return Path(bpy.path.abspath(path)).expanduser().resolve()


def _active_row(context: Context) -> tuple[links.Link, Any]:
    link = current_link(context)
    if row := results.active(link):
        return link, row
    raise errors.InputError("Search, browse or pick an object first.")


def _uncut(context: Context, build: str) -> Object | None:
    return next((each for each in links.splat_objects(context.scene, build) if links.EXTRACTED not in each), None)


def _relink(context: Context, link: links.Link) -> None:
    for member in bpy.data.objects:
        if member.get(links.BUILD) == link.build and member.is_editable:
            links.attach(member, link)
    photos.find_again()


def _require_folder(link: links.Link) -> None:
    if not link.directory.is_dir():
        raise errors.InputError(f"There is no scene folder at {link.directory}: press Locate in the sidebar.")


def _open_linked(link: links.Link) -> scene.Scene:
    _require_folder(link)
    built = scene.open_scene(link.directory)
    if built.uuid != link.build:
        raise errors.InputError(f"{link.directory} was built again since it was opened: open it again.")
    return built
