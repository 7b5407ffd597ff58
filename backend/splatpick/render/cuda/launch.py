"""Compiling kernels once for each card, and starting them on torch's stream.

numba-cuda's own launcher inspects each tensor through its array interface, which takes longer than most kernels run.
"""

import hashlib
import re
import struct
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from cuda.bindings import driver
from cuda.core import Linker, LinkerOptions, ObjectCode
from filelock import FileLock
from numba import cuda, from_dtype, types
from platformdirs import user_cache_path
from torch import Tensor

type Kernel = Callable[..., None]
type Argument = Tensor | tuple[float, ...]
type Kinds = tuple[tuple[torch.dtype | None, int], ...]  # a tensor's type and rank, or None and a tuple's length


def kinds_of(arguments: tuple[Argument, ...]) -> Kinds:
    return tuple((None, len(each)) if isinstance(each, tuple) else (each.dtype, each.ndim) for each in arguments)


def to_ptx(kernel: Kernel, kinds: Kinds, capability: tuple[int, int]) -> str:
    """Needs no GPU."""
    signature = tuple(
        types.Array(from_dtype(torch.empty(0, dtype=dtype).numpy().dtype), size, "C")
        if dtype
        else types.UniTuple(types.float32, size)
        for dtype, size in kinds
    )
    return cuda.compile_ptx(kernel, signature, cc=capability, fastmath=True)[0]


def to_cubin(ptx: str, capability: tuple[int, int]) -> bytes:
    """The driver could do this too, but only if it is as new as the compiler."""
    options = LinkerOptions(arch="sm_{}{}".format(*capability))
    return bytes(Linker(ObjectCode.from_ptx(ptx.encode()), options=options).link("cubin").code)


def launch(kernel: Kernel, grid: tuple[int, int, int], threads: int, *arguments: Argument) -> None:
    """Tensors must be contiguous."""
    function, layout, offsets = _loaded(kernel, kinds_of(arguments))
    numbers: list[float] = []
    for each in arguments:
        if isinstance(each, tuple):
            numbers += each
        else:  # Numba's array: two unused pointers, the count and size of the items, the data, shape and strides
            assert each.is_contiguous() and each.is_cuda
            size = each.element_size()
            numbers += 0, 0, each.numel(), size, each.data_ptr(), *each.shape, *(size * step for step in each.stride())
    values = np.frombuffer(layout.pack(*numbers), np.uint8)
    addresses = offsets + values.ctypes.data
    stream = torch.cuda.current_stream().cuda_stream
    if all(grid):
        _checked(driver.cuLaunchKernel(function, *grid, threads, 1, 1, 0, stream, addresses.ctypes.data, 0))


@cache
def _loaded(kernel: Kernel, kinds: Kinds) -> tuple[Any, struct.Struct, np.ndarray]:
    """The driver's handle, how the arguments are packed, and where each one then lies."""
    capability = torch.cuda.get_device_capability()
    key = hashlib.sha256(repr((_sources(), kernel.__qualname__, kinds, capability)).encode()).hexdigest()[:32]
    path = user_cache_path("splatpick", appauthor=False, ensure_exists=True) / f"{key}.kernel"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            ptx = to_ptx(kernel, kinds, capability)
            [name] = re.findall(r"\.entry (\w+)", ptx)
            path.with_suffix(".partial").write_bytes(f"{name}\n".encode() + to_cubin(ptx, capability))
            path.with_suffix(".partial").replace(path)
    entry, cubin = path.read_bytes().split(b"\n", 1)
    torch.cuda.synchronize()  # makes torch's context current in this thread
    [module] = _checked(driver.cuModuleLoadData(cubin))
    [function] = _checked(driver.cuModuleGetFunction(module, entry))
    layout = struct.Struct("".join("q" * (5 + 2 * size) if dtype else "f4x" * size for dtype, size in kinds))
    return function, layout, np.arange(0, layout.size, 8)


@cache
def _sources() -> str:
    """Whatever a compiled kernel depends on."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest() + version("numba-cuda")


def _checked(outcome: tuple) -> tuple:
    if outcome[0] != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"the CUDA driver reports {outcome[0].name}")
    return outcome[1:]
