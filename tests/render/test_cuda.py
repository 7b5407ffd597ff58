"""What can be known of the CUDA back end without a GPU."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from splatpick.render.check import all_results
from splatpick.render.choose import best_on_gpu
from splatpick.render.cpu.renderer import CpuRenderer
from splatpick.render.cuda.launch import kinds_of, to_cubin, to_ptx
from splatpick.render.cuda.renderer import CudaRenderer

OLDEST = (7, 5)  # the compute capability that CUDA 13 starts from


def test_the_contract_holds_in_the_simulator():
    """Left out are the tests whose sizes would take it minutes."""
    left_out = (
        "not (wide or tall or 40-3 or match_gsplat or first_use or odd_lens[simulated-2] or odd_lens[simulated-3])"
    )
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            Path(__file__).with_name("test_contract.py"),
            "-qk",
            left_out,
            "--durations=0",
        ],
        env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "NUMBA_DISABLE_JIT": "1"},
    )
    assert done.returncode == 0


def test_every_kernel_compiles_in_single_precision(monkeypatch):
    launches = set()

    class Listening(CudaRenderer):
        device = torch.device("cpu")

        def launch(self, kernel, grid, threads, *arguments):
            launches.add((kernel, kinds_of(arguments)))
            if kernel.__name__ == "describe":
                arguments[-1].zero_()  # its counts size the next arrays

    list(all_results(Listening()))
    assert len(launches) == 15
    # numba-cuda asks the card even when it is told what to compile for.
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=OLDEST))
    for kernel, kinds in launches:
        ptx = to_ptx(kernel, kinds, OLDEST)
        assert ".f64" not in ptx, kernel
        assert to_cubin(ptx, OLDEST).startswith(b"\x7fELF")
    if sys.platform == "linux":  # and with what pip installed, though this machine may have a toolkit
        libraries = set(re.findall(r"/\S*lib(?:nvvm|nvJitLink)\S*", Path("/proc/self/maps").read_text()))
        assert libraries
        assert all("site-packages" in path for path in libraries), libraries


class WrongGradients(CpuRenderer):
    def draw_backward(self, *arguments):
        return 1.05 * super().draw_backward(*arguments)


def broken(report):
    raise OSError("no compiler")


@pytest.mark.parametrize("last", [CpuRenderer, WrongGradients])
def test_a_back_end_that_fails_is_passed_over_and_named(last):
    candidate = last()
    candidates = {"first": broken, "second": lambda report: WrongGradients(), "third": lambda report: candidate}
    choice = best_on_gpu(candidates, "card", print)
    assert (choice.renderer is candidate) == (last is CpuRenderer)
    assert type(choice.renderer) is CpuRenderer
    assert choice.warning
    assert "first failed its check (OSError: no compiler)" in choice.reason
    assert "second failed its check (its gradient of means differs" in choice.reason


def test_doctor_says_which_and_why(run):
    said = run("doctor").stdout
    assert ("Numba on CUDA" if torch.cuda.is_available() else "No NVIDIA card") in said
