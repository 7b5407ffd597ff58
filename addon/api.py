"""The add-on for scripts. docs/blender.md lists what is in `__all__`; the rest serves the operators.

Functions block until they are done, and raise failures as `SplatpickError`.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Context, Object
from mathutils import Vector

from . import adopting, engine, extraction, flows, importing, install, links, measuring, returning, tasks, viewport
from .assets import mark_as_asset
from .client import Job
from .core import answers, errors, events, messages, scene
from .core.errors import SplatpickError
from .importing import open_scene
from .links import required as current_link
from .selection import select

__all__ = [
    "SplatpickError",
    "build",
    "extract",
    "find",
    "install_engine",
    "load",
    "locate",
    "make_searchable",
    "mark_as_asset",
    "open_scene",
    "put_back",
    "set_scale",
]


def install_engine(report: events.Reporter = events.silent) -> None:
    (installing := start_install()).wait(report)
    installing.result(tasks.Finished)


def build(
    context: Context,
    capture: Path,
    directory: Path,
    preset: str | None = None,
    report: events.Reporter = events.silent,
    *,
    splats: Path | None = None,
) -> Object:
    """Build a scene and load it. `capture` may be a splat file, and `splats` one that was trained from it."""
    return flows.complete(flows.build(context, capture, directory, preset, splats), report)


def load(context: Context, directory: Path, report: events.Reporter = events.silent) -> Object:
    """`open_scene`, after fitting the scene to Blender's renderers if that was never done."""
    return flows.complete(flows.load(context, directory), report)


def make_searchable(
    context: Context,
    target: Object,
    directory: Path | None = None,
    preset: str | None = None,
    report: events.Reporter = events.silent,
) -> Object:
    """Build a scene from a splat object, and make that object its splats."""
    directory = directory or adopting.default_directory(target)
    return flows.complete(flows.make_searchable(context, target, directory, preset), report)


def start_install() -> install.Installing:
    if flows.running():
        raise errors.InputError("A build is running: wait for it, or cancel it.")
    engine.stop_server()
    return install.start(engine.environment())


def default_directory(capture: Path) -> Path:
    return capture.parent / f"{capture.stem}.splatpick"


def locate(context: Context, directory: Path) -> None:
    """Tell the current build where its scene folder is now."""
    link = current_link(context)
    if scene.current_build(directory) != link.build:
        raise errors.InputError(
            f"{directory} holds another build than “{link.directory.stem}”: pick that one's folder."
        )
    importing.relink(links.Link(link.build, directory.resolve()))


def set_scale(context: Context, first: Vector, second: Vector, distance: float) -> float:
    """Scale the current build so that two points of the world come to lie this far apart. Returns the factor."""
    if (apart := (Vector(first[:]) - Vector(second[:])).length) < 1e-6 or distance <= 0:
        raise errors.InputError("Pick two different points, and give a distance above zero.")
    context.view_layer.update()
    members = links.members(context.scene, current_link(context).build)
    viewport.follow(context, measuring.rescale(members, distance / apart))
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
    link.require_folder()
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
    built = link.open()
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
    return [each for each in selected if _is_piece(each)]


def _is_piece(target: Object) -> bool:
    return bool(links.has(target, links.EXTRACTED) and links.of(target) and links.holds_splats(target))


def put_back(context: Context, piece: Object) -> Object:
    """Return an extracted object's splats to where they were cut from, and return the object that has them now."""
    if not (_is_piece(piece) and (link := links.of(piece))):
        raise errors.InputError(f"“{piece.name}” was not extracted from a scene.")
    others = [other for other in links.splat_objects(context.scene, link.build) if other != piece]
    home = returning.put_back(piece, others, link.open())
    select(context, [home])
    return home


def resolve(path: str) -> Path:
    """A path as Blender's fields hold it, where // is the .blend's folder."""
    return Path(bpy.path.abspath(path)).expanduser().resolve()
