"""`blender -c splatpick`: from a capture or a scene to a .blend, splat files and pictures, with no script."""

import argparse
import json
import sys
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object

from . import api, display, engine, links, photos, shooting
from .core import answers, errors, events, export, files, records, scene
from .editing import api as editing

type Report = dict[str, Any]

_handles: list[Any] = []


def attach() -> None:
    _handles.append(bpy.utils.register_cli_command("splatpick", main))


def detach() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())


def main(words: list[str]) -> int:
    """Returns the exit status. The JSON report is the last line that it prints."""
    try:
        options = _parser().parse_intermixed_args(words)
    except SystemExit as stop:  # after the help, or a usage message
        return int(stop.code or 0)
    report: Report = {"status": 0, "error": None, "scene": None, "blend": None, "pictures": [], "texts": []}
    try:
        _run(options, report)
    except (Exception, KeyboardInterrupt) as error:  # Blender's own status for these, 1, would read as "no match"
        _fail(report, error)
    finally:
        engine.stop()
    try:
        if options.report:
            records.write_json(options.report, report)
    except OSError as error:
        _fail(report, error)
    print(json.dumps(report), flush=True)
    return report["status"]


def _parser() -> argparse.ArgumentParser:
    def path(word: str) -> Path:
        return Path(word).absolute()

    def number(word: str) -> int:
        if int(word) < 1:
            raise ValueError(word)
        return int(word)

    def views(word: str) -> list[int] | None:
        return None if word == "all" else list(dict.fromkeys(map(number, word.split(","))))

    parser = argparse.ArgumentParser(
        "blender -c splatpick",
        description="Build or open a scene, extract what the texts match, and save, export and render the result.",
        epilog="Exit status: 0 done, 1 some text matched nothing, 2 bad input, 3 any other failure.",
    )
    add = parser.add_argument
    add("source", type=path, metavar="CAPTURE|SCENE", help="what `splatpick build` takes, or a folder that it wrote")
    add("texts", nargs="*", metavar="TEXT", help='what to extract, such as "green apple"')
    add("--scene", type=path, metavar="DIR", help="where to build a capture (default: beside it)")
    add("--preset", metavar="NAME", help="draft, standard (a CPU's default), full (a GPU's) or paper")
    add("--blend", type=path, metavar="FILE", help="save the scene, with each match as an object")
    add("--export", type=path, metavar="DIR", help="write each text's matches to DIR/TEXT.ply")
    add("--format", choices=[suffix[1:] for suffix in export.WRITERS], default="ply", help="of those files")
    add("--render", type=path, metavar="DIR", help="write DIR/PHOTO.png, and each text alone to DIR/PHOTO/TEXT.png")
    add("--views", type=views, default=[1], metavar="1,5|all", help="the photos to render from (default: 1)")
    add("--samples", type=number, default=32, metavar="N", help="Cycles' samples (default: 32)")
    add("--size", type=number, default=100, metavar="PERCENT", help="of the cameras' resolution (default: 100)")
    add("--report", type=path, metavar="FILE", help="write the JSON report here too")
    return parser


def _fail(report: Report, error: BaseException) -> None:
    if not isinstance(error, errors.SplatpickError | OSError | KeyboardInterrupt):
        traceback.print_exception(error)
    report["status"] = getattr(error, "status", errors.SplatpickError.status)
    report["error"] = str(error) or type(error).__name__
    print(report["error"], file=sys.stderr)


def _run(options: argparse.Namespace, report: Report) -> None:
    """Fills the report as it goes, so that after a failure it says what was written."""
    _check(options)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)  # or the start-up file's cube would be in it
    context = bpy.context
    link = _load(context, options)
    report["scene"] = str(link.directory)
    cameras = _cameras(context, link, options.views) if options.render else []

    found = [api.find(context, text) for text in dict.fromkeys(options.texts)]
    pieces = _extract(context, link, [answer for answer in found if answer.matches])
    entries: dict[str, Report] = {}
    for answer in found:
        objects = [piece.name for piece in pieces.get(answer.text, [])]
        entries[answer.text] = asdict(answer) | {"objects": objects, "file": None, "pictures": []}
    report["texts"] = list(entries.values())
    report["status"] = 0 if len(pieces) == len(found) else errors.NoMatchError.status

    display.match_photos(context)
    shooting.set_up(context.scene, options.samples, options.size)
    if options.blend:
        options.blend.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(options.blend))
        report["blend"] = str(options.blend)
    names = dict(zip(pieces, files.file_names(list(pieces))))
    for text, name in names.items() if options.export else ():
        editing.export(context, path := options.export / f"{name}.{options.format}", pieces[text])
        entries[text]["file"] = str(path)
    for camera, photo in zip(cameras, files.file_names([camera.name for camera in cameras])):
        report["pictures"].append(str(shooting.shoot(context.scene, camera, options.render / f"{photo}.png")))
        for text, name in names.items():
            path = shooting.shoot(context.scene, camera, options.render / photo / f"{name}.png", pieces[text])
            entries[text]["pictures"].append(str(path))


def _check(options: argparse.Namespace) -> None:
    """What would otherwise fail only after the build."""
    if not all(text.strip() for text in options.texts):
        raise errors.InputError("A text is empty: name something, such as “green apple”.")
    if options.blend and (options.blend.suffix.lower() != ".blend" or options.blend.is_dir()):
        raise errors.InputError(f"Cannot save to {options.blend}: name a file that ends in .blend.")
    for folder in filter(None, (options.export, options.render, options.blend and options.blend.parent)):
        if any(path.is_file() for path in (folder, *folder.parents)):
            raise errors.InputError(f"{folder} is a file, or inside one: name a folder.")
    if options.render and options.render.resolve().is_relative_to(options.source.resolve()):
        raise errors.InputError(f"{options.render} lies in {options.source}: render into a folder outside it.")
    if (options.scene or options.preset) and scene.is_scene_folder(options.source):
        raise errors.InputError(f"{options.source} is built already: leave out --scene and --preset.")


def _load(context: Context, options: argparse.Namespace) -> links.Link:
    stages: set[str] = set()

    def say(event: events.Event) -> None:
        if isinstance(event, events.Notice):
            print(event.text, file=sys.stderr)
        elif isinstance(event, events.Progress) and event.stage not in stages:
            stages.add(event.stage)
            print(event.stage, file=sys.stderr)

    if scene.is_scene_folder(options.source):
        api.load(context, options.source, say)
    else:
        directory = options.scene or api.default_directory(options.source.resolve())
        api.build(context, options.source, directory, options.preset, say)
    return api.current_link(context)


def _cameras(context: Context, link: links.Link, numbers: list[int] | None) -> list[Object]:
    cameras = photos.cameras_of(context.scene, link.build)
    if numbers and max(numbers) > len(cameras):
        raise errors.InputError(f"There is no view {max(numbers)}: {link.directory} has 1 to {len(cameras)}.")
    return [cameras[number - 1] for number in numbers] if numbers else cameras


def _extract(context: Context, link: links.Link, found: list[answers.Answer]) -> dict[str, list[Object]]:
    """Each text's objects. They are gathered after all the cutting, as one text may name a part of another's match."""
    api.extract_answers(context, link, found)
    return {answer.text: api.extract_objects(context, link, answer.object_ids, answer.text) for answer in found}
