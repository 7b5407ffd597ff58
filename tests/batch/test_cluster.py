"""`--cluster`, on a real Ray cluster that stays on loopback."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from splatpick.batch.cluster import share_of_a_job
from splatpick.core.scene import current_build


@pytest.fixture
def environment():
    with tempfile.TemporaryDirectory() as short:  # a socket's path may have 107 bytes
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        yield inherited | {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too: be 127.0.0.1, and seek no route to 8.8.8.8
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_TMPDIR": short,
            "RAY_memory_monitor_refresh_ms": "0",
        }


@pytest.fixture
def cluster(environment):
    script = Path(__file__).with_name("two_nodes.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, script], env=environment, **pipes) as process:
        address, second = json.loads(process.stdout.readline())
        assert address.startswith("127.0.0.1:")
        yield SimpleNamespace(address=address, second=second, orders=process.stdin, replies=process.stdout)
        process.stdin.close()


def started(line):
    """The job that this line announces, and the process of its worker's node."""
    if found := re.match(r"(\w+): started on .*, process (\d+)", line):
        return found[1], int(subprocess.check_output(["ps", "-o", "ppid=", "-p", found[2]]))
    return None


@pytest.mark.slow
def test_a_job_resumes_on_the_other_node_with_the_same_result(
    cluster, environment, batch_command, small_capture, tmp_path
):
    shutil.copytree(small_capture, small_capture.with_name("twin"))
    jobs, output = tmp_path / "jobs.toml", tmp_path / "jobs-output"
    jobs.write_text('preset = "tiny"\ntexts = ["teapot"]\n[[job]]\ncapture = "scans/*"\n')

    def start():
        words = [*batch_command, jobs, "--cluster", cluster.address]
        return subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True)

    with start() as batch:
        places = filter(None, map(started, batch.stderr))
        nodes = {node: name for name, node in (next(places), next(places))}
        assert len(nodes) == 2
        victim = nodes.pop(cluster.second)
        [(survivor, _)] = nodes.items()
        while not (trained := list(output.glob(f"{victim}/scene/stages/colour-*/record.json"))):
            assert batch.poll() is None
            time.sleep(0.05)
        written = trained[0].stat().st_mtime_ns
        cluster.orders.write("kill\n")
        assert next(places) == (victim, survivor)
        assert not (output / victim / "scene/scene.json").exists()
        batch.communicate()

    desk, twin = json.loads((output / "summary.json").read_text())
    assert desk["state"] == twin["state"] == "built"
    assert batch.returncode == desk["status"]
    assert trained[0].stat().st_mtime_ns == written
    assert current_build(output / "desk/scene") == current_build(output / "twin/scene")  # a hash of the content
    assert desk["answers"] == twin["answers"]

    cluster.orders.write("gpu\n")
    with_gpu = int(cluster.replies.readline())
    jobs.write_text(jobs.read_text().replace("teapot", "banana"))
    with start() as batch:
        assert list(filter(None, map(started, batch.stderr))) == [("desk", with_gpu), ("twin", with_gpu)]
    assert [job["state"] for job in json.loads((output / "summary.json").read_text())] == ["searched"] * 2


def test_a_job_gets_one_gpu_where_there_are_gpus_and_else_a_node():
    assert share_of_a_job([{"CPU": 4}, {"CPU": 32, "GPU": 4}, {"CPU": 16, "GPU": 1}]) == {"num_gpus": 1, "num_cpus": 8}
    assert share_of_a_job([{}, {"CPU": 8}, {"CPU": 12}]) == {"num_gpus": 0, "num_cpus": 8}


def test_a_wrong_address_is_bad_input(run, environment, tmp_path):
    (tmp_path / "jobs.toml").write_text('[[job]]\ncapture = "shots"')
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, cause in (f"127.0.0.1:{deaf.getsockname()[1]}", "No Ray cluster"), ("127.0.0.1", "HOST:PORT"):
            assert cause in run("batch", tmp_path / "jobs.toml", "--cluster", address, status=2, env=environment).stderr
