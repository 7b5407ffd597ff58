"""Choosing sharp, evenly spread frames from a video."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from PIL import Image
from scipy.ndimage import laplace

from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Progress, Reporter

from . import hdr
from .solves import Photo

FRAMES_PER_SECOND = 3
FEWEST_FRAMES, MOST_FRAMES = 40, 150


def extract_frames(file: Path, folder: Path, report: Reporter) -> list[Photo]:
    """Cut the video into equal spans of time, and write the sharpest frame of each into the folder."""
    try:
        total, duration = measure(file)
        count = min(total, int(np.clip(duration * FRAMES_PER_SECOND, FEWEST_FRAMES, MOST_FRAMES)))

        def place(numbered: tuple[int, float, av.VideoFrame]) -> float:
            """In spans from the start."""
            number, time, _ = numbered
            return min((number + 0.5) / total if count == total or not duration else time / duration, 1 - 1e-9) * count

        def merit(numbered: tuple[int, float, av.VideoFrame]) -> float:
            # Among equally sharp frames the middle one wins, which keeps the steps even
            return _sharpness(numbered[2]) * (1 - (place(numbered) % 1 - 0.5) ** 2)

        photos = []
        for span, frames in groupby(decode(file, report), lambda numbered: int(place(numbered))):
            report(Progress("Choosing frames", span, count))
            number, time, frame = max(frames, key=merit)
            name = f"frame_{number + 1:05}.jpg"
            picture(frame).save(folder / name, quality=98, subsampling=0)
            photos.append(Photo(name, folder / name, time))
    except av.FFmpegError as error:
        raise InputError(f"{file} is not a video that can be read ({error.strerror}).") from error
    report(Progress("Choosing frames", count, count))
    return photos


def measure(file: Path) -> tuple[int, float]:
    """The number of frames, and the seconds from the first to the last. Headers often lack or misstate both."""
    with av.open(file) as container:
        if not container.streams.video:
            raise InputError(f"{file} is not a video: choose a video or a folder of photos.")
        if not container.streams.video[0].cctx:
            raise InputError(f"{file} has a codec that cannot be read: convert it to H.264 or HEVC.")
        packets = (packet for packet in container.demux(video=0) if packet.size and not packet.is_discard)
        times = [float((packet.pts or 0) * (packet.time_base or 0)) for packet in packets]
    if not times:
        raise InputError(f"{file} holds no frames.")
    return len(times), max(times) - min(times)


def decode(file: Path, report: Reporter) -> Iterator[tuple[int, float, av.VideoFrame]]:
    """Each frame with its number, and its time since the first."""
    with av.open(file) as container:
        stream = container.streams.video[0]
        stream.cctx.thread_type = "AUTO"
        start, time = None, 0.0
        try:
            for number, frame in enumerate(container.decode(stream)):
                stamp = number / float(stream.guessed_rate or 25) if frame.time is None else frame.time
                start = stamp if start is None else start
                time = stamp - start
                yield number, time, frame
        except av.InvalidDataError:
            report(Notice(f"{file} is damaged after {time:.1f} s, so the rest of it is left out.", warning=True))


def _sharpness(frame: av.VideoFrame) -> float:
    scale = min(1, 640 / max(frame.width, frame.height))
    small = frame.reformat(round(frame.width * scale), round(frame.height * scale), "gray", interpolation="AREA")
    return float(laplace(small.to_ndarray().astype(np.float32)).var())


def picture(frame: av.VideoFrame) -> Image.Image:
    if frame.color_trc in (hdr.HLG, hdr.PQ):
        pixels = hdr.to_srgb(frame.to_ndarray(format="rgb48le") / np.float32(65535), frame.color_trc)
    else:
        pixels = np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
    return Image.fromarray(pixels).rotate(frame.rotation, expand=True)
