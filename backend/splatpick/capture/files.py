"""Finding photos on disk, and naming them."""

import os
import re
import unicodedata
from functools import cached_property
from pathlib import Path, PureWindowsPath

from splatpick.core import limits
from splatpick.core.scene import is_scene_folder

from .solves import Photo

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".heic", ".heif", ".avif", ".webp", ".bmp"}
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".mxf"}
PHOTO_FOLDERS = ("images", "images_2", "images_4", "images_8")  # largest first
# What archivers, file servers and other reconstruction tools leave beside the photos
_BY_PRODUCTS = re.compile(r"__MACOSX|@eaDir|(masks?|depths?|normals?)(_\d+)?|thumbnails", re.IGNORECASE)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts 2.jpg before 10.jpg."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name.casefold()))], name


def list_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """The files of these kinds in a folder and below it, in natural order."""
    found: list[Path] = []
    seen: set[Path] = set()  # links can form a loop
    for parent, children, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen or (here != folder and is_scene_folder(here)):
            children.clear()
            continue
        seen.add(here.resolve())
        children[:] = sorted(name for name in children if name[0] != "." and not _BY_PRODUCTS.fullmatch(name))
        found += [here / name for name in names if name[0] != "." and Path(name).suffix.lower() in suffixes]
        limits.check_photos(len(found), folder)
    return sorted(filter(Path.is_file, found), key=lambda path: natural_key(path.as_posix()))


def named(root: Path, path: Path) -> Photo:
    """A photo, named by its path from the capture's folder. The name never leads out of a folder."""
    parts = path.relative_to(root).parts if path.is_relative_to(root) else (path.name,)
    return Photo("/".join(part for part in parts if part != ".."), path)


class PhotoIndex:
    """The photos of a capture, found by the names that a solve gives them."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def paths(self) -> list[Path]:
        return self._listing[1]

    def find(self, name: str) -> Photo | None:
        """Allows for a solve made on another system, and for photos that were converted or scaled down since."""
        name = name.replace("\\", "/")
        if "/" in name:  # a path from the solve's folder, which may lead anywhere
            for suffix in ("", ".png", ".jpg"):
                if (self.root / (name + suffix)).is_file():
                    return named(self.root, self.root / (name + suffix))
        listed = PureWindowsPath(_folded(name))  # knows both kinds of absolute path
        for start, part in enumerate(listed.parts):
            tail = "/".join(listed.parts[start:])
            if path := self._by_name.get(tail) or self._by_name.get(_stem(tail)):
                return named(self.root, path)
            if not listed.anchor and part not in ("..", *PHOTO_FOLDERS):
                break  # another folder may hold a different photo of the same name
        return None

    @cached_property
    def _listing(self) -> tuple[Path, list[Path]]:
        """The first of the usual folders that holds photos, and those photos."""
        folders = [self.root / name for name in (*PHOTO_FOLDERS, "colmap/images", ".")]
        listings = ((folder, list_files(folder, PHOTO_SUFFIXES)) for folder in folders)
        return next((listing for listing in listings if listing[1]), (self.root, []))

    @cached_property
    def _by_name(self) -> dict[str, Path]:
        folder, paths = self._listing
        # A solve names photos from their own folder, which may have any name.
        roots = [Path(os.path.commonpath([path.parent for path in paths])), folder] if paths else []
        names = {_folded(path.relative_to(root).as_posix()): path for root in roots for path in paths}
        return {_stem(name): path for name, path in names.items()} | names


def _folded(name: str) -> str:
    name = name.encode(errors="surrogateescape").decode(errors="replace")  # as an ASCII locale lists accents
    return unicodedata.normalize("NFC", name).casefold()  # macOS stores accents decomposed


def _stem(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix in PHOTO_SUFFIXES else name
