"""HTTP that is polite, bounded in size and time, and closed to private addresses for strangers' links."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import IO, Any
from urllib.parse import urlsplit

import httpx

from emile.loaders.addresses import is_public, is_url, origin_of
from emile.ontology.errors import InputError

MAX_BYTES = 512 << 20
MAX_SECONDS = 300.0  # for one response
SILENCE_SECONDS = 30.0
MAX_WAIT_SECONDS = 60.0  # the longest Retry-After that is waited out
BACKOFF_SECONDS = 1.0
MAX_REDIRECTS = 10
ATTEMPTS = 3
REQUESTS_PER_SERVER = 4
BUSY_STATUSES = {429, 502, 503, 504}


class _RefusedError(Exception):
    """The cause of a failed request, before the address is put to it."""


class _BusyError(_RefusedError):
    """A failure that may pass."""


class _Server:
    """What all threads know of one origin."""

    def __init__(self) -> None:
        self.slots = threading.Semaphore(REQUESTS_PER_SERVER)
        self.not_before = 0.0
        self.public = False

    def rest(self, seconds: float) -> None:
        self.not_before = max(self.not_before, time.monotonic() + seconds)

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self.slots:
            while (wait := self.not_before - time.monotonic()) > 0:
                if wait > MAX_WAIT_SECONDS:
                    raise _RefusedError(f"the server asks to be left alone for {wait:.0f} seconds; try again then")
                time.sleep(wait)
            yield


class _Connection(ExitStack):
    """Watches one request: checks the address connected to before a byte is sent, and cuts it when time is up."""

    def __init__(self, url: httpx.URL, server: _Server, public_only: bool) -> None:
        super().__init__()
        self.url, self.server, self.public_only = url, server, public_only
        self.proxied = self.expired = False

    def check(self, address: str) -> None:
        if self.public_only and not is_public(address):
            raise _RefusedError(f"refused: a remote document or redirect leads to the private address {address}")

    def check_name(self) -> None:
        """Refuse without connecting where possible, so that a stranger can't learn which ports are open."""
        if self.public_only:
            with suppress(socket.gaierror):  # connecting will say so, unless a proxy knows the name
                for *_, address in socket.getaddrinfo(self.url.raw_host, None, type=socket.SOCK_STREAM):
                    self.check(str(address[0]))

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self.proxied = info["host"] != self.url.raw_host.decode()
        elif event.endswith("connect_tcp.complete"):
            self.callback(info["return_value"].close)
            # A copy, because TLS takes the socket over.
            connected = self.enter_context(info["return_value"].get_extra_info("socket").dup())
            address = connected.getpeername()[0]
            if not self.proxied:
                self.check(address)
            self.server.public |= self.proxied or is_public(address)
            timer = threading.Timer(MAX_SECONDS, self._cut, [connected])
            timer.daemon = True
            timer.start()
            self.callback(timer.cancel)

    def _cut(self, connected: socket.socket) -> None:
        self.expired = True
        with suppress(OSError):
            connected.shutdown(socket.SHUT_RDWR)


class Web:
    """One client for all threads."""

    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._servers: dict[str, _Server] = {}
        self._client = httpx.Client(
            headers={"User-Agent": f"Emile/{version('emile')} (art history research tool)", "Accept-Encoding": "gzip"},
            timeout=SILENCE_SECONDS,
            limits=httpx.Limits(max_keepalive_connections=0),  # a reused connection would escape the check
        )

    def get(self, url: str, named_origin: str | None, file: IO[bytes], max_bytes: int | None = None) -> str:
        """Write a response's body to `file`, and return the address that it came from after redirects."""
        target = url
        try:
            for _ in range(MAX_REDIRECTS + 1):
                if not is_url(target):
                    raise _RefusedError(f"refused: it leads to {target}, which is not an http or https address")
                if not (urlsplit(target).hostname and (origin := origin_of(str(httpx.URL(target))))):
                    raise ValueError("it names no server")
                server = self._servers.setdefault(origin, _Server())
                # A name that was once public gets no exception, or its owner could point it at this network.
                excepted = named_origin is None or (origin == named_origin and not server.public)
                public_only = not (excepted or self._allow_private)
                redirect = self._with_retries(httpx.URL(target), server, public_only, file, max_bytes or MAX_BYTES)
                if not redirect:
                    return target
                if named_origin is None and server.public:
                    named_origin = origin_of(url)
                target = redirect
            raise _RefusedError(f"more than {MAX_REDIRECTS} redirects")
        except _RefusedError as error:
            raise InputError(url, str(error)) from error
        except (httpx.InvalidURL, ValueError, OverflowError) as error:
            raise InputError(url, f"not a valid address ({error})") from error

    def _with_retries(self, url: httpx.URL, server: _Server, public_only: bool, file: IO[bytes], max_bytes: int) -> str:
        for attempt in range(1, ATTEMPTS):
            try:
                return self._request(_Connection(url, server, public_only), file, max_bytes)
            except _BusyError:
                server.rest(BACKOFF_SECONDS * attempt)
        return self._request(_Connection(url, server, public_only), file, max_bytes)

    def _request(self, connection: _Connection, file: IO[bytes], max_bytes: int) -> str:
        """Save the body, or return where the server redirects to."""
        connection.check_name()
        too_slow = _RefusedError(f"the download took more than {MAX_SECONDS:g} seconds")
        try:
            with (
                connection.server.turn(),
                connection,
                self._client.stream("GET", connection.url, extensions={"trace": connection.trace}) as response,
            ):
                if response.next_request:
                    return str(response.next_request.url)
                _check_status(response, connection.server)
                _save(response, file, max_bytes)
        except httpx.TimeoutException as error:
            raise _RefusedError(f"the server was silent for {SILENCE_SECONDS:g} seconds") from error
        except (httpx.ReadError, httpx.RemoteProtocolError) as error:
            raise (too_slow if connection.expired else _BusyError(f"the download broke off ({error})")) from error
        except httpx.DecodingError as error:
            raise _RefusedError(f"the response is damaged ({error})") from error
        except httpx.HTTPError as error:
            raise _RefusedError(f"cannot connect to {connection.url.host} ({error})") from error
        if connection.expired:
            raise too_slow
        return ""


def _check_status(response: httpx.Response, server: _Server) -> None:
    cause = f"the server answered {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
    if response.status_code in BUSY_STATUSES:
        wait = response.headers.get("Retry-After", "").strip()
        if wait.isdecimal():
            server.rest(float(wait))
        elif date := parsedate_tz(wait):
            server.rest(mktime_tz(date) - time.time())
        raise _BusyError(cause)
    if response.status_code not in {200, 203}:
        raise _RefusedError(cause)


def _save(response: httpx.Response, file: IO[bytes], max_bytes: int) -> None:
    too_large = _RefusedError(f"larger than the limit of {max_bytes / 2**20:g} MB for a download")
    if int(response.headers.get("Content-Length", 0)) > max_bytes:
        raise too_large
    # Layered or stronger compression could fill the memory from a single block.
    packing = response.headers.get("Content-Encoding", "").lower()
    if "," in packing or packing in {"br", "zstd"}:
        raise _RefusedError(f"the response is compressed in a way that was not asked for ({packing})")
    file.seek(0)
    file.truncate()
    for block in response.iter_bytes():
        if file.tell() + len(block) > max_bytes:
            raise too_large
        file.write(block)
