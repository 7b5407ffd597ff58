"""How the kernels are compiled: once, with the machine code cached on disk."""

from collections.abc import Callable
from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "nogil": True,
}
_THREADS: dict[str, Any] = {"parallel": {"prange": True, "fusion": False}}

type Decorator = Callable[[Callable[..., Any]], Any]

kernel: Decorator = njit(cache=True, **_OPTIONS)
threaded: Decorator = njit(cache=True, **_OPTIONS, **_THREADS)
inlined: Decorator = njit(forceinline=True, **_OPTIONS)
