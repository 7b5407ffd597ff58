"""From any kind of capture to placed views and their undistorted photos."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from splatpick.core import limits
from splatpick.core.cameras import View
from splatpick.core.capture import Capture
from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Reporter
from splatpick.core.parallel import in_parallel
from splatpick.core.scene import photo_path

from . import colmap, lenses, solver, sources, transforms
from .diagnosis import FEWEST_PHOTOS, imported_fault
from .files import named, natural_key
from .photos import UNREADABLE, read_photo
from .solves import Shot, Solve


def load_capture(path: Path, folder: Path, max_side: int, report: Reporter) -> Capture:
    """Place the capture's photos, and write each one, undistorted, to `photo_path(folder, its index)`."""
    source = sources.identify(path)
    photo_path(folder, 0).parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".scratch-", dir=folder) as name:
        scratch = Path(name)
        match source:
            case sources.Photos(index):
                solve = solver.solve([named(path, photo) for photo in index.paths], path, scratch, report)
            case sources.Video(file):
                from .video import extract_frames  # only here, as GPU hosts lack PyAV

                solve = solver.solve(extract_frames(file, scratch, report), file, scratch, report)
            case sources.Colmap(models, index):
                solve = colmap.read_solve(models, index, report)
            case sources.Transforms(file, index):
                solve = transforms.read_solve(file, index, report)
        views = _write_photos(solve, folder, scratch, max_side, report)
    if len(views) < FEWEST_PHOTOS:
        raise InputError(f"Only {len(views)} of the {solve.offered} photos of {path} can be found and used.")
    sound = (np.abs(solve.points) < limits.FARTHEST).all(1) & np.isfinite(solve.colours).all(1)
    capture = Capture(views, solve.points[sound].astype(np.float32), solve.colours[sound].clip(0, 1).astype(np.float32))
    if not solve.ours and (cause := imported_fault(capture, solve.offered - solve.unplaced, solve.offered)):
        raise InputError(f"Cannot use the {solve.offered} photos of {path}, as {cause}.")
    report(Notice(f"{len(views)} of {solve.offered} photos placed.", warning=len(views) < 0.8 * solve.offered))
    return capture


def read_views(folder: Path) -> list[View]:
    """The cameras of a COLMAP model, at full size. It needs no image files."""
    models = colmap.find_models(folder)
    if not models:
        raise InputError(f"There is no COLMAP model (cameras and images, as .txt or .bin) at {folder}.")
    _, model = colmap.read_largest(models)
    views = [
        View(name.replace("\\", "/"), lenses.undistorted_camera(lens, pose), lens)
        for name, (lens, pose) in model.cameras.items()
    ]
    return sorted(views, key=lambda view: natural_key(view.name))


def _write_photos(solve: Solve, folder: Path, scratch: Path, max_side: int, report: Reporter) -> list[View]:
    shots = sorted(solve.shots, key=lambda shot: natural_key(shot.photo.name))

    def write(number: int) -> View | Notice:
        return _write_photo(shots[number], solve.ours, scratch / f"{number}.png", max_side)

    views: list[View] = []
    for number, result in enumerate(in_parallel(write, range(len(shots)), "Preparing photos", report)):
        if isinstance(result, Notice):
            report(result)
        else:  # a view's index is known only once those before it have been read
            (scratch / f"{number}.png").replace(photo_path(folder, len(views)))
            views.append(result)
    return views


def _write_photo(shot: Shot, upright: bool, target: Path, max_side: int) -> View | Notice:
    """The shot's view, or the reason why it has none."""
    photo, solved = shot.photo, (shot.lens.width, shot.lens.height)
    try:
        image, size = read_photo(photo.path, math.ceil(1.25 * max_side), None if upright else solved)
    except UNREADABLE:
        return Notice(f"Skipped {photo.name}, which cannot be read.", warning=True)
    rounding = 2 / min(*size, *solved)  # what scaling to whole pixels can do to the shape
    if not math.isclose(size[0] / size[1], solved[0] / solved[1], rel_tol=max(0.01, rounding)):
        shapes = f"it is {size[0]}×{size[1]}, but its camera is {solved[0]}×{solved[1]}"
        return Notice(f"Skipped {photo.name}: {shapes}.", warning=True)
    lens = lenses.resized_lens(shot.lens, *size)
    view = View(photo.name, lenses.undistorted_camera(lens, shot.pose).within(max_side), lens, photo.time)
    lenses.undistort(image, view).save(target, compress_level=1)
    return view
