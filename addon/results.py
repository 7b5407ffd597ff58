"""The last search's answer and thumbnails, for the sidebar. Kept out of the .blend and its undo stack."""

import bpy.utils.previews

from .core import answers, scene
from .links import Link

_last: tuple[str, answers.Answer] | None = None  # with its build's UUID
_thumbnails: bpy.utils.previews.ImagePreviewCollection | None = None


def keep(link: Link, answer: answers.Answer) -> None:
    global _last, _thumbnails
    clear()
    _last = link.build, answer
    _thumbnails = bpy.utils.previews.new()
    for object_id in {match.object_id for match in (*answer.matches, *answer.nearest)}:
        path = scene.thumbnail_path(scene.build_folder(link.directory, link.build), object_id)
        if path.is_file():
            _thumbnails.load(str(object_id), str(path), "IMAGE")


def answer(link: Link) -> answers.Answer | None:
    return _last[1] if _last and _last[0] == link.build else None


def icon(object_id: int) -> int:
    """The icon ID of an object's thumbnail, or 0."""
    preview = _thumbnails.get(str(object_id)) if _thumbnails else None
    return preview.icon_id if preview else 0


def clear() -> None:
    global _last, _thumbnails
    if _thumbnails is not None:
        bpy.utils.previews.remove(_thumbnails)
    _last = _thumbnails = None
