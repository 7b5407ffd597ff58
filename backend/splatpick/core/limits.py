"""The most that an input may hold. Each is checked from a header or a listing, before memory is taken."""

from .errors import InputError

PHOTOS = 20_000
PIXELS = 250_000_000  # of one photo or camera
SPLATS = 30_000_000
FARTHEST = 1e12  # of any coordinate, as the renderer squares lengths in float32
JSON_BYTES = 100_000_000  # of a transforms.json
TEXT = 1000  # characters of a search, of which an encoder may read fewer


def check_photos(count: int, origin: object) -> None:
    if count > PHOTOS:
        raise InputError(f"{origin} holds more than the limit of {PHOTOS:,} photos: choose fewer.")


def check_text(text: str) -> None:
    if len(text) > TEXT:
        raise InputError(f"“{text[:40]}…” is longer than the limit of {TEXT:,} characters: use a few words.")


def check_splats(count: int, origin: object) -> None:
    if count > SPLATS:
        raise InputError(f"{origin} lists {count:,} splats, and the limit is {SPLATS:,}: crop or thin it first.")
