"""Contact sheets."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.answers import Answer
from ..core.cameras import Camera
from ..core.scene import Scene, build_folder, thumbnail_path
from ..core.splats import Splats
from ..render.stills import colour_picture
from .pictures import as_image

BACKDROP, INK = "#2b2b2e", "#e8e8e8"
CAPTION = 24  # px


def sheet(cells: list[tuple[str, Image.Image]], columns: int, side: int) -> Image.Image:
    rows = math.ceil(len(cells) / columns)
    page = Image.new("RGB", (columns * side, max(1, rows) * (side + CAPTION)), BACKDROP)
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(14)
    for index, (caption, picture) in enumerate(cells):
        left, top = index % columns * side, index // columns * (side + CAPTION)
        picture = picture.convert("RGBA").resize((side - 4, side - 4))
        page.paste(picture, (left + 2, top + 2), picture)
        draw.text((left + side / 2, top + side + CAPTION / 2 - 2), caption, INK, font, anchor="mm")
    return page


def objects_sheet(directory: Path, scene: Scene) -> Image.Image:
    """Every object's thumbnail, under its ID."""
    cells = []
    for node in np.flatnonzero(np.diff(scene.bags.offsets)).tolist():
        with Image.open(thumbnail_path(build_folder(directory, scene.uuid), node)) as thumbnail:
            cells.append((" < ".join(map(str, scene.tree.lineages[node][:2])), thumbnail.copy()))
    return sheet(cells, max(1, math.ceil(math.sqrt(1.5 * len(cells)))), 128)


def matches_sheet(scene: Scene, answers: list[Answer], side: int = 256) -> Image.Image:
    """The whole scene, and beside it each match's splats alone."""
    camera = scene.views[0].camera
    found = [(answer.text, scene.extract([node])) for answer in answers for node in answer.object_ids]
    cells = [(text, as_image(colour_picture(splats, close_up(splats, camera, side)))) for text, splats in found]
    alone = sheet(cells, max(1, math.ceil(len(cells) / 2)), side)
    whole = as_image(
        colour_picture(scene.splats, camera.resized(alone.height * camera.width // camera.height, alone.height))
    )
    page = Image.new("RGB", (whole.width + alone.width, alone.height), BACKDROP)
    page.paste(whole, (0, 0), whole)
    page.paste(alone, (whole.width, 0))
    return page


def close_up(splats: Splats, camera: Camera, side: int) -> Camera:
    """A square view from the camera's position that the splats fill."""
    low, high = np.quantile(splats.means, [0.01, 0.99], axis=0)
    centre = (low + high) / 2
    focal = side * np.linalg.norm(centre - camera.position) / max(np.linalg.norm(high - low), 1e-9)
    return Camera.looking_at(camera.position, centre, -camera.rotation[1], side, side, float(focal))
