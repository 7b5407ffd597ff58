"""Picking the renderer: the fastest that passes its check, and never silently a wrong or a slow one."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from ..core.errors import InputError
from ..core.events import Notice, Reporter, silent
from .check import disagreement
from .cpu.renderer import CpuRenderer
from .interface import Renderer

DEVICES = ("auto", "cuda", "cpu")


@dataclass(frozen=True)
class Choice:
    renderer: Renderer
    reason: str
    warning: bool = False


def _numba_cuda(report: Reporter) -> Renderer:
    from .cuda.renderer import CudaRenderer

    return CudaRenderer()


def _gsplat(report: Reporter) -> Renderer:
    from .gsplat import GsplatRenderer
    from .gsplat_build import compile_gsplat

    compile_gsplat(report)
    return GsplatRenderer()


CANDIDATES: dict[str, Callable[[Reporter], Renderer]] = {
    "Numba on CUDA": _numba_cuda,
    "gsplat": _gsplat,
}  # fastest first


def best_on_gpu(candidates: dict[str, Callable[[Reporter], Renderer]], card: str, report: Reporter) -> Choice:
    failures = ""
    for name, load in candidates.items():
        try:
            renderer = load(report)
            fault = disagreement(renderer, CpuRenderer(), report)
        except Exception as error:  # a failed compile raises whatever the compiler's driver does
            fault = f"{type(error).__name__}: {str(error).strip()[-300:]}"
        if fault is None:
            return Choice(
                renderer, f"{failures}On the {card} it agrees with the CPU, gradients included.", bool(failures)
            )
        failures += f"{name} failed its check ({fault}). "
    return Choice(CpuRenderer(), f"{failures}Updating the NVIDIA driver may help.", warning=True)


def choice_for(device: str = "auto", report: Reporter = silent) -> Choice:
    if device not in DEVICES:
        raise InputError(f"There is no device {device!r}: choose one of {', '.join(DEVICES)}.")
    if device == "cpu":
        return Choice(CpuRenderer(), "The CPU was asked for.")
    if torch.cuda.is_available():
        return best_on_gpu(CANDIDATES, torch.cuda.get_device_name(), report)
    if torch.version.cuda:
        reason = f"No NVIDIA card was found whose driver supports CUDA {torch.version.cuda.split('.')[0]}."
    else:
        reason = "This engine's torch was built without CUDA, which needs an NVIDIA card."
    if device == "cuda":
        raise InputError(f"{reason} Use the device 'cpu'.")
    return Choice(CpuRenderer(), reason)


def choose_renderer(device: str = "auto", report: Reporter = silent) -> Renderer:
    """Also tells the user which, and why."""
    choice = choice_for(device, report)
    report(Notice(f"Rendering with {choice.renderer.name}. {choice.reason}", choice.warning))
    return choice.renderer
