import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from splatpick.core.scene import build_folder, open_scene, photo_path
from splatpick.core.splats import Splats
from splatpick.presets import DRAFT
from splatpick.stages import building_in
from splatpick.train.snapshots import CHECKPOINT_EVERY

DYING = sys.executable, Path(__file__).with_name("dying.py")
STAGES = [
    "Preparing photos",
    "Training colour",
    "Finding objects",
    "Training identities",
    "Sharpening objects",
    "Describing objects",
]


def test_killed_at_any_write_the_old_scene_or_the_new_is_whole_and_the_build_resumes(format_1, tmp_path):
    subprocess.run([*DYING, "at_every_write", format_1, tmp_path / "killed"], check=True)
    old, seen = open_scene(format_1), set()
    new, photos = replace(old, uuid="2" * 32, splats=old.splats[::-1]), build_folder(format_1, old.uuid) / "photos"

    def assert_holds(directory, scene):
        np.testing.assert_equal(vars(open_scene(directory).splats), vars(scene.splats))
        assert photo_path(build_folder(directory, scene.uuid), 2).read_bytes() == (photos / "00002.png").read_bytes()

    for directory in (tmp_path / "killed").iterdir():
        seen.add(uuid := open_scene(directory).uuid)
        assert_holds(directory, old if uuid == old.uuid else new)
        with building_in(directory) as stages:
            splats = stages.run("a", Splats, new.uuid, lambda _: new.splats)
            stages.publish(replace(new, splats=splats), [photos])
        assert_holds(directory, new)
        assert [path.name for path in (directory / "builds").iterdir()] == [new.uuid]
    assert seen == {old.uuid, new.uuid}


@pytest.mark.slow
def test_killed_in_each_stage_a_build_resumes_and_scores_as_an_unbroken_one(sample, sample_scene, mask_iou, tmp_path):
    runs = []
    for stage in [*STAGES, "none"]:
        done = subprocess.run([*DYING, "in_stage", sample, tmp_path, "draft", stage], capture_output=True, text=True)
        assert done.returncode == (-signal.SIGKILL if stage in STAGES else 0), done.stderr
        runs.append({name: int(total) for name, total in (line.split(":") for line in done.stdout.splitlines())})
    for number, totals in enumerate(runs[1:]):
        assert not any(totals.get(stage) for stage in STAGES[:number])
        if STAGES[number].startswith(("Training", "Sharpening")):  # only the steps that were left
            assert totals[STAGES[number]] < 0.6 * runs[number][STAGES[number]]
    assert runs[1]["Training colour"] == DRAFT.training.colour_steps
    assert CHECKPOINT_EVERY < 60
    assert mask_iou(open_scene(tmp_path)) == pytest.approx(mask_iou(open_scene(sample_scene)), abs=0.02)


def test_a_build_that_the_system_kills_is_one_message(sample, format_1):
    uuid, words = open_scene(format_1).uuid, ["-m", "splatpick", "build", sample, "-o", format_1]
    with subprocess.Popen([sys.executable, *words], stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()
        for child in subprocess.check_output(["pgrep", "-P", str(process.pid)]).split():
            os.kill(int(child), signal.SIGKILL)
        assert "lack of memory" in process.stderr.readlines()[-1]
    assert (process.returncode, open_scene(format_1).uuid) == (3, uuid)


def test_a_killed_command_leaves_no_build_running(sample, tmp_path):
    words = [sys.executable, "-m", "splatpick", "build", sample, "-o", tmp_path]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert "Preparing photos\n" in process.stderr
        process.kill()
        assert "Training colour" not in process.stderr.read()  # which returns when no process holds the pipe


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_too_little_memory_to_start_is_one_message(run, sample, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (800 << 20,) * 2)

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    [message] = run("build", sample, "-o", tmp_path, status=3, preexec_fn=limit, env=environment).stderr.splitlines()
    assert "not enough memory" in message
