"""One job, done as far as it is not done yet. This runs in a process that does one job after another."""

import hashlib
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from .. import api
from ..core import records
from ..core.answers import Answer
from ..core.corrections import corrections_path
from ..core.errors import InputError, NoMatchError, SplatpickError
from ..core.events import Reporter
from ..core.scene import Scene
from ..inputs import check_inputs, weights_fingerprint
from ..loading import keep_models
from ..shortages import explained
from ..terminal import progress_bars
from .jobs import MARKER, Job, Result

RECEIPT = ".receipt"  # a folder in the job's
LOCK_WAIT = 180  # seconds; a file server takes up to 90 to drop the lock of a computer that died


@dataclass(frozen=True)
class Receipt:
    """What a job's folder holds, and what that was made from."""

    recipe: str = ""  # a hash of the capture and the build's settings
    build: str = ""  # the scene's UUID
    request: str = ""  # a hash of the texts, the outputs' settings and the corrections
    result: Result | None = None


def attempt(job: Job) -> Result:
    """A failure is a result too, so that the batch carries on."""
    began = time.monotonic()
    keep_models()
    try:
        if not (job.folder.parent / MARKER).exists():
            raise InputError(f"This computer cannot see {job.folder.parent}: every node must mount it at that path.")
        with explained(job.folder), FileLock(job.folder / ".busy", LOCK_WAIT), progress_bars() as report:
            result = _perform(job, report)
    except Timeout:
        result = failure(job, f"Another process is still writing to {job.folder}.")
    except (SplatpickError, OSError) as error:
        result = failure(job, str(error), getattr(error, "status", SplatpickError.status))
    except Exception as error:
        traceback.print_exc()
        result = failure(job, f"{type(error).__name__}: {error}")
    return replace(result, seconds=round(time.monotonic() - began, 1))


def failure(job: Job, error: str, status: int = SplatpickError.status) -> Result:
    return Result(job.name, "failed", status, error=error)


def _perform(job: Job, report: Reporter) -> Result:
    receipt, recipe = _receipt(job), _recipe(job)
    scene = _finished_scene(job, receipt, recipe, report)
    state = "searched" if scene else "built"
    if not scene:
        scene = api.build(
            job.source,
            job.scene,
            job.preset,
            device=job.device,
            splats=job.splats,
            sam=job.sam,
            clip=job.clip,
            report=report,
        )
        receipt = Receipt(recipe, scene.data.uuid, result=receipt.result)
        records.save(job.folder / RECEIPT, receipt)

    corrections = corrections_path(job.scene, scene.data.uuid)
    saved = corrections.exists() and corrections.read_bytes()
    request = _hash(scene.data.uuid, saved, job.texts, job.format, job.split, job.masks)
    before = receipt.result.files if receipt.result else []
    if receipt.result and receipt.request == request and all((job.folder / file).exists() for file in before):
        return replace(receipt.result, state="skipped")

    answers = [scene.find(text) for text in job.texts]
    records.save(job.folder / RECEIPT, replace(receipt, request=""))  # the files are about to change
    for path in (job.folder / file for file in before):  # or a text that no longer matches would keep its file
        if path.resolve().is_relative_to(job.folder.resolve()):
            path.unlink(missing_ok=True)
    status = 0 if all(answer.matches for answer in answers) else NoMatchError.status
    files = [path.relative_to(job.folder).as_posix() for path in _write(job, scene.data, answers, report)]
    result = Result(job.name, state, status, answers=answers, files=files)
    records.save(job.folder / RECEIPT, replace(receipt, request=request, result=result))
    return result


def _finished_scene(job: Job, receipt: Receipt, recipe: str, report: Reporter) -> api.OpenScene | None:
    if not job.builds:
        return api.open(job.scene, report)
    with suppress(InputError):  # damaged or deleted, which a build mends
        if receipt.recipe == recipe and (scene := api.open(job.scene, report)).data.uuid == receipt.build:
            return scene
    return None


def _write(job: Job, scene: Scene, answers: list[Answer], report: Reporter) -> list[Path]:
    from ..output.pictures import save, write_masks
    from ..output.splats import export_matches
    from .sheets import strip

    files = export_matches(scene, answers, job.folder / "objects", job.split, f".{job.format}")
    if job.masks:
        files += write_masks(scene, answers, scene.views, job.folder / "masks", report)
    save(strip(job.name, scene, answers), job.strip)
    return [*files, job.strip]


def _receipt(job: Job) -> Receipt:
    try:
        return records.load(job.folder / RECEIPT, Receipt)
    except (OSError, ValueError, TypeError):
        return Receipt()


def _recipe(job: Job) -> str:
    if not job.builds:
        return ""
    sources = [source.fingerprint for source in check_inputs(job.source, job.splats) if source]
    sam = weights_fingerprint(job.sam) if job.sam and job.sam.endswith(".pth") else job.sam
    return _hash(sources, job.preset, sam, job.clip)


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
