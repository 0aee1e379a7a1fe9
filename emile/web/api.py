"""The JSON API. Its docstrings are its OpenAPI description."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Form, Path, Query

from emile.ontology.errors import UsageError
from emile.ontology.values import Kind
from emile.web import images
from emile.web.asked import LONGEST, MOST_UPLOADED_BYTES, Lender, Page, Selected, Skip, Upload
from emile.web.views import answers, concepts, links, queue, uploads
from emile.web.views.cards import Card, cards
from emile.web.views.collection import Collection, collection
from emile.web.views.lesson import Lesson, Teacher

Id = Annotated[str, Path(description="Percent-encoded.")]
Limit = Annotated[int, Query(ge=1, le=200, description="The most to return.")]
Text = Annotated[str, Body(max_length=LONGEST)]
Field = Annotated[str, Form(max_length=LONGEST)]


@dataclass(frozen=True)
class Problem:
    error: str


@dataclass(frozen=True)
class Decided:
    """`undone` is when it was withdrawn, if it was."""

    number: int
    artwork: str
    concept: str
    verdict: str
    who: str
    when: str
    note: str
    undone: str | None


_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "What is wrong, in a sentence."}}
router = APIRouter(prefix="/api", responses=_PROBLEMS)
uploading = APIRouter(prefix="/api", responses=_PROBLEMS, max_body_size=MOST_UPLOADED_BYTES)


@router.get("/artworks")
def search_artworks(desks: Lender, asked: Selected) -> Collection:
    """Sixty works a page, with the count that each further filter would leave."""
    with desks.slow() if asked.look else desks.quick() as desk:
        return collection(desk, asked)


@router.get("/artworks/{id:path}")
def read_artwork(desks: Lender, id: Id) -> Lesson:
    """Who, which scene and which symbols, with the reasons, boxes, heat maps and poses."""
    with desks.quick() as desk:
        return Teacher(desk.show(desk.artwork_id(id)), images.served).lesson()


@router.get("/related/{id:path}")
def related_artworks(desks: Lender, id: Id, limit: Limit = 10) -> list[links.Link]:
    """The works that share the most telling symbols with this one, with a pair of details for each symbol."""
    with desks.quick() as desk:
        return links.links(desk, desk.artwork_id(id), limit)


@router.get("/concepts")
def list_concepts(desks: Lender, kind: Kind = Kind.FIGURE) -> list[concepts.Tile]:
    """The concepts of one kind, with how many works show each."""
    with desks.quick() as desk:
        return concepts.index(desk, kind)


@router.get("/concepts/{id:path}")
def describe_concept(desks: Lender, id: Id, page: Page = 1) -> concepts.Article:
    """Its meanings, attributes and neighbours in texts, the works that show it, and their dates."""
    with desks.quick() as desk:
        return concepts.article(desk, concepts.concept_named(desk, id), page)


@router.get("/graph")
def grow_graph(desks: Lender, artwork: str = "", symbol: str = "") -> links.Branch:
    """The works and symbols around one node. Name either an artwork or a symbol."""
    if bool(artwork) == bool(symbol):
        raise UsageError("name either an artwork or a symbol")
    with desks.quick() as desk:
        if artwork:
            return links.from_artwork(desk, desk.artwork_id(artwork))
        return links.from_symbol(desk, concepts.concept_named(desk, symbol).id)


@router.get("/review")
def review_queue(
    desks: Lender, kind: Kind | None = None, concept: str = "", artwork: str = "", skip: Skip = 0, limit: Limit = 20
) -> queue.Queue:
    """The claims that most need a person's word: of figures and scenes, unless a kind, concept or artwork is named."""
    with desks.quick() as desk:
        return queue.queue(desk, kind, concept, artwork, skip, limit)


@router.post("/decisions")
def decide(
    desks: Lender, artwork: Text, concept: Text, verdict: Annotated[Literal["accept", "reject"], Body()],
    who: Text = "", note: Text = "",
) -> list[Decided]:  # fmt: skip
    """Accept or reject a claim. The list is empty if that decision holds already."""
    with desks.slow() as desk:
        made = getattr(desk.review, verdict)(desk.artwork_id(artwork), concept, who, note)
        return [Decided(*row) for row in answers.table(made).rows]


@router.delete("/decisions/{number}")
def undo_decision(desks: Lender, number: Annotated[int, Path(ge=1, lt=2**63)]) -> Decided:
    """Withdraw a decision. It stays in the history."""
    with desks.slow() as desk:
        return Decided(*answers.table(desk.review.undo(number)).rows[0])


@router.get("/questions")
def list_questions(desks: Lender) -> list[answers.Starter]:
    """The named questions, with their queries and the defaults of their parameters."""
    with desks.quick() as desk:
        return answers.starters(desk.vocabulary)


@router.post("/questions/{name}")
def ask_question(desks: Lender, name: str, parameters: dict[str, str | int | float] | None = None) -> answers.Table:
    """Answer a named question. The body gives its parameters, by name."""
    with desks.slow() as desk:
        return answers.ask(desk, name, {name: str(value) for name, value in (parameters or {}).items()})


@router.post("/query")
def run_query(
    desks: Lender, language: Annotated[answers.Language, Body()], query: Annotated[str, Body()],
    parameters: dict[str, Any] | None = None,
) -> answers.Table:  # fmt: skip
    """Run a read-only SPARQL or Cypher query, for up to 30 seconds."""
    with desks.slow() as desk:
        return answers.run(desk, language, query, parameters or {})


@uploading.post("/analyse")
def analyse_picture(desks: Lender, picture: Upload) -> uploads.Analysis:
    """Read a picture from its pixels alone. Nothing is kept, so the images in the answer are `data:` addresses."""
    with uploads.received(picture.filename or "", picture.file) as path, desks.slow() as desk:
        return uploads.analyse(desk, desks.folder, path)


@uploading.post("/artworks", status_code=201)
def add_artwork(desks: Lender, picture: Upload, title: Field = "", artist: Field = "", date: Field = "") -> Card:
    """Copy a picture into the library and read it. Its title counts as evidence."""
    with uploads.received(picture.filename or "", picture.file) as path, desks.slow() as desk:
        id_ = uploads.add(desk, desks.folder, path, title.strip(), artist.strip(), date.strip())
    with desks.quick() as desk:
        return cards(desk.store, desk.knowledge.vocabulary, [id_])[0]


@uploading.post("/sketch")
def search_by_sketch(desks: Lender, picture: Upload) -> list[uploads.Match]:
    """The works that have the composition or motif of a line drawing."""
    with uploads.received(picture.filename or "", picture.file) as path, desks.slow() as desk:
        return uploads.like_sketch(desk, path)
