"""Picking the renderer: the GPU's whenever it works, and never silently a wrong one."""

from functools import cache

import torch

from ..core.errors import InputError
from ..core.events import Notice, Progress, Reporter, silent
from .check import disagreement
from .cpu.renderer import CpuRenderer
from .interface import Renderer

DEVICES = ("auto", "cuda", "cpu")


@cache
def check_gpu() -> Renderer | str:
    """gsplat's renderer if it builds and agrees with the CPU's, or else the reason."""
    try:
        from gsplat.cuda._backend import _C  # compiles the kernels on first use

        from .cuda import GsplatRenderer

        if _C is None:
            return "gsplat needs the CUDA toolkit (nvcc) and a C++ compiler, and found none"
        renderer = GsplatRenderer()
        return disagreement(renderer, CpuRenderer()) or renderer
    except Exception as error:  # a failed compile raises whatever the compiler's driver does
        return f"gsplat could not be built or run ({type(error).__name__}: {str(error).strip()[-300:]})"


def choose_renderer(device: str = "auto", report: Reporter = silent) -> Renderer:
    if device not in DEVICES:
        raise InputError(f"There is no device {device!r}: choose one of {', '.join(DEVICES)}.")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("No CUDA device was found: check the NVIDIA driver, or use the device 'cpu'.")
    if device == "cpu" or not torch.cuda.is_available():
        return CpuRenderer()
    report(Progress("Checking the GPU", 0, 1))
    outcome = check_gpu()
    report(Progress("Checking the GPU", 1, 1))
    if isinstance(outcome, Renderer):
        return outcome
    report(Notice(f"The CPU renders, because the GPU's renderer failed its check: {outcome}.", warning=True))
    return CpuRenderer()
