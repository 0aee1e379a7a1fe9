"""The query operation of the SPARQL 1.1 Protocol."""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse, Response

from emile.kg import sandbox
from emile.kg.exports.cells import spreadsheet_safe, write_csv
from emile.ontology.errors import QueryError
from emile.web.asked import Lender
from emile.web.desks import Desks

CSV, TSV = "text/csv", "text/tab-separated-values"
FORM, QUERY, UPDATE = "application/x-www-form-urlencoded", "application/sparql-query", "application/sparql-update"
# The first of each is the default.
MEDIA_TYPES = {
    "solutions": ("application/sparql-results+json", "application/sparql-results+xml", CSV, TSV, "application/json",
                  "application/xml"),
    "graph": ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json", "text/n3",
              "application/json", "application/xml"),
}  # fmt: skip
_DATASET = {"default-graph-uri": "default_graph", "named-graph-uri": "named_graphs"}
_TEXT: dict[str, Any] = {"schema": {"type": "string"}}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"description": "The answer.", "content": {name: {} for names in MEDIA_TYPES.values() for name in names}}
}
_FORM = {"schema": {"type": "object", "required": ["query"], "properties": {"query": _TEXT["schema"]}}}

router = APIRouter(responses=_ANSWERS, default_response_class=Response)


@router.get("/sparql", openapi_extra={"parameters": [{"name": "query", "in": "query", "required": True, **_TEXT}]})
async def get_sparql(desks: Lender, request: Request) -> Response:
    """The SPARQL 1.1 Protocol, read-only. `Accept` chooses the format."""
    if not request.query_params and "text/html" in request.headers.get("accept", ""):
        return RedirectResponse("/query")
    return await run_in_threadpool(_answer, desks, request, _fields(request.scope["query_string"]))


@router.post("/sparql", openapi_extra={"requestBody": {"required": True, "content": {FORM: _FORM, QUERY: _TEXT}}})
async def post_sparql(desks: Lender, request: Request) -> Response:
    """The same, with the query in a form or as the whole body."""
    sent = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if sent not in {FORM, QUERY, UPDATE}:
        raise HTTPException(415, f"send the query as {QUERY}, or in a form as {FORM}")
    fields, body = _fields(request.scope["query_string"]), await request.body()
    for name, values in (_fields(body) if sent == FORM else {sent.rpartition("-")[2]: [_text(body)]}).items():
        fields.setdefault(name, []).extend(values)
    return await run_in_threadpool(_answer, desks, request, fields)


def negotiated(accept: str, offered: tuple[str, ...]) -> str | None:
    """The type of the highest quality, each being rated by the most exact range that fits it."""
    qualities: dict[str, float] = {}
    for entry in (accept.lower().strip() or "*/*").split(","):
        quality = re.search(r";\s*q=([01](?:\.\d*)?)", entry)
        qualities.setdefault(entry.partition(";")[0].strip(), float(quality[1]) if quality else 1.0)

    def rating(name: str) -> tuple[float, int]:
        ranges = enumerate((name, name.partition("/")[0] + "/*", "*/*"))
        return next(((qualities[one], -vagueness) for vagueness, one in ranges if one in qualities), (0.0, 0))

    best = max(offered, key=rating)
    return best if rating(best)[0] else None


def _answer(desks: Desks, request: Request, fields: Mapping[str, list[str]]) -> Response:
    if "update" in fields:
        raise HTTPException(403, "updates are refused: this endpoint only reads")
    if len(queries := fields.get("query", [])) != 1:
        raise QueryError("give exactly one `query`")
    accept = request.headers.get("accept", "")
    wanted = {form: negotiated(accept, offered) for form, offered in MEDIA_TYPES.items()}
    # To name one part of a dataset is to leave the other empty.
    dataset = {part: fields.get(name, []) for name, part in _DATASET.items()} if fields.keys() & _DATASET else {}
    with desks.slow() as desk:
        media_type, document = sandbox.write_sparql(desk.sparql_folder(queries[0]), queries[0], wanted, dataset)
    if media_type is None:
        offers = "; ".join(f"{form} as {', '.join(names[:4])}" for form, names in MEDIA_TYPES.items())
        raise HTTPException(406, f"the answer cannot be given in a format of `Accept`. There are {offers}")
    return Response(_inert(media_type, document), media_type=media_type, headers={"Vary": "Accept"})


def _inert(media_type: str, document: bytes) -> bytes:
    """No cell runs as a formula in a spreadsheet. TSV has escapes, by which it stays exact."""
    if media_type == CSV:
        csv.field_size_limit(max(len(document), csv.field_size_limit()))
        rows = csv.reader(io.StringIO(document.decode(), newline=""))
        write_csv(out := io.BytesIO(), next(rows, []), rows)
        return out.getvalue()
    if media_type == TSV:
        return re.sub(r'(?<=[\t\n]")(?:[^"\\]|\\.)++', _escaped, document.decode()).encode()
    return document


def _escaped(literal: re.Match[str]) -> str:
    text = literal[0]
    return text if spreadsheet_safe(text) == text else f"\\u{ord(text[0]):04X}{text[1:]}"


def _fields(encoded: bytes) -> dict[str, list[str]]:
    try:
        return parse_qs(_text(encoded), errors="strict", max_num_fields=1000)
    except ValueError as error:
        raise QueryError(f"the parameters cannot be read: {error}") from error


def _text(body: bytes) -> str:
    try:
        return body.decode()
    except UnicodeError as error:
        raise QueryError("the query is not valid UTF-8") from error
