import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest
from splatpick.core import edits, records
from splatpick.core.answers import Answer
from splatpick.core.events import Progress
from splatpick.core.messages import (
    NO_JOB,
    OUTCOMES,
    Build,
    Built,
    Cancel,
    Cancelled,
    Failure,
    Fill,
    Find,
    Message,
    Ready,
    dump,
    parse,
)
from splatpick.core.scene import current_build

PATIENCE = 600  # seconds before a silent server counts as hung
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")


class Server:
    def __init__(self, process):
        self.process = process
        self.lines = SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        self.ready = self.next(NO_JOB, Ready)

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(b"the server closed its output")

    def write(self, line):
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def send(self, job, body):
        self.write(dump(Message(job, body)))

    def next(self, job, kinds=OUTCOMES):
        """The job's next message of these kinds, or its outcome. Every line on the way must be a message."""
        while True:
            message = parse(self.lines.get(timeout=PATIENCE))
            if message.job == job and isinstance(message.body, (kinds, OUTCOMES)):
                return message.body

    def ask(self, job, body):
        self.send(job, body)
        return self.next(job)

    def start_build(self, job, capture, directory):
        self.send(job, Build(str(capture), str(directory), "draft"))
        assert isinstance(self.next(job, Progress), Progress)

    def workers(self):
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for children in lists for pid in children.read_text().split()]


@pytest.fixture
def server(tmp_path):
    command = [sys.executable, "-m", "splatpick", "serve"]
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def ends(pid):
    for _ in range(600):
        try:
            if "zombie" in Path(f"/proc/{pid}/status").read_text():
                return True
        except OSError:
            return True
        time.sleep(0.1)
    return False


def test_bad_lines_get_a_failure_and_the_server_carries_on(server, tmp_path):
    for line in (b"hello\n", b"\xff\xfe\n", b"\n", b'{"version": 99}\n'):
        server.write(line)
        assert server.next(NO_JOB).status == 2
    server.write(b'{"version": 1, "job": 4, "type": "Find", "body": {"text": 3}}\n')
    assert "expected str" in server.next(4).text
    assert server.ask(5, Cancelled()) == Failure("Cancelled is not a request.", 2)
    server.send(6, Cancel())
    missing = tmp_path / "nowhere"
    assert server.ask(7, Find(str(missing), "0" * 32, "vase")) == Failure(f"There is no scene folder at {missing}.", 2)


def test_each_cut_or_corrupted_request_gets_one_failure(server, tmp_path):
    chance, line = random.Random(0), dump(Message(7, Find(str(tmp_path / "nowhere"), "0" * 32, "vase")))[:-1]
    for at in range(len(line)):
        noise = chance.randbytes(chance.randint(0, 3)).replace(b"\n", b"\0")
        for damaged in line[:at], line[:at] + noise + line[at + 1 :]:
            server.write(damaged + b"\n")
            assert parse(server.lines.get(timeout=PATIENCE)).body.status == 2, damaged
    server.write(line[:50])  # a client that dies in the middle of a line
    server.process.stdin.close()
    assert server.process.wait(PATIENCE) == 0


def test_an_edit_whose_files_are_missing_or_damaged_fails(server, sample_scene, tmp_path):
    request = Fill(str(sample_scene), current_build(sample_scene), str(tmp_path))
    assert "could not be read" in server.ask(1, request).text
    records.save(edits.given(tmp_path), edits.Holes(np.arange(50), np.array([50]), np.ones(99, bool)))
    for path in edits.given(tmp_path).glob("*.npy"):
        path.write_bytes(path.read_bytes()[:-9])
    assert "could not be read" in server.ask(2, request).text


def test_the_server_ends_when_stdin_closes(server):
    server.process.stdin.close()
    assert server.process.wait(PATIENCE) == 0
    assert Path(server.ready.log).is_file()


def test_prints_go_to_the_log_and_a_bug_becomes_a_failure(tmp_path):
    program = (
        "import os, sys; from splatpick.channel import Channel\n"
        "log = open(sys.argv[1], 'wb'); channel = Channel(log.fileno())\n"
        "channel.run(1, lambda report: (print('python'), os.write(1, b'out'), os.write(2, b'err'), 1 / 0))"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "log"], input=b"", capture_output=True, check=True)
    assert "ZeroDivisionError" in parse(done.stdout).body.text
    assert not done.stderr
    assert all(word in (tmp_path / "log").read_text() for word in ("python", "outerr", "Traceback"))


def test_a_bad_capture_is_the_users_to_fix(server, tmp_path):
    failure = server.ask(1, Build(str(tmp_path / "no photos"), str(tmp_path / "scene")))
    assert failure.status == 2 and "no photos" in failure.text


def test_a_build_reports_progress_and_can_then_be_searched(server, sample_capture, sample_scene, tmp_path):
    directory = shutil.copytree(sample_scene, tmp_path / "scene", ignore=shutil.ignore_patterns("scene.json", "builds"))
    server.start_build(1, sample_capture, directory)
    built = server.next(1)
    assert built == Built(current_build(directory))
    answer = server.ask(2, Find(str(directory), built.build, "green apple"))
    assert answer.text == "green apple" and answer.matches
    assert server.ask(3, Find(str(directory), built.build, "green apple")) == answer
    assert "built again" in server.ask(4, Find(str(directory), "0" * 32, "green apple")).text


def test_a_search_is_answered_during_a_build_that_is_then_cancelled(server, sample_capture, sample_scene, tmp_path):
    server.start_build(1, sample_capture, tmp_path / "scene")
    assert isinstance(server.ask(2, Find(str(sample_scene), current_build(sample_scene), "green apple")), Answer)
    server.send(1, Build(str(sample_capture), str(tmp_path / "other")))
    assert "Job 1 is still running" in server.next(NO_JOB).text
    assert server.ask(1, Cancel()) == Cancelled()
    assert not server.workers()
    assert not (tmp_path / "scene" / "scene.json").exists()


@needs_proc
def test_a_killed_build_is_reported(server, sample_capture, tmp_path):
    server.start_build(1, sample_capture, tmp_path / "scene")
    [worker] = server.workers()
    os.kill(worker, signal.SIGKILL)
    assert "build again to resume" in server.next(1).text


@needs_proc
@pytest.mark.parametrize("how", ["stdin closes", "killed"])
def test_a_build_ends_with_its_server(server, sample_capture, tmp_path, how):
    server.start_build(1, sample_capture, tmp_path / "scene")
    [worker] = server.workers()
    server.process.kill() if how == "killed" else server.process.stdin.close()
    assert ends(worker) and ends(server.process.pid)
    assert not (tmp_path / "scene" / "scene.json").exists()
