"""The pages. Each is whole without scripts, except where a visitor must draw or drop something."""

import getpass
import io
from typing import Annotated, Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, Cookie, Form, Query, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response

from emile.kg import cypher_text
from emile.ontology.errors import QueryError, UsageError
from emile.ontology.values import Kind
from emile.web import images
from emile.web.asked import LONGEST, MOST_UPLOADED_BYTES, Lender, Page, Selected, Skip, Upload
from emile.web.desks import NotFoundError
from emile.web.rendering import download, page, spreadsheet
from emile.web.views import answers, concepts, links, queue, uploads
from emile.web.views.cards import address, artwork_url, heading
from emile.web.views.collection import collection
from emile.web.views.lesson import Teacher

RELATED, ROWS_SHOWN, UP_NEXT = 6, 200, 5
INDEXED = (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL, Kind.POSE, Kind.FACET, Kind.PART)
YEAR_S = 365 * 24 * 3600

router = APIRouter(include_in_schema=False)
uploading = APIRouter(include_in_schema=False, max_body_size=MOST_UPLOADED_BYTES)


@router.get("/")
def home(desks: Lender, asked: Selected) -> Response:
    with desks.slow() if asked.look else desks.quick() as desk:
        return page("collection", found=collection(desk, asked), asked=asked)


@router.get("/artworks/{name:path}")
def artwork(desks: Lender, name: str) -> Response:
    with desks.quick() as desk:
        if (id_ := desk.artwork_id(name)) != name:
            return RedirectResponse(artwork_url(id_))
        return page("artwork", work=Teacher(desk.show(id_), images.served).lesson())


@router.get("/related/{name:path}")
def related(desks: Lender, name: str) -> Response:
    with desks.quick() as desk:
        id_ = desk.artwork_id(name)
        return page("related", links=links.links(desk, id_, RELATED), back=artwork_url(id_))


@router.get("/report")
def report(desks: Lender, asked: Selected, artwork: str = "") -> Response:
    """Of one work, or of one page of the collection."""
    with desks.slow() as desk:
        ids = [desk.artwork_id(artwork)] if artwork else [work.id for work in collection(desk, asked).works]
        desk.report(out := io.BytesIO(), *ids)
    return download(Response(out.getvalue(), media_type="text/html"), "emile-report.html")


@router.get("/pictures/{picture}/{cut}.jpg")
def picture(desks: Lender, picture: str, cut: str) -> Response:
    with desks.store() as store:
        if (found := images.jpeg(store, picture, cut)) is None:
            raise NotFoundError("the library has no such picture, or its file has moved")
    return Response(found, media_type="image/jpeg", headers={"Cache-Control": f"private, max-age={YEAR_S}, immutable"})


@router.get("/concepts")
def concept_index(desks: Lender, kind: Kind = Kind.FIGURE) -> Response:
    with desks.quick() as desk:
        vocabulary = desk.knowledge.vocabulary
        kinds = {its: heading(vocabulary, its) for its in (*INDEXED, kind) if its == kind or vocabulary.of_kind(its)}
        return page("concepts", tiles=concepts.index(desk, kind), kind=kind, kinds=kinds)


@router.get("/concepts/{name:path}")
def concept(desks: Lender, name: str, number: Annotated[Page, Query(alias="page")] = 1) -> Response:
    with desks.quick() as desk:
        found = concepts.concept_named(desk, name)
        siblings = heading(desk.knowledge.vocabulary, found.kind)
        return page("concept", about=concepts.article(desk, found, number), siblings=siblings)


@router.get("/graph")
def graph(desks: Lender) -> Response:
    with desks.quick() as desk:
        return page("graph", start=links.start(desk), symbols=concepts.index(desk, Kind.SYMBOL))


@router.get("/review")
def review(
    desks: Lender, kind: Kind | None = None, concept: str = "", artwork: str = "", skip: Skip = 0,
    who: Annotated[str, Cookie(alias="emile-reviewer")] = "",
) -> Response:  # fmt: skip
    who = unquote(who) or getpass.getuser()
    with desks.quick() as desk:
        waiting = queue.queue(desk, kind, concept, artwork, skip, 1 + UP_NEXT)
        finding, plates = None, []
        for first in waiting.questions[:1]:
            work = desk.show(first.work.id)
            teacher = Teacher(work, images.served)
            finding = next((teacher.finding(c) for c in work.concluded if c.concept == first.concept.id), None)
            plates = teacher.plates()
        vocabulary = desk.knowledge.vocabulary
        return page(
            "review", queue=waiting, finding=finding, plates=plates, recent=queue.recent(desk, who), who=who, skip=skip,
            scope={"kind": kind, "concept": concept, "artwork": artwork},
            kinds={its: heading(vocabulary, its) for its in INDEXED[2:] if vocabulary.of_kind(its)},
            known=[one for its in INDEXED for one in vocabulary.subjects(its)],
        )  # fmt: skip


@router.post("/review")
def decide(
    desks: Lender, request: Request, verdict: Annotated[Literal["accept", "reject", "undo"], Form()],
    artwork: Annotated[str, Form()] = "", concept: Annotated[str, Form(max_length=LONGEST)] = "",
    number: Annotated[int, Form(ge=0, lt=2**63)] = 0, who: Annotated[str, Form(max_length=100)] = "",
    note: Annotated[str, Form(max_length=LONGEST)] = "",
) -> Response:  # fmt: skip
    """Leads back to the queue that the form's own address names."""
    with desks.slow() as desk:
        if verdict == "undo":
            desk.review.undo(number)
        else:
            getattr(desk.review, verdict)(desk.artwork_id(artwork), concept, who.strip(), note.strip())
    place = {name: request.query_params.get(name) for name in ("kind", "concept", "artwork", "skip")}
    onward = RedirectResponse(address("/review", **place), 303)
    if verdict != "undo":
        onward.set_cookie("emile-reviewer", quote(who.strip()), YEAR_S, httponly=True, samesite="strict")
    return onward


@router.get("/query")
def query(
    desks: Lender, request: Request, language: answers.Language = "sparql", query: str = "", starter: str = "",
    format: Literal["", "csv", "json"] = "",
) -> Response:  # fmt: skip
    """A parameter of the query is one of the address, with its dollar."""
    with desks.quick() as desk:
        starters = answers.starters(desk.vocabulary)
    typed = {name[1:]: value.strip() for name, value in request.query_params.items() if name.startswith("$")}
    asked = bool(query.strip() or starter)
    if not query.strip():
        chosen = next((s for s in starters if (s.name == starter if starter else s.language == language)), None)
        if chosen is None:
            raise NotFoundError(f"no question is called {starter!r}")
        language, query, typed = chosen.language, chosen.query, chosen.parameters | typed
        asked = asked and all(typed.values())
    table, named, problem = None, [], ""
    try:
        if language == "cypher":
            typed = {name: typed.get(name, "") for name in sorted(cypher_text.checked(query)[1])}
        if asked:
            with desks.slow() as desk:
                table = answers.run_typed(desk, language, query, typed)
                named = answers.mentioned(desk, table.columns, table.rows[:ROWS_SHOWN])
    except (QueryError, UsageError) as error:
        problem = str(error)
    if table and format:
        records = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
        return download(spreadsheet(table) if format == "csv" else JSONResponse(list(records)), f"answer.{format}")
    here = {"language": language, "query": query} | {f"${name}": value for name, value in typed.items()}
    return page(
        "query", 400 if problem else 200, language=language, query=query, typed=typed, starters=starters, table=table,
        named=named, problem=problem, shown=ROWS_SHOWN, here=here,
    )  # fmt: skip


@router.get("/read")
def drop() -> Response:
    return page("read", most_mb=uploads.MOST_MB)


@uploading.post("/read")
def read(desks: Lender, picture: Upload) -> Response:
    with uploads.received(picture.filename or "", picture.file) as path, desks.slow() as desk:
        return page("analysis", found=uploads.analyse(desk, desks.folder, path))


@router.get("/sketch")
def pad() -> Response:
    return page("sketch")


@uploading.post("/sketch")
def sketched(desks: Lender, picture: Upload) -> Response:
    with uploads.received(picture.filename or "", picture.file) as path, desks.slow() as desk:
        return page("matches", matches=uploads.like_sketch(desk, path))


@router.get("/api")
def reference(request: Request) -> Response:
    return page("api", description=request.app.openapi())
