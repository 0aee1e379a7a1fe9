import gzip
import os
import socket
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from emile.loaders import archives, web
from emile.loaders.addresses import is_public, name_in
from emile.loaders.fetch import Downloader
from emile.loaders.records import PictureRef
from emile.ontology.errors import InputError, LibraryError


def ref(location, **fields):
    return PictureRef(str(location), "a.jpg", **fields)


def stored(downloader):
    return [path for path in downloader.folder.rglob("*") if path.is_file()]


def test_only_a_regular_local_file_is_returned(downloader, write, tmp_path):
    assert downloader.fetch(ref(write("a.zip!b.jpg", b"x"))) == tmp_path / "a.zip!b.jpg"
    os.mkfifo(tmp_path / "pipe")
    for name, cause in {"gone": "No such file", "": "a folder", "pipe": "not a regular", "a\0": "null"}.items():
        with pytest.raises(InputError, match=cause):
            downloader.fetch(ref(tmp_path / name))


def test_a_download_happens_once(server, downloader, jpeg):
    server.routes["/a.jpg"] = jpeg
    with ThreadPoolExecutor(6) as pool:
        (path,) = set(pool.map(downloader.fetch, [ref(f"{server.url}/a.jpg")] * 6))
    assert Downloader(downloader.folder).fetch(ref(f"{server.url}/a.jpg")) == path
    assert (path.read_bytes(), server.requests) == (jpeg, ["/a.jpg"])
    assert server.user_agent.startswith("Emile/")


def test_a_server_gets_a_few_requests_at_a_time(server, downloader, jpeg):
    open_now, counts = set(), []

    def slow(handler):
        open_now.add(handler.path)
        counts.append(len(open_now))
        time.sleep(0.05)
        open_now.remove(handler.path)
        handler.answer(200, jpeg)

    server.routes = {f"/{n}": slow for n in range(12)}
    with ThreadPoolExecutor(12) as pool:
        assert len(set(pool.map(downloader.fetch, [ref(server.url + path) for path in server.routes]))) == 12
    assert max(counts) <= web.REQUESTS_PER_SERVER


def test_retry_after_is_waited_out(server, downloader, jpeg):
    times = []

    def busy_once(handler):
        times.append(time.monotonic())
        handler.answer(200, jpeg) if len(times) > 1 else handler.answer(429, Retry_After=1)

    server.routes["/a"] = busy_once
    assert downloader.fetch(ref(f"{server.url}/a")).read_bytes() == jpeg
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("wait", ["3600", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"])
def test_a_long_retry_after_stops_all_requests_to_that_server(server, downloader, wait):
    server.routes["/a"] = lambda handler: handler.answer(503, Retry_After=wait)
    for path in ("/a", "/b"):
        with pytest.raises(InputError, match="left alone"):
            downloader.fetch(ref(server.url + path))
    assert server.requests == ["/a"]


def endless(handler):
    handler.answer(200, Content_Length=None)
    while True:
        handler.wfile.write(b"x" * 4096)


def dripping(start):
    def drip(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    return drip


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        (None, "404 Not Found"),
        (lambda h: h.answer(503), "503 Service Unavailable"),
        (b"", "empty"),
        (b"<!doctype html><p>Log in", "web page"),
        (lambda h: h.answer(200, b"half", Content_Length=8), "broke off"),
        (lambda h: h.answer(200, Content_Length=10**12), "larger than the limit"),
        (endless, "larger than the limit"),
        (lambda h: h.answer(200, gzip.compress(bytes(1 << 21)), Content_Encoding="gzip"), "larger than the limit"),
        (lambda h: h.answer(200, b"x", Content_Encoding="gzip, gzip"), "not asked for"),
        (dripping(b"HTTP/1.0 200 OK\r\n\r\n"), "took more than"),
        (dripping(b"HTTP/1.0 200 OK\r\nSlow: "), "took more than"),
        (lambda h: h.answer(302, Location="/a"), "redirects"),
        (lambda h: h.answer(302, Location="file:///nothing.jpg"), "not an http"),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(server, downloader, monkeypatch, route, cause):
    monkeypatch.setattr(web, "MAX_BYTES", 1 << 20)
    monkeypatch.setattr(web, "MAX_SECONDS", 0.3 if "took" in cause else 60)
    server.routes["/a"] = route
    with pytest.raises(InputError, match=f"{server.url}/a: .*{cause}"):
        downloader.fetch(ref(f"{server.url}/a"))
    assert not stored(downloader)


def test_a_silent_or_closed_server(server, downloader, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.1)
    done = threading.Event()
    server.routes["/a"] = lambda _: done.wait()
    with pytest.raises(InputError, match="silent"):
        downloader.fetch(ref(f"{server.url}/a"))
    done.set()
    with socket.socket() as closed, pytest.raises(InputError, match="cannot connect"):
        closed.bind(("127.0.0.1", 0))
        downloader.fetch(ref(f"http://127.0.0.1:{closed.getsockname()[1]}/a"))


@pytest.mark.parametrize("url", ["http://[bad/a.jpg", "http://127.0.0.1:port/a.jpg", "http:///a.jpg"])
def test_a_malformed_address(downloader, url):
    with pytest.raises(InputError, match="not a valid address"):
        downloader.fetch(ref(url))


def test_a_folder_that_cannot_be_written_is_not_the_inputs_fault(server, write):
    with pytest.raises(LibraryError, match="cannot write"):
        Downloader(write("file", b"")).fetch(ref(f"{server.url}/a"))


def test_abandoned_partial_files_are_cleared(write, tmp_path):
    old, new = write("partial/old", b"x"), write("partial/new", b"x")
    os.utime(old, (0, 0))
    assert stored(Downloader(tmp_path)) == [new]


def test_which_addresses_are_public():
    private = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 192.0.0.100 ::1 ::
        fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::"""
    assert not any(map(is_public, private.split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]))


def test_names_in_addresses():
    assert name_in("https://example.org/a/D%C3%BCrer.jpg?w=1") == "Dürer.jpg"
    assert name_in("https://example.org/iiif/f12/full/max/0/default.jpg") == "f12"


def test_a_remote_link_reaches_only_the_origin_that_the_user_named(serve, downloader, write, jpeg):
    named, other = serve(), serve()
    named.routes = {"/a": jpeg, "/away": lambda h: h.answer(302, Location=f"{other.url}/a")}
    other.routes["/a"] = jpeg
    assert downloader.fetch(ref(f"{named.url}/a", named_origin=named.url)).read_bytes() == jpeg
    local = write("a.jpg", jpeg)
    for location in [f"{other.url}/a", f"{named.url}/away", f"{other.url}/a.zip!b", local, local.as_uri()]:
        with pytest.raises(InputError, match="refused"):
            downloader.fetch(ref(location, named_origin=named.url))
    assert other.connections == 0

    assert downloader.fetch(ref(f"{other.url}/a")).read_bytes() == jpeg
    with pytest.raises(InputError, match="refused"):  # nor by way of the stored copy
        downloader.fetch(ref(f"{other.url}/a", named_origin=named.url))

    lenient = Downloader(downloader.folder, allow_private=True)
    assert lenient.fetch(ref(f"{named.url}/away", named_origin=named.url)).read_bytes() == jpeg
    with pytest.raises(InputError, match="refused"):
        lenient.fetch(ref(local, named_origin=named.url))


def test_a_public_host_cannot_redirect_to_a_private_one(serve, downloader, monkeypatch, jpeg):
    outside, inside = serve(), serve()
    outside.routes["/a"] = lambda h: h.answer(302, Location=f"{inside.url}/a")
    inside.routes["/a"] = jpeg
    monkeypatch.setattr(web, "is_public", lambda _: not outside.requests)  # public until it has answered
    with pytest.raises(InputError, match="private address"):
        downloader.fetch(ref(f"{outside.url}/a"))
    with pytest.raises(InputError, match="private address"):  # its own name now leads inside
        downloader.fetch(ref(f"{outside.url}/b", named_origin=outside.url))
    assert (inside.connections, outside.requests) == (0, ["/a"])


def test_the_address_connected_to_is_checked_as_well_as_the_name(serve, downloader, monkeypatch):
    named, other = serve(), serve()
    answers = iter([True])  # the name looks public once, as with a DNS record that changes
    monkeypatch.setattr(web, "is_public", lambda _: next(answers, False))
    with pytest.raises(InputError, match="private address"):
        downloader.fetch(ref(f"{other.url}/a", named_origin=named.url))
    assert other.requests == []


def test_a_proxy_on_a_private_address_is_used(serve, downloader, monkeypatch, jpeg):
    proxy, site = serve(), serve()
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", proxy.url)
    url = site.url.replace("127.0.0.1", "127.0.0.2") + "/a"
    monkeypatch.setattr(web, "is_public", lambda address: address == "127.0.0.2")
    proxy.routes[url] = jpeg
    assert downloader.fetch(ref(url, named_origin=site.url)).read_bytes() == jpeg


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_member_is_stored_once_inside_the_folder_and_follows_changes(downloader, tmp_path):
    member = ref(f"{zipped(tmp_path / 'a.zip', {'../../a.jpg': b'one'})}!../../a.jpg")
    first = downloader.fetch(member)
    inode = first.stat().st_ino
    assert downloader.fetch(member).stat().st_ino == inode
    assert (stored(downloader), first.read_bytes()) == ([first], b"one")
    zipped(tmp_path / "a.zip", {"../../a.jpg": b"another"})
    assert downloader.fetch(member).read_bytes() == b"another"


def test_bad_archives(downloader, tmp_path, write, monkeypatch):
    monkeypatch.setattr(archives, "ANY_RATIO_BYTES", 1 << 20)
    sound = zipped(tmp_path / "sound.zip", {"a": b"picture"}, zipfile.ZIP_STORED).read_bytes()
    cases = {
        "zip bomb": zipped(tmp_path / "bomb.zip", {"a": bytes(1 << 21)}),
        "times its size": zipped(tmp_path / "many.zip", dict.fromkeys("abcd", bytes(1 << 19))),
        "no such file": zipped(tmp_path / "other.zip", {"b": b""}),
        "other than Deflate": zipped(tmp_path / "bz.zip", {"a": b"x"}, zipfile.ZIP_BZIP2),
        "damaged in the archive": write("crc.zip", sound.replace(b"picture", b"pictura")),
        "truncated": write("cut.zip", sound[:40]),
    }
    for cause, path in cases.items():
        with pytest.raises(InputError, match=cause):
            downloader.fetch(ref(f"{path}!a"))
    assert not stored(downloader)
