"""The operators against the real engine."""

import subprocess
import sys
import time
from pathlib import Path

import addon_utils
import bpy
import pytest
from clicks import CLICK, tick


def test_a_clicked_build_lets_events_through_and_opens_its_scene(addon, click, capture, unbuilt):
    build = click(
        addon.operators.building.SPLATPICK_OT_build, capture=str(capture), directory=str(unbuilt), preset="draft"
    )
    assert build.modal(bpy.context, CLICK) == {"PASS_THROUGH"}
    assert tick(build) == {"FINISHED"} and "look_gains" in bpy.context.active_object.data.attributes
    assert bpy.context.active_object["splatpick_build"] == addon.core.scene.current_build(unbuilt)


def test_a_clicked_build_shows_progress_and_can_be_cancelled(addon, click, sidebar, capture, tmp_path):
    assert not bpy.ops.splatpick.cancel.poll()
    build = click(
        addon.operators.building.SPLATPICK_OT_build, capture=str(capture), directory=str(tmp_path), preset="draft"
    )
    [job] = addon.engine.jobs(addon.core.messages.Build)
    assert tick(build, until=lambda: job.progress) == {"PASS_THROUGH"}
    assert job.progress.stage in sidebar() and "Build" not in sidebar()
    with pytest.raises(RuntimeError, match="running already"):
        bpy.ops.splatpick.build(capture=str(capture), directory=str(tmp_path))
    bpy.ops.splatpick.cancel()
    assert tick(build) == {"CANCELLED"}
    assert job.outcome == addon.core.messages.Cancelled()
    assert "Build" in sidebar() and not bpy.data.objects and not (tmp_path / "scene.json").exists()


def test_a_clicked_extract_ends_with_the_match_selected(addon, click, built):
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    assert tick(click(addon.operators.finding.SPLATPICK_OT_extract, text="green apple")) == {"FINISHED"}
    assert [target.name for target in bpy.context.selected_objects] == ["green apple"]


def test_a_bad_capture_is_reported_in_the_engines_words(tmp_path):
    with pytest.raises(RuntimeError, match="no photos") as report:
        bpy.ops.splatpick.build(capture=str(tmp_path / "no photos"), directory=str(tmp_path / "scene"))
    assert "Traceback" not in str(report.value) and "engine failed" not in str(report.value)


def test_searching_lists_and_a_miss_cuts_nothing(built, sidebar):
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    bpy.ops.splatpick.search(text="green apple")
    assert "Matches for “green apple”: 1" in sidebar()
    assert bpy.ops.splatpick.extract(text="fire engine") == {"CANCELLED"}
    assert {"No match for “fire engine”", "The nearest:"} <= set(sidebar())
    assert len(bpy.data.pointclouds) == 1
    with pytest.raises(RuntimeError, match="Type what to look for"):
        bpy.ops.splatpick.search(text=" ")


def test_a_crashed_engine_is_reported_and_restarted(addon, built, capture, tmp_path):
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    job = addon.flows.start_build(capture, tmp_path, "draft")
    job.client.process.kill()
    with pytest.raises(addon.core.errors.SplatpickError, match="The engine stopped"):
        job.result(addon.core.messages.Built)
    assert addon.api.extract(bpy.context, "green apple")


@pytest.mark.parametrize("how", ["loading a file", "disabling"])
def test_the_engine_does_not_outlive(addon, capture, tmp_path, how):
    job = addon.flows.start_build(capture, tmp_path, "draft")
    while not job.progress:
        assert not job.done(timeout=1)
    if how == "disabling":
        addon_utils.disable(addon.__name__, default_set=True)
        addon_utils.enable(addon.__name__, default_set=True)
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
    assert job.client.process.poll() == 0
    assert job.outcome == addon.core.messages.Cancelled()


def test_commas_extract_several_things_in_one_undo_step(built):
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    bpy.ops.ed.undo_push(message="Opened")
    bpy.ops.splatpick.extract("EXEC_DEFAULT", True, text="green apple, fire engine,blue mug,")
    assert {target.name for target in bpy.context.selected_objects} == {"green apple", "blue mug"}
    bpy.ops.ed.undo()
    assert len(bpy.data.pointclouds) == 1


def test_an_idle_engine_holds_no_gpu_library(addon, built):
    bpy.ops.splatpick.open(directory=str(built), fit_look=False)
    (job := addon.api.start_find(bpy.context, "mug")).wait()
    maps = Path(f"/proc/{job.client.process.pid}/maps").read_text()
    assert "libtorch" not in maps and "libcuda" not in maps and not descendants(job.client.process.pid)


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for found in lists for child in found.read_text().split()]
    return children + [further for child in children for further in descendants(child)]


def test_no_process_outlives_a_blender_that_is_killed(addon, capture, tmp_path):
    script = f"""
import bpy, addon_utils, pathlib, sys
addon = addon_utils.enable({addon.__name__!r}, default_set=True)
job = addon.flows.start_build(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), "draft")
addon.tasks.Task([addon.tasks.Step("Sleeping", ["sleep", "100"])], {{}})
while not job.progress:
    assert not job.done(1)
print("busy", flush=True)
input()
"""
    command = [sys.executable, "-c", script, capture, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as blender:
        assert "busy\n" in blender.stdout
        started = descendants(blender.pid)
        blender.kill()
    assert len(started) >= 4
    for _ in range(200):
        if not any(Path(f"/proc/{pid}/exe").exists() for pid in started):  # which a dead one loses at once
            return
        time.sleep(0.1)
    pytest.fail(f"Some of {started} still run")
