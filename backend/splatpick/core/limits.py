"""The most that an input may hold. Each is checked from a header or a listing, before memory is taken."""

from .errors import InputError

PHOTOS = 20_000
PIXELS = 250_000_000  # of one photo or camera
SPLATS = 30_000_000


def check_photos(count: int, origin: object) -> None:
    if count > PHOTOS:
        raise InputError(f"{origin} holds more than the limit of {PHOTOS:,} photos: choose fewer.")


def check_splats(count: int, origin: object) -> None:
    if count > SPLATS:
        raise InputError(f"{origin} lists {count:,} splats, and the limit is {SPLATS:,}: crop or thin it first.")
