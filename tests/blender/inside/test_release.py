"""The zip alone, in a clean Blender: Install Engine, the demo, and a job from the command line."""

import json
import subprocess

import bpy


def test_the_engine_that_it_installs_runs_the_demo_and_the_command(addon, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPLATPICK_ENGINE")
    for repository in bpy.context.preferences.extensions.repos:
        repository.enabled &= not repository.use_remote_url  # or going online would let Blender call on them
    bpy.context.preferences.system.use_online_access = True
    addon.settings.preferences().torch = "nvidia"  # on Linux, the build that is in uv's cache already
    assert bpy.ops.splatpick.install() == {"FINISHED"}
    engine = addon.install.executable()
    assert addon.engine.locate() == str(engine)

    done = subprocess.run([engine, "demo"], env=addon.engine.environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "green apple: object" in done.stdout and (tmp_path / "splatpick-demo/found.png").exists()

    [capture] = engine.parents[1].glob("**/site-packages/splatpick/sample")
    (tmp_path / "splatpick-demo/scene/scene.json").unlink()  # the stages stay, and save a second training
    words = [str(capture), "banana", "--scene", "splatpick-demo/scene", "--preset", "draft", "--blend", "shot.blend"]
    assert addon.command.main([*words, "--report", "report.json"]) == 0
    assert json.loads((tmp_path / "report.json").read_text())["texts"][0]["objects"] == ["banana"]
    bpy.ops.wm.open_mainfile(filepath="shot.blend")
    assert len(bpy.data.objects["banana"].data.points) > 100
