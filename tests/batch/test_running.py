"""`splatpick batch` on this computer."""

import json
import os
import shutil
import signal
import subprocess
from multiprocessing import active_children

import numpy as np
from PIL import Image
from splatpick.batch.reading import read_batch
from splatpick.batch.running import run_batch
from splatpick.core.scene import current_build


def states(output):
    return {job["name"]: job["state"] for job in json.loads((output / "summary.json").read_text())}


def test_builds_carry_on_past_a_bad_capture_and_are_not_done_twice(batch_command, small_capture, tmp_path):
    shutil.copytree(small_capture, small_capture.with_name("twin"))
    (tmp_path / "scans/empty").mkdir()
    jobs, output = tmp_path / "jobs.toml", tmp_path / "jobs-output"
    jobs.write_text('preset = "tiny"\ntexts = ["teapot"]\n[[job]]\ncapture = "scans/*"\n')

    def batch():
        done = subprocess.run([*batch_command, jobs], capture_output=True, text=True)
        assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
        return done

    done = batch()
    assert states(output) == {"desk": "built", "empty": "failed", "twin": "built"}
    assert "empty: failed\n" in done.stdout and "holds no photos" in done.stdout
    assert done.stderr.count("Describing objects") == 2
    assert done.stderr.count("Loading facebook/sam") == done.stderr.count("Loading timm/") == 1
    assert current_build(output / "desk/scene") == current_build(output / "twin/scene")  # a kept model changes nothing

    shutil.rmtree(output / "desk/scene/stages")
    shutil.rmtree(output / "twin/scene/builds")
    assert "Training" not in batch().stderr
    assert states(output) == {"desk": "skipped", "empty": "failed", "twin": "built"}


def test_a_changed_capture_is_built_again(small_capture, tmp_path):
    from splatpick.batch.work import _recipe

    (tmp_path / "jobs.toml").write_text('[[job]]\ncapture = "scans/desk"')
    [job] = read_batch(tmp_path / "jobs.toml").jobs
    before = _recipe(job)
    assert _recipe(job) == before
    shutil.copy(small_capture / "images/photo_01.jpg", small_capture / "images/photo_02.jpg")
    assert _recipe(job) != before


def test_outputs_follow_the_texts(run, sample_scene, tmp_path):
    jobs, output = tmp_path / "jobs.toml", tmp_path / "jobs-output"
    job = f"[[job]]\nscene = '{sample_scene}'\nname = 'table'\n"
    jobs.write_text(job + 'texts = ["oranges", "elephant"]\nsplit = true\nmasks = true')
    assert "  elephant: no match" in run("batch", jobs, status=1).stdout
    assert sorted(path.name for path in output.glob("table/objects/*")) == ["oranges.001.ply", "oranges.002.ply"]
    assert len(list(output.glob("table/masks/*/oranges.png"))) == 24
    cells = np.asarray(Image.open(output / "sheet.png"), int)[:160].reshape(160, 8, 160, 3)
    assert ((cells[..., 0] - cells[..., 2] > 80).mean((0, 2)) > 0.15).tolist()[1:4] == [True, True, False]
    run("batch", jobs, status=1)
    assert states(output) == {"table": "skipped"}

    (output / "table/objects/mine.txt").touch()
    jobs.write_text(job + 'texts = ["banana"]\nformat = "spz"')
    run("batch", jobs)
    assert sorted(path.name for path in output.glob("table/objects/*")) == ["banana.spz", "mine.txt"]
    assert not list(output.glob("table/masks/*/*"))


def test_a_process_that_dies_costs_only_its_job(sample_scene, tmp_path):
    jobs = "".join(f"[[job]]\nscene = '{sample_scene}'\nname = '{name}'\n" for name in "abc")
    (tmp_path / "jobs.toml").write_text(jobs)

    def kill_at_b(event):
        if event.text == "b: started":
            [child] = active_children()
            os.kill(child.pid, signal.SIGKILL)

    results, _ = run_batch(read_batch(tmp_path / "jobs.toml"), None, kill_at_b)
    assert [(result.state, result.status) for result in results] == [("searched", 0), ("failed", 3), ("searched", 0)]


def test_a_folder_of_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/sheet.png").write_text("mine")
    (tmp_path / "jobs.toml").write_text('output = "theirs"\n[[job]]\ncapture = "shots"')
    assert "holds other files" in run("batch", tmp_path / "jobs.toml", status=2).stderr
    assert [path.read_text() for path in (tmp_path / "theirs").iterdir()] == ["mine"]
