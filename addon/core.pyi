# build.py packs the engine's core/ here. This shows the type checker where to find it.
from splatpick.core import (
    answers,
    arrays,
    cameras,
    errors,
    events,
    export,
    look,
    messages,
    objects,
    records,
    scene,
    splats,
)

__all__ = [
    "answers",
    "arrays",
    "cameras",
    "errors",
    "events",
    "export",
    "look",
    "messages",
    "objects",
    "records",
    "scene",
    "splats",
]
