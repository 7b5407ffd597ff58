"""gsplat's first-use compile, which takes minutes and needs nvcc and a C++ compiler."""

import os
import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor, wait
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from ..core.events import Progress, Reporter

STAGE = "Compiling gsplat, once"


def compile_gsplat(report: Reporter) -> None:
    """Does nothing if it is compiled already."""
    if nvcc := shutil.which("nvcc"):  # torch would take a link's folder for the toolkit's
        os.environ.setdefault("CUDA_HOME", str(Path(nvcc).resolve().parents[1]))
    os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")  # for ninja
    os.environ.setdefault("MAX_JOBS", str(min(os.cpu_count() or 1, 16)))
    from torch.utils.cpp_extension import _get_build_directory

    folder = Path(_get_build_directory("gsplat_cuda", verbose=False))
    total = sum(source.name.endswith((".cu", ".cpp")) for source in files("gsplat.cuda").joinpath("csrc").iterdir()) + 2
    # gsplat removes an unfinished build, even one that another process is at work on.
    with FileLock(folder.with_suffix(".lock")), ThreadPoolExecutor(1) as pool:
        backend = pool.submit(import_module, "gsplat.cuda._backend")
        while wait([backend], timeout=2).not_done:
            report(Progress(STAGE, len([*folder.glob("*.obj" if sys.platform == "win32" else "*.o")]), total))
    if backend.result()._C is None:
        raise RuntimeError("it needs the CUDA toolkit and a C++ compiler")
