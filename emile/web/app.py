"""The explorer as an ASGI application, and the server that runs it."""

import gc
import re
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from emile.ontology.errors import EmileError, InputError, QueryError, UsageError
from emile.progress import Progress
from emile.shelf import Shelf
from emile.web import api, pages, protocol
from emile.web.asked import MOST_BYTES
from emile.web.desks import QUICK, Desks, NotFoundError
from emile.web.guard import Guard, is_loopback
from emile.web.images import served
from emile.web.rendering import refusal
from emile.web.templating import FONTS, STATIC, TEMPLATES
from emile.web.views.lesson import Teacher
from emile.web.views.uploads import MOST_MB

SHORTEST_TOKEN = 16
_NO_TELEMETRY = {"tracing": False, "metrics": False, "logs": False, "operation_spans": False, "auto_configure": False}
_TOO_LARGE = f"the request is too large: a picture may have {MOST_MB} MB, and anything else {MOST_BYTES >> 20} MB"


def create_app(folder: Path | str, token: str = "", progress: Progress | None = None) -> FastAPI:
    """Without a token it answers only on loopback, whatever server runs it. With one, every request must carry it."""
    if token and not re.fullmatch(rf"[\w.~+/=-]{{{SHORTEST_TOKEN},}}", token, re.ASCII):
        raise UsageError(f"a token needs {SHORTEST_TOKEN} or more letters, digits and dashes")
    desks = Desks(Path(folder), progress or Progress())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        desks.close()

    app = FastAPI(
        title="Emile", version=version("emile"), summary="What the works of one library show, and why.",
        openapi_url="/api/openapi.json", docs_url=None, redoc_url=None,  # those two load from a CDN
        generate_unique_id_function=lambda route: route.name, max_body_size=MOST_BYTES, lifespan=lifespan,
        telemetry=_NO_TELEMETRY,  # type: ignore[arg-type]
    )  # fmt: skip
    app.state.desks = desks
    for router in (api.router, api.uploading, protocol.router, pages.router, pages.uploading):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for name, fonts in FONTS.items():
        app.mount(f"/fonts/{name}", StaticFiles(directory=fonts))
    for error in (EmileError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(error, _refuse)
    app.add_middleware(Guard, token=token)
    return app


def serve(folder: Path, host: str, port: int, token: str, progress: Progress) -> None:
    """Until it is interrupted. Off loopback, a token is made if none is given."""
    token = token_for(host, token)
    app = create_app(folder, token, progress)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"cannot listen on {host} port {port}: {error.strerror}; try another --port") from error
    with listener:
        # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _warm(app.state.desks)
        name = socket.gethostname() if host in {"0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
        place = f"http://{name}:{listener.getsockname()[1]}/"
        progress.note(f"Serving {folder} at {place}{f'?token={token}' if token else ''}")
        if not Shelf(folder).exists:
            progress.note(f"There is no library in {folder} yet. Its works will appear once you ingest some.")
        progress.note(f"SPARQL is at {place}sparql, and the API at {place}api. Press Ctrl-C to stop.")
        # The log of requests would hold the token. A whole query may be in an address.
        settings = uvicorn.Config(
            app, log_level="warning", access_log=False, server_header=False, ws="none", timeout_graceful_shutdown=3,
            h11_max_incomplete_event_size=MOST_BYTES,
        )  # fmt: skip
        try:
            uvicorn.Server(settings).run([listener])
        finally:
            gc.unfreeze()


def token_for(host: str, given: str) -> str:
    return given or ("" if is_loopback(host) else secrets.token_urlsafe(24))


def _warm(desks: Desks) -> None:
    """So that a broken library is reported now, and the first visitor waits for nothing."""
    with ExitStack() as held:
        for _ in range(QUICK):
            desk = held.enter_context(desks.quick())
            for id_ in desk.store.column("SELECT id FROM artwork LIMIT 1"):
                Teacher(desk.show(id_), served).lesson()
                desk.related(id_)
            _ = desk.holdings.to_read
    for name in TEMPLATES.list_templates():
        TEMPLATES.get_template(name)
    gc.freeze()  # or each collection would walk the libraries' code and the ids of all works


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = {404: "there is no such page", 413: _TOO_LARGE}.get(error.status_code, error.detail)
        return refusal(request, error.status_code, message, error.headers)
    if isinstance(error, RequestValidationError):
        return refusal(request, 400, "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors()))
    wrong = isinstance(error, UsageError | QueryError | InputError)
    status = 404 if isinstance(error, NotFoundError) else 400 if wrong else 503
    return refusal(request, status, str(error).encode(errors="replace").decode())
