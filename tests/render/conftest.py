import os
import shutil

import numpy as np
import pytest
import torch
from splatpick.core.events import silent
from splatpick.render.choose import CANDIDATES
from splatpick.render.cpu.renderer import CpuRenderer


def simulated(report):
    from numba import cuda
    from splatpick.render.cuda.renderer import CudaRenderer

    class Simulated(CudaRenderer):
        """The same kernels, with a Python thread for each of CUDA's."""

        name, device = "simulated", torch.device("cpu")

        def launch(self, kernel, grid, threads, *arguments):
            assert all(isinstance(each, tuple) or each.is_contiguous() for each in arguments)
            values = (
                tuple(np.float32(each)) if isinstance(each, tuple) else each.detach().numpy() for each in arguments
            )
            cuda.jit(kernel)[grid, threads](*values)

    return Simulated()


PRESENT = {"cpu": lambda report: CpuRenderer()}
if os.environ.get("NUMBA_ENABLE_CUDASIM"):
    PRESENT = {"simulated": simulated}
elif torch.cuda.is_available():
    PRESENT |= {name: load for name, load in CANDIDATES.items() if name != "gsplat" or shutil.which("nvcc")}


@pytest.fixture(params=PRESENT)
def renderer(request):
    """Each renderer that this machine has."""
    return PRESENT[request.param](silent)
