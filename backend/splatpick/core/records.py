"""Dataclasses as JSON, with their arrays in .npy files beside it. Reading checks every type and runs no code."""

import json
import os
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from tokenize import TokenError
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, TypeAliasType, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from .export import replacing

RECORD = "record.json"
_hints = cache(get_type_hints)


def encode(value: Any, stem: Path | None = None) -> Any:
    """The JSON data of a value. Arrays are written to files named after `stem` and the fields that lead to them."""
    if is_dataclass(value):
        data = {field.name: encode(getattr(value, field.name), _below(stem, field.name)) for field in fields(value)}
        return {name: item for name, item in data.items() if item is not ...}
    if isinstance(value, np.ndarray):
        with Path(f"{stem}.npy").open("wb") as file:
            # Given the file itself, numpy writes through C's buffers, and hides why a write failed.
            np.lib.format.write_array(SimpleNamespace(write=file.write), value, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        return ...
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def decode(hint: Any, data: Any, stem: Path | None = None) -> Any:
    """The value of type `hint` that `encode` gave `data` for. Raises ValueError if it is not one."""
    while isinstance(hint, TypeAliasType):
        hint = hint.__value__
    kind, members = get_origin(hint) or hint, get_args(hint)
    if kind in (np.ndarray, NDArray):
        return _mapped(Path(f"{stem}.npy"))
    if kind in (Union, UnionType):  # only ever `X | None`
        absent = data is None and not (stem and Path(f"{stem}.npy").exists())
        return None if absent else decode(next(m for m in members if m is not NoneType), data, stem)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(data, dict):
        return kind(**{name: decode(t, data.get(name), _below(stem, name)) for name, t in _hints(kind).items()})
    if kind in (list, tuple) and isinstance(data, list):
        return kind(decode(members[0], item) for item in data)
    if type(data) is kind or (kind is float and type(data) is int):
        return kind(data)
    raise ValueError(f"expected {kind.__name__}, found {data!r:.40}")


def write_json(path: Path, data: Any) -> None:
    """Replace the file in one step, so that a reader sees the old one or the new one."""
    with replacing(path) as file:
        file.write(json.dumps(data).encode())
        file.flush()
        os.fsync(file.fileno())


def save(folder: Path, value: Any) -> None:
    """Write a dataclass into a folder. Its JSON comes last, and so marks the folder as complete."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / RECORD, encode(value, folder / "data"))


def load[T](folder: Path, kind: type[T], **instead: Any) -> T:
    """Read what `save` wrote, but for the fields given. Arrays are mapped, so only the parts in use cost anything."""
    return decode(kind, json.loads((folder / RECORD).read_bytes()) | instead, folder / "data")


def _mapped(path: Path) -> np.ndarray:
    try:
        return np.asarray(np.lib.format.open_memmap(str(path), "c"))  # refuses pickles; resolves a Path, slowly
    except (TokenError, SyntaxError) as error:
        raise ValueError(f"{path.name} has no array's header") from error


def _below(stem: Path | None, name: str) -> Path | None:
    return stem and stem.with_name(f"{stem.name}.{name}")
