"""Responses: a page, a download, or a refusal in the form that the asker reads."""

import io
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from emile.kg.exports.cells import write_csv
from emile.web.templating import TEMPLATES, cell_text
from emile.web.views.answers import Table


def page(name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(TEMPLATES.get_template(f"{name}.html").render(values), status)


def spreadsheet(table: Table) -> Response:
    rows = ([cell if isinstance(cell, int | float) else cell_text(cell) for cell in row] for row in table.rows)
    write_csv(out := io.BytesIO(), table.columns, rows)
    return Response(out.getvalue(), media_type="text/csv")


def download(response: Response, name: str) -> Response:
    response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return response


def refusal(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    path = request.scope["path"]
    response: Response
    if path.startswith("/api/"):
        response = JSONResponse({"error": message}, status)
    elif path == "/sparql" or "text/html" not in request.headers.get("accept", ""):
        response = PlainTextResponse(message + "\n", status)
    else:
        response = page("refusal", status, status=status, heading=HTTPStatus(status).phrase, message=message)
    response.headers.update(headers or {})
    return response
