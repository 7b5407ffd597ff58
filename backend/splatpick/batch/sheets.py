"""A batch's contact sheet, with a strip for each job."""

from itertools import batched
from pathlib import Path
from textwrap import fill

from PIL import Image, ImageDraw, ImageFont

from ..core.answers import Answer
from ..core.scene import Scene
from ..output.pictures import as_image, save
from ..output.sheets import BACKDROP, CAPTION, INK, close_up, sheet
from ..render.stills import colour_picture
from .jobs import Batch, Result

COLUMNS, SIDE = 8, 160  # px
MOST_MATCHES = 3  # pictures for one text
PAGE = 40  # jobs
RED = "#ff8a80"


def strip(name: str, scene: Scene, answers: list[Answer]) -> Image.Image:
    """The whole scene under the job's name, and then each match alone."""
    camera = scene.views[0].camera
    scale = SIDE / max(camera.width, camera.height)
    small = camera.resized(max(1, round(scale * camera.width)), max(1, round(scale * camera.height)))
    whole = as_image(colour_picture(scene.splats, small))
    left, top = (whole.width - SIDE) // 2, (whole.height - SIDE) // 2
    cells = [(_short(name), whole.crop((left, top, left + SIDE, top + SIDE)))]
    for answer in answers:
        for match in answer.matches[:MOST_MATCHES]:
            splats = scene.extract([match.object_id])
            picture = (
                as_image(colour_picture(splats, close_up(splats, camera, SIDE))) if len(splats) else _words("empty")
            )
            cells.append((f"{_short(answer.text, 16)} {match.score:.2f}", picture))
        if not answer.matches:
            cells.append((_short(answer.text), _words("no match")))
    return sheet(cells, COLUMNS, SIDE)


def save_sheets(batch: Batch, results: list[Result]) -> list[Path]:
    paths = []
    for number, jobs in enumerate(batched(zip(batch.jobs, results), PAGE), 1):
        strips = [_failed(result) if result.error else Image.open(job.strip) for job, result in jobs]
        page, top = Image.new("RGB", (COLUMNS * SIDE, sum(strip.height for strip in strips))), 0
        for strip in strips:
            page.paste(strip, (0, top))
            top += strip.height
        paths.append(batch.output / ("sheet.png" if number == 1 else f"sheet-{number}.png"))
        save(page, paths[-1])
    for earlier in set(batch.output.glob("sheet-[0-9]*.png")) - set(paths):
        if earlier.stem.removeprefix("sheet-").isdigit():
            earlier.unlink()
    return paths


def _failed(result: Result) -> Image.Image:
    text = fill(f"{result.name} failed: {result.error}", 150, max_lines=4)
    picture = Image.new("RGB", (COLUMNS * SIDE, CAPTION * (2 + text.count("\n"))), BACKDROP)
    ImageDraw.Draw(picture).text((8, picture.height / 2), text, RED, ImageFont.load_default(14), anchor="lm")
    return picture


def _words(text: str) -> Image.Image:
    picture = Image.new("RGBA", (SIDE, SIDE), BACKDROP)
    ImageDraw.Draw(picture).text((SIDE / 2, SIDE / 2), text, INK, ImageFont.load_default(14), anchor="mm")
    return picture


def _short(text: str, most: int = 21) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
