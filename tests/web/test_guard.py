import os
import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from benchmarks.explorer import serving
from emile.ontology.errors import UsageError
from emile.web.app import create_app, token_for
from emile.web.asked import MOST_BYTES, MOST_UPLOADED_BYTES

TOKEN = "a-token-for-these-tests"
DECISION = {"artwork": "drawing-5", "concept": "lily", "verdict": "accept"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "LocalHost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "museum.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "museum.example@localhost"}, 403),
        ({"Host": "museum.example", "Origin": "http://museum.example"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_host_and_origin(client, headers, status):
    answer = client.get("/api/artworks", headers=headers)
    assert answer.status_code == status and "access-control-allow-origin" not in answer.headers
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_another_site_can_link_to_it_but_neither_read_nor_post(page, site, client, tmp_path):
    picture = site + client.get("/api/artworks?q=calvary").json()["works"][0]["image"]
    fields = "".join(f'<input name="{name}" value="{value}">' for name, value in DECISION.items())
    (tmp_path / "index.html").write_text(
        f'<img src="{picture}"><a href="{site}/">go</a><form method="post" action="{site}/review">{fields}<button>post'
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        Thread(target=other.serve_forever).start()
        try:
            page.goto(elsewhere := f"http://127.0.0.1:{other.server_port}/")
            assert page.evaluate("document.images[0].naturalWidth") == 0
            assert page.evaluate(f"fetch('{site}/api/artworks').then(() => 'read', () => 'refused')") == "refused"
            page.get_by_role("button").click()
            expect(page.locator("h1")).to_have_text("Forbidden")
            page.goto(elsewhere)
            page.get_by_role("link").click()
            expect(page.locator("h1")).to_have_text("The collection")
        finally:
            other.shutdown()
    assert "lily" not in [one["concept"]["id"] for one in client.get("/api/artworks/drawing-5").json()["symbols"]]


def test_any_address_but_loopback_gets_a_token(tmp_path):
    assert [token_for(host, "") for host in ("127.0.0.1", "::1", "localhost")] == [""] * 3
    made = {token_for(host, "") for host in ("0.0.0.0", "::", "", "192.0.2.1", "museum.example")}
    assert len(made) == 5 and min(map(len, made)) >= 32 and token_for("0.0.0.0", TOKEN) == TOKEN
    with TestClient(create_app(tmp_path), "http://localhost", client=("192.0.2.1", 1)) as afar:
        assert afar.get("/").status_code == 403
    with pytest.raises(UsageError, match="16 or more"):
        create_app(tmp_path, "short")


def test_with_a_token_every_request_needs_it(page, tmp_path):
    with (
        serving(tmp_path / "none", env=os.environ | {"EMILE_TOKEN": TOKEN}) as (site, _),
        httpx.Client(base_url=site, headers={"Host": "museum.example"}, timeout=60, trust_env=False) as client,
    ):
        for path in ("/", "/api/artworks", "/api/openapi.json", "/sparql?query=ASK{}", "/pictures/a/small.jpg"):
            assert client.get(path).status_code == 401
            assert client.get(path, params={"token": "é"}, headers={"Authorization": "Bearer no"}).status_code == 401
        assert client.get("/api/artworks", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.get("/api/artworks", auth=("anyone", TOKEN)).status_code == 200
        assert client.get("/", auth=("", TOKEN), headers={"Origin": "http://other.example"}).status_code == 403
        assert client.get(f"{site}//other.example?token={TOKEN}").headers["location"] == "/other.example"
        page.goto(f"{site}/concepts")
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Saints and figures")
        assert page.url == f"{site}/concepts" and page.evaluate("document.cookie") == ""


@pytest.mark.parametrize(("path", "most"), [("/api/analyse", MOST_UPLOADED_BYTES), ("/api/query", MOST_BYTES)])
def test_a_request_that_is_too_large_is_refused_before_it_is_sent(site, path, most):
    with socket.create_connection(("127.0.0.1", httpx.URL(site).port), timeout=60) as line:
        line.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {most + 1}\r\n"
            "Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode()
        )
        assert line.recv(12) == b"HTTP/1.1 413"


def test_a_body_of_unstated_length_is_bounded_too(client):
    chunks = (b" " * 2**20 for _ in range(5))
    answer = client.post("/sparql", content=chunks, headers={"Content-Type": "application/sparql-query"})
    assert answer.status_code == 413 and "4 MB" in answer.text


def test_a_port_in_use_is_named(emile, site, tmp_path):
    port = httpx.URL(site).port
    assert f"port {port}" in emile("serve", "--port", port, "--library", tmp_path, status=2).stderr
