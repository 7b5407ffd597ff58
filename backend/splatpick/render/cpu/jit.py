"""How the kernels are compiled: once, with the machine code cached on disk."""

from collections.abc import Callable
from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "nogil": True,
}

type Decorator = Callable[[Callable[..., Any]], Any]

kernel: Decorator = njit(cache=True, **_OPTIONS)
threaded: Decorator = njit(cache=True, **_OPTIONS | {"parallel": {"prange": True, "fusion": False}})
inlined: Decorator = njit(forceinline=True, **_OPTIONS)
