import os
import subprocess
import sys
from pathlib import Path

import addon_utils
import bl_pkg
import bpy
import pytest


@pytest.fixture
def no_engine(addon, monkeypatch, tmp_path):
    """Hide the engine from the add-on, and return its path."""
    executable = os.environ["SPLATPICK_ENGINE"]
    monkeypatch.delenv("SPLATPICK_ENGINE")
    monkeypatch.setenv("PATH", str(tmp_path))
    yield executable
    addon.settings.preferences().engine = ""


def test_blenders_validator_accepts_the_zip(extension):
    validator = Path(bl_pkg.__file__).parent / "cli" / "blender_ext.py"
    done = subprocess.run([sys.executable, validator, "validate", extension], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_engine_is_found_by_variable_then_preference_then_path(addon, no_engine, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(no_engine).parent))
    assert addon.engine.locate() == no_engine
    addon.settings.preferences().engine = sys.executable
    assert addon.engine.locate() == sys.executable
    monkeypatch.setenv("SPLATPICK_ENGINE", no_engine)
    assert addon.engine.locate() == no_engine


def test_a_missing_engine_is_explained(no_engine, monkeypatch, tmp_path):
    with pytest.raises(RuntimeError, match="engine was not found: install it"):
        bpy.ops.splatpick.build(capture=str(tmp_path))
    monkeypatch.setenv("SPLATPICK_ENGINE", str(tmp_path / "typo"))
    with pytest.raises(RuntimeError, match=r"SPLATPICK_ENGINE is .*typo, which is not a program"):
        bpy.ops.splatpick.build(capture=str(tmp_path))


def test_a_program_that_is_no_engine_has_its_last_words_shown(monkeypatch, tmp_path):
    monkeypatch.setenv("SPLATPICK_ENGINE", sys.executable)
    with pytest.raises(RuntimeError, match=r"stopped with status 2.*can't open file"):
        bpy.ops.splatpick.build(capture=str(tmp_path))


def test_empty_fields_are_explained():
    with pytest.raises(RuntimeError, match="Pick a capture"):
        bpy.ops.splatpick.build()
    with pytest.raises(RuntimeError, match="Pick the scene folder"):
        bpy.ops.splatpick.open()
    with pytest.raises(RuntimeError, match="build or open one first"):
        bpy.ops.splatpick.extract(text="vase")


def test_the_sidebar_passes_its_fields_to_build(sidebar):
    bpy.context.scene.splatpick.capture = "shots"
    bpy.context.scene.splatpick.preset = "draft"
    shown = sidebar()
    assert 'capture="shots"' in shown["Build"]["operator"] and "preset='draft'" in shown["Build"]["operator"]
    assert "Open" in shown and "Build or open a scene first" in shown and "Extract" not in shown


def test_disabling_leaves_nothing_behind(addon):
    addon_utils.disable(addon.__name__, default_set=True)
    assert not hasattr(bpy.context.scene, "splatpick") and not hasattr(bpy.types, "SPLATPICK_PT_scene")
    assert not [handler for handler in bpy.app.handlers.load_pre if handler.__module__ == addon.__name__]
    assert addon_utils.enable(addon.__name__, default_set=True)
