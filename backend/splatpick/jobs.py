"""What a worker does for each kind of request. Each imports only what it needs, since torch is slow to load."""

from pathlib import Path

import numpy as np

from . import api
from .core import edits, records
from .core.corrections import open_corrected
from .core.errors import InputError
from .core.events import Reporter
from .core.messages import Build, Built, Edit, Edited, Fill, Matte, Proxy, Track
from .core.scene import Scene, current_build


def perform(request: Build | Edit, report: Reporter) -> Built | Edited:
    match request:
        case Build():
            return _build(request, report)
        case Fill():
            _fill(request, report)
        case Proxy():
            _proxy(request, report)
        case Track():
            _track(request, report)
        case Matte():
            _matte(request, report)
    return Edited()


def check_build(directory: Path, build: str) -> None:
    if current_build(directory) != build:
        raise InputError(f"{directory} was built again since it was opened: open it again.")


def _open(request: Edit) -> tuple[Path, Scene]:
    directory = Path(request.directory)
    check_build(directory, request.build)
    return directory, open_corrected(directory)


def _given[T](request: Edit, kind: type[T]) -> T:
    try:
        return records.load(edits.given(request.folder), kind)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"The edit's files in {request.folder} could not be read ({error}): try again.") from error


def _build(request: Build, report: Reporter) -> Built:
    scene = api.build(
        request.capture, request.directory, request.preset, device=request.device, splats=request.splats, report=report
    )
    return Built(scene.data.uuid)


def _fill(request: Fill, report: Reporter) -> None:
    from .edit.removal import mend_all

    holes = _given(request, edits.Holes)
    for number, mend in enumerate(mend_all(*_open(request), np.split(holes.rows, holes.ends[:-1]), holes.gone, report)):
        records.save(edits.made(request.folder, number), mend)


def _proxy(request: Proxy, report: Reporter) -> None:
    from .edit.meshing import sheet, solid

    model = _given(request, edits.Model)
    mesh = sheet(model.splats, model.up) if request.ground else solid(model.splats, model.up, report)
    records.save(edits.made(request.folder), mesh)


def _track(request: Track, report: Reporter) -> None:
    from .edit.tracking import track

    records.save(edits.made(request.folder), track(*_open(request), Path(request.video), report))


def _matte(request: Matte, report: Reporter) -> None:
    from .edit.tracking import track
    from .output.mattes import write_mattes, write_shot

    output = Path(request.output)
    if request.shot:
        write_shot(_given(request, edits.Shot), request.text, output, report)
        return
    directory, scene = _open(request)
    views = track(directory, scene, Path(request.video), report).views if request.video else scene.views
    write_mattes(scene, {request.text: _given(request, edits.Selection).chosen}, views, output, report)
