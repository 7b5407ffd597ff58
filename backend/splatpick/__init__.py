"""Splatpick's engine: photos in, named Gaussian-splat objects out.

`build` or `open` a scene, then `find`, `extract` or `mask` things in it. docs/python.md has examples.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.errors import InputError, NoMatchError, SplatpickError

if TYPE_CHECKING:
    from .api import OpenScene, build, export, find, open

__all__ = ["InputError", "NoMatchError", "OpenScene", "SplatpickError", "build", "export", "find", "open"]

# Idle threads must sleep. If they spin, torch's and Numba's pools fight each other and Blender for the cores, and
# training takes five times as long. OpenMP reads this once, when it is loaded.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `splatpick --help` does not wait for numpy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)


def __dir__() -> list[str]:
    return __all__
