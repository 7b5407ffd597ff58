"""Whether pretrained models stay in memory from one build to the next."""

from collections.abc import Callable, Hashable
from typing import Any

from .core.events import Progress, Reporter

_kept: dict[Hashable, Any] | None = None


def keep_models() -> None:
    """For a process that builds many scenes. Any other gives a model's memory back when its stage ends."""
    global _kept
    _kept = _kept or {}


def loaded[T](load: Callable[..., T], name: str, *settings: Hashable, report: Reporter) -> T:
    """`load(name, *settings, report)`, unless its result has been kept."""
    models, key = {} if _kept is None else _kept, (load, name, *settings)
    if key not in models:
        report(Progress(f"Loading {name}", 0, 1))
        models[key] = load(name, *settings, report)
        report(Progress(f"Loading {name}", 1, 1))
    return models[key]
