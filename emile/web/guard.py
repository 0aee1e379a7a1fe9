"""Who may ask: this machine's own programs and pages, or whoever has the token. Never another site's page."""

import base64
import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from emile.web.rendering import refusal

HEADERS = {
    # Style attributes carry only numbers: the place of a box, the shape of a picture.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "style-src-attr 'unsafe-inline'; img-src 'self' data: blob:; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}
OPEN = ("/static/", "/fonts/")  # the sign-in page needs them, and they hold nothing of the library


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope.get("method") == "HEAD":  # FastAPI would refuse it. The server leaves the body out.
            scope = {**scope, "method": "GET"}
        stop = self._stop(Request(scope)) if scope["type"] == "http" else None
        await (stop or self.app)(scope, receive, with_headers)

    def _stop(self, request: Request) -> Response | None:
        """What to answer in place of the page, if anything."""
        if _is_foreign(request):
            return refusal(request, 403, "a page of another site may not use this library")
        if self.token:
            return self._without_token(request)
        # The Host check stops a site whose name has been pointed at this machine. With a token, it would lack that.
        if not (is_loopback(_host_name(request)) and request.client and is_loopback(request.client.host)):
            return refusal(request, 403, "without a token, only localhost is served; start with EMILE_TOKEN set")
        return None

    def _without_token(self, request: Request) -> Response | None:
        # Browsers share cookies between ports, so each server's has a name of its own.
        cookie = "emile-" + hashlib.sha256(self.token.encode()).hexdigest()[:8]
        if request.method == "GET" and self._is_token(request.query_params.get("token", "")):
            query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
            path = quote(request.scope["raw_path"].lstrip(b"/"), safe="/%")
            onward = RedirectResponse(f"/{path}?{query}".rstrip("?"), 303)
            onward.set_cookie(cookie, self.token, httponly=True, samesite="lax", secure=request.url.scheme == "https")
            return onward
        offered = request.cookies.get(cookie, ""), _credential(request.headers.get("authorization", ""))
        if any(map(self._is_token, offered)) or request.scope["path"].startswith(OPEN):
            return None
        return refusal(request, 401, "this library needs its token", {"WWW-Authenticate": 'Bearer realm="Emile"'})

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.strip().encode(), self.token.encode())


def _is_foreign(request: Request) -> bool:
    """Following a link from elsewhere is allowed. A program sends none of these headers."""
    headers = request.headers
    if "origin" in headers and headers["origin"].lower().partition("://")[2] != headers.get("host", "?").lower():
        return True
    followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not followed_link


def _host_name(request: Request) -> str:
    with suppress(ValueError):
        place = urlsplit("//" + (host := request.headers.get("host", "")))
        if place.netloc == host and "@" not in host:
            return place.hostname or ""
    return ""


def _credential(authorization: str) -> str:
    """A bearer token, or the password of Basic authentication, which is all that some SPARQL clients can send."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).decode().partition(":")[2]
    return value
