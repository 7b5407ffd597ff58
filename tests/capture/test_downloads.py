"""Downloads that go wrong, from a small hub on this computer."""

import hashlib
import json
import os
import resource
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

COMMIT = "c" * 40
FILES = {"config.json": b"{}", "model.safetensors": save({"weight": np.arange(50_000)}), "pickled.bin": b"no"}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name, status = self.path.rpartition("/")[2], 200
        if "/tree/" in self.path:
            entries = [{"type": "file", "path": path, "size": len(data), "oid": path} for path, data in FILES.items()]
            body = json.dumps(entries).encode()
        else:
            body = FILES.get(name) or json.dumps({"id": "some/model", "sha": COMMIT}).encode()
        if name == self.server.withheld:
            status = 403
        if name == self.server.cut and "Range" in self.headers:
            status = 403
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if name == self.server.cut else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.cut = server.withheld = None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def environment(hub, tmp_path):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    address = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*", "NO_PROXY": "*"}
    patience = {"HF_HUB_ETAG_TIMEOUT": "1000000000"}  # longer than the system can wait
    return kept | address | patience | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_DISABLE_TELEMETRY": "1"}


@pytest.fixture
def fetch(run, environment):
    return lambda **options: run("fetch", "some/model", env=environment, **options)


def assert_whole(done):
    found = {path.name: path.read_bytes() for path in Path(done.stdout.strip()).iterdir()}
    assert found == {name: FILES[name] for name in ("config.json", "model.safetensors")}


def assert_one_message(done):
    [message] = [line for line in done.stderr.splitlines() if not line.startswith("Downloading some/model")]
    assert message.startswith("Could not download the model some/model")


@pytest.mark.parametrize(("fault", "name"), [("cut", "model.safetensors"), ("withheld", "config.json")])
def test_a_partial_download_is_one_message_and_is_completed_next_time(hub, fetch, fault, name):
    setattr(hub, fault, name)
    assert_one_message(fetch(status=3))
    setattr(hub, fault, None)
    assert_whole(fetch())


def test_a_download_that_fills_the_disk(fetch):
    assert_one_message(fetch(status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99_999,) * 2)))
    assert_whole(fetch())


def test_weights_that_were_cut_short_in_the_cache_are_fetched_again(fetch):
    os.truncate(Path(fetch().stdout.strip()) / "model.safetensors", 1000)
    assert_whole(fetch())


def test_without_a_network_a_build_stops_before_any_work(run, hub, environment, sample, format_1):
    hub.shutdown()
    hub.server_close()
    before = {path: path.read_bytes() for path in format_1.glob("[!.]*/**/*.*")}
    done = run("build", sample, "-o", format_1, "--device", "cpu", env=environment, status=3)
    assert "needs a network" in done.stderr.splitlines()[-1]
    assert "Preparing" not in done.stderr
    assert {path: path.read_bytes() for path in format_1.glob("[!.]*/**/*.*")} == before
