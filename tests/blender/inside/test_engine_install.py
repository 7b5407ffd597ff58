"""Install Engine for real, from uv's cache where that has the files."""

import os
import shutil
import sys
import time

import addon_utils
import bpy
import pytest
from clicks import tick


@pytest.fixture(autouse=True)
def new_machine(addon, monkeypatch):
    monkeypatch.delenv("SPLATPICK_ENGINE")
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["TEST_PYTHONS"], os.defpath]))
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "0")  # saves a minute
    addon.settings.preferences().torch = "nvidia"  # the build that this checkout has, and so the cache
    for repository in bpy.context.preferences.extensions.repos:
        if repository.use_remote_url:
            repository.enabled = False
    bpy.context.preferences.system.use_online_access = True
    yield
    for part in "env", "uv":
        shutil.rmtree(addon.install.folder() / part, ignore_errors=True)


def test_it_states_the_size_and_respects_being_offline(addon, sidebar):
    bpy.context.preferences.system.use_online_access = False
    assert "Allow Online Access" in sidebar() and f"about {addon.install.download_size()}" in " ".join(sidebar())
    with pytest.raises(RuntimeError, match="turn on Allow Online Access"):
        bpy.ops.splatpick.install()
    assert not any(addon.install.folder().iterdir()) and addon.engine.environment()["HF_HUB_OFFLINE"] == "1"


@pytest.mark.parametrize(
    ("system", "driver", "backend"),
    [
        ("linux", True, None),
        ("linux", False, "cpu"),
        ("win32", True, "cu"),
        ("win32", False, None),
        ("darwin", 0, None),
    ],
)
def test_torch_is_picked_for_the_machine(addon, monkeypatch, system, driver, backend):
    addon.settings.preferences().torch = "auto"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr(shutil, "which", lambda name: driver and name == "nvidia-smi")
        picked, _ = addon.install.torch_build()
    assert picked.startswith(backend) if backend else picked is None


def test_uvs_lines_become_progress(addon):
    installing = addon.api.start_install()
    installing.cancel()
    installing.step = addon.tasks.Step(addon.install.LIBRARIES, [])
    for line in "Downloading torch (1.0GiB)", "Downloading av (30.5MiB)", " Downloaded torch":
        installing.read(line)
    assert installing.progress.done == 1074


def test_an_install_that_was_cut_off_resumes_and_its_engine_searches(addon, click, sidebar, built, extension, tmp_path):
    install = click(addon.operators.setup.SPLATPICK_OT_install)
    [task] = addon.tasks.running(addon.install.Installing)
    tick(install, until=lambda: task.progress.stage == addon.install.LIBRARIES)
    assert addon.install.LIBRARIES in sidebar()
    bpy.ops.splatpick.cancel_install()
    assert tick(install) == {"CANCELLED"} and "Resume Install" in sidebar() and "Build" not in sidebar()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UV_OFFLINE", "1")
        patch.setenv("UV_CACHE_DIR", str(tmp_path / "empty"))
        with pytest.raises(RuntimeError, match=f"{addon.install.LIBRARIES} failed"):
            bpy.ops.splatpick.install()
    assert "Resume Install" in sidebar()

    assert bpy.ops.splatpick.install() == {"FINISHED"}
    assert addon.engine.locate() == str(addon.install.executable()) and "Try the Sample" in sidebar()
    bpy.context.preferences.system.use_online_access = False
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    assert [piece.name for piece in addon.api.extract(bpy.context, "green apple")] == ["green apple"]
    while not (found := addon.device.diagnosis()):
        time.sleep(0.1)
    assert found.summary.startswith("Engine 0.") and found.reason
    assert len(list(addon.sample.capture().rglob("*.jpg"))) > 10

    # An update keeps the engine, unless it brings another.
    bpy.ops.extensions.package_install_files(filepath=str(extension), repo="user_default", enable_on_install=True)
    addon = addon_utils.enable(addon.__name__, default_set=True)
    assert addon.install.state().name == "READY"
    (addon.install.HERE / "engine.sha256").write_text("another")
    with pytest.raises(RuntimeError, match="needs a new engine"):
        bpy.ops.splatpick.search(text="mug")
