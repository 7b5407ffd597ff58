"""Placing photos that come without cameras, by structure from motion."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

import numpy as np
import pycolmap
from PIL import ExifTags, Image

from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Progress, Reporter, tracked
from splatpick.core.parallel import THREADS, in_parallel

from . import diagnosis
from .lenses import lens_of
from .pairs import choose_pairs
from .photos import UNREADABLE, camera_tags, read_photo
from .solves import Photo, Shot, Solve

SIDE = 1280  # pixels along the longer edge of the copies that are solved
FEATURES = 2048
SEED = 0
ROOM = 1 << 20  # bytes of the database for each photo, at most


def solve(photos: list[Photo], origin: Path, scratch: Path, report: Reporter) -> Solve:
    """`origin` is the folder or video that the photos came from, for messages."""
    images, database = scratch / "images", scratch / "features.db"
    copies = in_parallel(lambda item: _copy(*item, images), list(enumerate(photos)), "Reading photos", report)
    by_name = {name: photo for name, photo in zip(copies, photos) if name}
    for name, photo in zip(copies, photos):
        if not name:
            report(Notice(f"Skipped {photo.name}, which cannot be read.", warning=True))
    if len(by_name) < diagnosis.FEWEST_PHOTOS:
        raise InputError(
            f"{origin} holds too few readable photos ({len(by_name)}): take 20 or more around the subject."
        )
    _check_room(database, len(by_name))
    with silenced():
        pycolmap.set_random_seed(SEED)
        _find_features(database, images, list(by_name), report)
        _match(database, list(by_name), scratch / "pairs.txt", report)
        reconstruction = _map(database, images, scratch / "models", len(by_name), report)
        if cause := diagnosis.fault(reconstruction, database, len(by_name)):
            raise InputError(f"Cannot place the {len(photos)} photos of {origin}, as {cause}.")
    return _solve_of(reconstruction, by_name, len(photos))


def _check_room(database: Path, photos: int) -> None:
    """COLMAP aborts the process when a write fails, so Python meets a full disk or quota first."""
    with database.open("wb") as file:
        file.writelines([bytes(ROOM)] * photos)
    database.unlink()


def _solve_of(reconstruction: pycolmap.Reconstruction, photos: dict[str, Photo], offered: int) -> Solve:
    shots = [
        Shot(photos[image.name], lens_of(image.camera), tuple(image.cam_from_world().matrix().ravel().tolist()))
        for image in reconstruction.images.values()
        if image.has_pose
    ]
    points = np.array([[*point.xyz, *point.color] for _, point in sorted(reconstruction.points3D.items())])
    return Solve(shots, offered, points[:, :3], points[:, 3:] / 255, ours=True)


@contextmanager
def silenced() -> Iterator[None]:
    """Keep COLMAP's log off the terminal."""
    level = pycolmap.logging.minloglevel
    pycolmap.logging.minloglevel = int(pycolmap.logging.FATAL)
    try:
        yield
    finally:
        pycolmap.logging.minloglevel = level


def _copy(number: int, photo: Photo, images: Path) -> str | None:
    """Write a small upright copy under a plain name, in a folder for each camera. None if it cannot be read."""
    try:
        image, size = read_photo(photo.path, SIDE)
        camera, equivalent_focal = camera_tags(photo.path)
    except UNREADABLE:
        return None
    image.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    if image.mode == "RGBA":  # what lies under transparent pixels must not be matched
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")
    exif = Image.Exif()
    if equivalent_focal:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = equivalent_focal
    name = f"{hashlib.sha256(repr((camera, size)).encode()).hexdigest()[:12]}/{number:06}.jpg"
    (images / name).parent.mkdir(parents=True, exist_ok=True)
    image.save(images / name, quality=98, exif=exif)
    return name


def feature_options() -> pycolmap.FeatureExtractionOptions:
    options = pycolmap.FeatureExtractionOptions(num_threads=THREADS)
    options.sift.max_num_features = FEATURES
    options.sift.peak_threshold = 0.004  # below the default, for plain surfaces
    return options


def _find_features(database: Path, images: Path, names: list[str], report: Reporter) -> None:
    pycolmap.Database.open(database).close()
    # Importing first numbers the images in order, whichever thread finishes first
    pycolmap.import_images(database, images, pycolmap.CameraMode.PER_FOLDER, sorted(names))
    options = feature_options()
    for batch in tracked(list(batched(names, 4 * THREADS, strict=False)), "Finding features", report):
        pycolmap.extract_features(database, images, batch, extraction_options=options, device=pycolmap.Device.cpu)


def _match(database: Path, names: list[str], listing: Path, report: Reporter) -> None:
    with pycolmap.Database.open(database) as opened:
        ids = {image.name: image.image_id for image in opened.read_all_images()}
        pairs = choose_pairs(opened, [ids[name] for name in names])
    matching = pycolmap.FeatureMatchingOptions(num_threads=THREADS)
    pairing = pycolmap.ImportedPairingOptions(match_list_path=listing)
    verification = pycolmap.TwoViewGeometryOptions()
    verification.ransac.random_seed = SEED
    for batch in tracked(list(batched(pairs, 32 * THREADS, strict=False)), "Matching photos", report):
        listing.write_text("".join(f"{names[a]} {names[b]}\n" for a, b in batch), encoding="ascii")
        pycolmap.match_image_pairs(database, matching, pairing, verification, pycolmap.Device.cpu)


def _map(database: Path, images: Path, output: Path, total: int, report: Reporter) -> pycolmap.Reconstruction:
    """The largest group of photos that could be placed together, which may be empty."""
    options = pycolmap.IncrementalPipelineOptions(
        random_seed=SEED,
        num_threads=THREADS,
        max_num_models=3,
        min_model_size=min(10, total),
        init_num_trials=40,
        ba_global_frames_ratio=1.4,
        ba_global_points_ratio=1.4,
        ba_global_max_refinements=2,
        ba_global_function_tolerance=1e-6,
        ba_local_max_refinements=1,
        ba_local_function_tolerance=1e-4,
    )
    placed = 0

    def advance() -> None:
        nonlocal placed
        placed += 1
        report(Progress("Placing photos", min(placed, total - 1), total))

    report(Progress("Placing photos", 0, total))
    models = pycolmap.incremental_mapping(database, images, output, options, next_image_callback=advance)
    report(Progress("Placing photos", total, total))
    return max(models.values(), key=lambda model: model.num_reg_images(), default=pycolmap.Reconstruction())
