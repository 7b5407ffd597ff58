"""What a build may and may not do to the folder that it is given."""

import json
import os
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from splatpick.core.errors import CorrectionsError, InputError, SplatpickError
from splatpick.core.scene import open_scene
from splatpick.core.splats import Splats
from splatpick.stages import building_in


@pytest.fixture
def old(format_1):
    return open_scene(format_1)


@pytest.fixture
def new(old):
    return replace(old, uuid="2" * 32, splats=old.splats[::-1])


@pytest.fixture
def corrected(format_1, old):
    (format_1 / "corrections").mkdir()
    (format_1 / "corrections" / f"{old.uuid}.json").write_text("{}")
    return format_1


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name[0] != "."}


def rebuild(directory, scene, make=None, **options):
    with building_in(directory, **options) as stages:
        stages.run("a", Splats, scene.uuid, make or (lambda _: scene.splats))
        stages.publish(scene, [])


def test_an_unfinished_stage_keeps_only_its_checkpoint(tmp_path, new):
    def interrupted(folder):
        (folder / "checkpoint").write_text("step 7")
        (folder / "half.png").touch()
        raise KeyboardInterrupt

    def resumed(folder):
        assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("checkpoint", "step 7")]
        return new.splats

    with pytest.raises(KeyboardInterrupt):
        rebuild(tmp_path / "new", new, interrupted)
    rebuild(tmp_path / "new", new, resumed)
    assert not list(tmp_path.rglob("checkpoint"))


def test_corrections_stop_a_rebuild_before_any_work(corrected, new):
    before = contents(corrected)
    with pytest.raises(CorrectionsError, match="--replace"):
        rebuild(corrected, new, lambda _: pytest.fail("the stage ran"))
    assert contents(corrected) == before


def test_corrections_are_spared_when_the_manifest_is_damaged(corrected, new):
    (corrected / ".splatpick.lock").touch()
    (corrected / "scene.json").write_text("")
    with pytest.raises(CorrectionsError):
        rebuild(corrected, new)


def test_corrections_saved_during_a_build_are_spared_too(format_1, old, new):
    def slow(_):
        (format_1 / "corrections" / old.uuid).mkdir(parents=True)
        return new.splats

    with pytest.raises(CorrectionsError):
        rebuild(format_1, new, slow)
    assert open_scene(format_1).uuid == old.uuid


def test_a_replaced_scenes_corrections_stay_on_disk(corrected, old, new):
    rebuild(corrected, new, replace=True)
    assert open_scene(corrected).uuid == new.uuid
    assert (corrected / "corrections" / f"{old.uuid}.json").exists()
    rebuild(corrected, replace(new, uuid="3" * 32))  # they are no longer this scene's


def test_a_build_that_changes_nothing_does_not_ask(corrected, old):
    rebuild(corrected, old, replace=True)
    rebuild(corrected, old)
    assert open_scene(corrected).uuid == old.uuid


@pytest.mark.parametrize(("answer", "replaced"), [(b"n\n", False), (b"y\n", True)])
def test_a_terminal_is_asked(corrected, tmp_path, answer, replaced):
    """The clip is no video, so a build that goes on says that."""
    (tmp_path / "clip.mp4").touch()
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    words = [sys.executable, "-m", "splatpick", "build", tmp_path / "clip.mp4", "-o", corrected]
    done = subprocess.run(words, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 2
    assert "Replace it?" in done.stderr
    assert ("is not a video" if replaced else "--replace") in done.stderr


@pytest.mark.parametrize("names", [["thesis.txt"], ["scene.json", "builds/release/game.exe"]])
def test_someone_elses_folder_is_left_alone(tmp_path, new, names):
    for name in names:
        (tmp_path / "theirs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "theirs" / name).write_text('{"format": 1, "build": "release"}')
    before = sorted((tmp_path / "theirs").rglob("*"))
    with pytest.raises(InputError, match="holds other files"):
        rebuild(tmp_path / "theirs", new)
    assert sorted((tmp_path / "theirs").rglob("*")) == before


def test_a_users_files_in_a_scene_outlive_a_rebuild(format_1, new):
    mine = [format_1 / "apple.ply", format_1 / "builds/backup/record.json"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    rebuild(format_1, new)
    assert all(path.exists() for path in mine)


def test_a_newer_scene_is_not_replaced(format_1, old, new):
    (format_1 / "scene.json").write_text(json.dumps({"format": 2, "build": old.uuid}))
    with pytest.raises(InputError, match="newer"):
        rebuild(format_1, new)


@pytest.mark.parametrize("name", ["stages", "stages/a-" + "0" * 32, ".busy", ".splatpick.lock", ".scene.json.partial"])
def test_a_build_follows_no_link_out_of_the_scene(format_1, tmp_path, new, name):
    (format_1 / name).parent.mkdir(exist_ok=True)
    (format_1 / name).symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="is a link"):
        rebuild(format_1, new)
    assert not (tmp_path / "outside").exists()


def test_a_rebuild_mends_a_damaged_scene(format_1, old):
    scene = replace(old, splats=Splats(*map(np.copy, vars(old.splats).values())))
    next(format_1.glob("builds/*/*.means.npy")).unlink()
    rebuild(format_1, scene)
    np.testing.assert_array_equal(open_scene(format_1).splats.means, scene.splats.means)


@pytest.mark.parametrize(
    ("lack", "message"),
    [
        (lambda _: np.empty(1 << 60, np.uint8), "not enough memory"),
        (lambda _: torch.empty(1 << 60, dtype=torch.uint8), "not enough memory"),
        pytest.param(
            lambda _: Path("/dev/full").write_text("splats"),
            "disk of .* is full",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full"),
        ),
    ],
)
def test_a_shortage_is_one_message_and_leaves_the_scene(format_1, new, lack, message):
    before = contents(format_1)
    with pytest.raises(SplatpickError, match=message):
        rebuild(format_1, new, lack)
    assert contents(format_1) == before


def test_running_out_of_room_while_publishing_leaves_the_scene_and_no_litter(format_1, old, new):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(SplatpickError, match="is full"), building_in(format_1) as stages:
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
        try:
            stages.publish(new, [])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in (format_1 / "builds").iterdir()] == [open_scene(format_1).uuid] == [old.uuid]


def test_a_read_only_folder(format_1, new, monkeypatch):
    before, user = contents(format_1), os.geteuid()
    monkeypatch.chdir(format_1)
    format_1.chmod(0o555)
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        for directory in Path(), Path("inside"):
            with pytest.raises(InputError, match="read-only"):
                rebuild(directory, new)
    finally:
        os.seteuid(user)
        format_1.chmod(0o755)
    assert contents(format_1) == before


def test_a_disk_that_fills_while_solving(run, sample, format_1, old):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2)

    done = run("build", sample / "images", "-o", format_1, status=3, preexec_fn=limit)
    assert "is full" in done.stderr.splitlines()[-1]
    assert open_scene(format_1).uuid == old.uuid
