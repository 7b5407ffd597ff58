"""What the editing operators do, as functions for scripts. Each blocks until done, and raises `SplatpickError`."""

from pathlib import Path

from bpy.types import Context, Object

from ..core import events
from ..flows import complete
from . import filling, filming, proxies
from .baking import bake_transform, export
from .colouring import grade_of, recolour, reset_colour
from .compositing import set_holdout, set_up_compositing
from .proxies import set_role
from .selecting import add_points, drop_floaters, grow, merge, remove_points, save_corrections, shrink

__all__ = [
    "add_points", "bake_transform", "drop_floaters", "export", "fill", "grade_of", "grow", "make_proxy", "merge",
    "recolour", "remove", "remove_points", "reset_colour", "save_corrections", "set_holdout", "set_role",
    "set_up_compositing", "shrink", "video_camera", "write_mattes",
]  # fmt: skip


def remove(context: Context, pieces: list[Object], report: events.Reporter = events.silent) -> int:
    """Delete extracted objects, and fill beneath them. Returns how many had a surface to fill."""
    return complete(filling.removing(context, pieces), report)


def fill(context: Context, pieces: list[Object], cap: bool = True, report: events.Reporter = events.silent) -> int:
    """Fill where extracted objects stood, and close their bases. Given none, fill beneath all that were deleted."""
    return complete(filling.filling(context, pieces, cap), report)


def make_proxy(
    context: Context,
    target: Object | None = None,
    role: str = "CATCHER",
    collider: bool = True,
    sheet: bool = False,
    report: events.Reporter = events.silent,
) -> Object:
    """A mesh of a splat object, or else of the ground. `proxies.ROLES` has the roles."""
    return complete(proxies.meshing(context, target, role, collider, sheet), report)


def write_mattes(
    context: Context,
    text: str,
    folder: Path,
    source: str = "PHOTOS",
    video: Path | None = None,
    report: events.Reporter = events.silent,
) -> int:
    """Write a text's mattes into `folder`/TEXT, for the PHOTOS, the VIDEO or the scene's CAMERA."""
    return complete(filming.matting(context, text, folder, source, video), report)


def video_camera(context: Context, video: Path, report: events.Reporter = events.silent) -> Object:
    """An animated camera that matches the video that the scene was built from."""
    return complete(filming.tracking(context, video), report)
