"""Hugging Face's real client, against a hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "c" * 40
MODELS = {
    "own/whole": {"config.json": b"{}", "model.safetensors": bytes(3_000_000), "pytorch_model.bin": bytes(5_000_000)},
    "own/pickled": {"config.json": b"{}", "pytorch_model.bin": b"no"},
}
SCRIPT = """
import sys
from emile.extractors.hub import model_folder
from emile.ontology.errors import EmileError

folder = model_folder("own/whole")
print(*sorted(path.name for path in folder.iterdir()))
(folder / "model.safetensors").unlink()
print("mended", (model_folder("own/whole") / "model.safetensors").stat().st_size)
for name in ("own/pickled", "own/absent"):
    try:
        model_folder(name)
    except EmileError as error:
        print(error)
sys.addaudithook(lambda event, _: event.startswith("socket.") and print("network"))
from huggingface_hub import close_session
close_session()
print("cached", model_folder("own/whole") == folder)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.agents.add(self.headers["User-Agent"])
        owner, model, verb, *rest = self.path.partition("?")[0].removeprefix("/api/models")[1:].split("/")
        files = MODELS.get(f"{owner}/{model}", {})
        listing = [{"type": "file", "path": name, "size": len(data), "oid": name} for name, data in files.items()]
        answers = {"revision": {"id": f"{owner}/{model}", "sha": COMMIT}, "tree": listing}
        body = files[rest[-1]] if verb == "resolve" else json.dumps(answers[verb]).encode()
        self.send_response(200 if files else 404)
        etag = hashlib.sha256(body).hexdigest()
        for header in {"X-Repo-Commit": COMMIT, "ETag": etag, "Content-Length": str(len(body))}.items():
            self.send_header(*header)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.agents = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"HF_HOME": str(tmp_path_factory.mktemp("hub")), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        kept = {k: v for k, v in os.environ.items() if not k.startswith("HF_") and not k.lower().endswith("_proxy")}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=kept | own, capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines(), done.stderr, server.agents


def test_a_download_says_its_size_and_its_progress_and_takes_no_pickle(session):
    lines, messages, _ = session
    assert "Downloading own/whole (3 MB)" in messages and "100%" in messages
    assert lines[0] == "config.json model.safetensors"


def test_a_download_that_was_cut_short_is_finished(session):
    assert session[0][1] == "mended 3000000"


def test_a_model_that_cannot_be_had_is_named_with_the_cause(session):
    assert "own/pickled has no safetensors" in session[0][2]
    assert "own/absent" in session[0][3] and "404" in session[0][3]


def test_a_downloaded_model_needs_no_network(session):
    assert session[0][4:] == ["cached True"]


def test_the_client_tells_the_hub_nothing_of_this_machine(session):
    assert session[2] and not any("torch" in agent or "agent/" in agent for agent in session[2])
