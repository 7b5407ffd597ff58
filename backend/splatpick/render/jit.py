"""How the kernels are compiled: once, with the machine code cached on disk."""

from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "nogil": True,
}
_THREADS: dict[str, Any] = {"parallel": {"prange": True, "fusion": False}}
_POOL = Lock()

type Decorator = Callable[[Callable[..., Any]], Any]

kernel: Decorator = njit(cache=True, **_OPTIONS)
inlined: Decorator = njit(forceinline=True, **_OPTIONS)


def threaded(function: Callable[..., Any]) -> Any:
    """A kernel that uses every core. They take turns, as Numba's plain thread pool aborts if two call on it."""
    compiled = njit(cache=True, **_OPTIONS, **_THREADS)(function)

    @wraps(function)
    def in_turn(*arguments: Any) -> Any:
        with _POOL:
            return compiled(*arguments)

    return in_turn
