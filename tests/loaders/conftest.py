import io
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from emile.loaders.fetch import Downloader
from emile.loaders.records import Record
from emile.loaders.sources import load


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.user_agent = self.headers["User-Agent"]
        route = self.server.routes.get(self.path)
        with suppress(ConnectionError):
            if callable(route):
                route(self)
            elif route is None:
                self.answer(404)
            else:
                self.answer(200, route if isinstance(route, bytes) else json.dumps(route).encode())

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path to bytes, JSON, or a function of the handler."""

    def __init__(self, host):
        super().__init__((host, 0), Handler)
        self.routes, self.requests, self.connections = {}, [], 0
        self.url = f"http://{host}:{self.server_port}"

    def verify_request(self, *_):
        self.connections += 1
        return True


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("emile.loaders.web.BACKOFF_SECONDS", 0)
    servers = []

    def start(host="127.0.0.1"):
        servers.append(Server(host))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def downloader(tmp_path_factory):
    return Downloader(tmp_path_factory.mktemp("downloads"))


@pytest.fixture(scope="session")
def jpeg():
    file = io.BytesIO()
    Image.new("RGB", (40, 30), "navy").save(file, "JPEG")
    return file.getvalue()


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON under the test's folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def loaded(downloader):
    """The records of some sources, and the messages of their errors."""

    def loaded(*sources, **options):
        items = list(load([str(source) for source in sources], downloader, **options))
        return [i for i in items if isinstance(i, Record)], [str(i) for i in items if not isinstance(i, Record)]

    return loaded
