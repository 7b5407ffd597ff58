"""What the computer lacked, as one message."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .core.errors import InputError, SplatpickError

# torch, SQLite and copytree give no error number, only words.
_NO_ROOM = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "disk is full", "not enough space")
_NO_MEMORY = (
    *(os.strerror(errno.ENOMEM), "can't allocate memory", "not enough memory", "out of memory", "bad_alloc"),
    *("failed to map segment", "paging file is too small", "can't start new thread"),
)
MORE_MEMORY = "close other programs and build again to resume, or choose a smaller preset"


@contextmanager
def explained(directory: Path) -> Iterator[None]:
    """For work that writes into `directory`, and can be resumed."""
    try:
        yield
    except (OSError, MemoryError, RuntimeError, ImportError) as error:
        said = f"{error} {error.__context__}"  # a library may blame itself for a failed load
        if isinstance(error, MemoryError) or any(words in said for words in _NO_MEMORY):
            raise SplatpickError(f"There is not enough memory to build {directory}: {MORE_MEMORY}.") from error
        if getattr(error, "errno", None) == errno.EROFS or (
            isinstance(error, PermissionError) and _concerns(error, directory)
        ):
            raise InputError(f"{directory} cannot be written to: name a folder that is not read-only.") from error
        if any(words in str(error) for words in _NO_ROOM):
            raise SplatpickError(f"The disk of {directory} is full: make room, and build again to resume.") from error
        raise


def _concerns(error: OSError, directory: Path) -> bool:
    path, directory = Path(error.filename or directory).absolute(), directory.absolute()
    return path.is_relative_to(directory) or directory.is_relative_to(path)
