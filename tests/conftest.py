import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def run():
    """The command line in a process of its own. No run may end in a traceback."""

    def run(*words, status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "splatpick", *map(str, words)], capture_output=True, encoding="utf-8", **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def sample_capture():
    return Path(files("splatpick") / "sample")


@pytest.fixture(scope="session")
def sample_truth():
    return Path(__file__).parent / "data" / "sample_truth"


@pytest.fixture(scope="session")
def demo(run, tmp_path_factory):
    """The one build that all tests share."""
    folder = tmp_path_factory.mktemp("demo")
    return folder / "splatpick-demo", run("demo", cwd=folder)


@pytest.fixture(scope="session")
def sample_scene(request):
    """SPLATPICK_TEST_SCENE names the demo's scene, to save building it while you work on one test."""
    return Path(os.environ.get("SPLATPICK_TEST_SCENE") or request.getfixturevalue("demo")[0] / "scene")


@pytest.fixture
def only_meta():
    """Within it, torch's device without values stands for a GPU: no operation may take an array from the CPU."""
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode
    from torch.utils._pytree import tree_leaves

    class OnlyMeta(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), options=None):
            tensors = [each for each in tree_leaves((arguments, options)) if isinstance(each, torch.Tensor)]
            assert all(each.is_meta or not each.ndim for each in tensors), operation
            return operation(*arguments, **options or {})

    return OnlyMeta()
