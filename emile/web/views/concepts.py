"""The page of a figure, scene or symbol, and the indexes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emile.ontology.names import name_words
from emile.ontology.values import Concept, Kind, Relation
from emile.queries.concepts import describe
from emile.web.desks import Desk, NotFoundError
from emile.web.holdings import Holdings
from emile.web.images import served
from emile.web.views.cards import Card, Term, cards, crops, term
from emile.web.views.collection import Selection

WALL, GUESSES, COMPANY, TEXT_NEIGHBOURS = 48, 12, 10, 8
WORTH_A_GUESS = 0.15
TRIED = 6  # works, for the one that shows the concept largest
MOST_PERIODS, PERIOD_YEARS = 16, (10, 25, 50, 100, 250, 500, 1000, 2500)
_HEADINGS = {
    "has_attribute": "Attributes", "has_cue": "Look for", "has_participant": "Who takes part",
    "attribute_of": "An attribute of", "cue_of": "A sign of", "has_type": "Type", "wears": "Usual for the type",
    "participant_in": "Takes part in", "type_of": "Figures of this type", "broader": "Belongs to",
    "narrower": "Includes", "same_facet": "Other classes", "same_drawing": "Other parts",
}  # fmt: skip


@dataclass(frozen=True)
class Tile:
    """A concept, with how many works are asserted to show it and its clearest example."""

    concept: Term
    count: int
    image: str | None


@dataclass(frozen=True)
class Neighbours:
    relation: str
    heading: str
    tiles: list[Tile]


@dataclass(frozen=True)
class Sense:
    """What `symbol` stands for. `subject` is the figure or scene of that context, if there is one."""

    symbol: Term
    text: str
    context: str
    subject: Term | None


@dataclass(frozen=True)
class TextNeighbour:
    concept: Term
    weight: float
    corpus: str
    passages: int
    quote: str


@dataclass(frozen=True)
class Example:
    """`image` is the detail that shows the concept, or else the whole picture."""

    work: Card
    image: str | None
    confidence: float


@dataclass(frozen=True)
class Period:
    """`count` of the `works` that are dated to these years show the concept."""

    first: int
    last: int
    count: int
    works: int
    url: str


@dataclass(frozen=True)
class Article:
    """All that the vocabulary and the collection say of a concept. `company` counts the works that show both."""

    concept: Term
    description: str
    iconclass: str
    iconclass_iri: str
    iri: str
    names: Mapping[str, Sequence[str]]
    senses: list[Sense]
    neighbours: list[Neighbours]
    text_neighbours: list[TextNeighbour]
    total: int
    page: int
    pages: int
    wall: list[Example]
    guesses: list[Example]
    periods: list[Period]
    company: list[Tile]


def concept_named(desk: Desk, id_: str) -> Concept:
    vocabulary = desk.knowledge.vocabulary
    if len(found := vocabulary.find(id_)) != 1:
        raise NotFoundError(f"no concept has the id {id_!r}")
    return found[0]


def index(desk: Desk, kind: Kind) -> list[Tile]:
    """In the order of an index, where Saint Peter is under P."""
    holdings = desk.holdings

    def filed_under(concept: Concept) -> tuple[str, ...]:
        return term(concept).group, *(word for word in name_words(concept.label) if word not in {"saint", "the"})

    return [_tile(desk, holdings, c) for c in sorted(holdings.vocabulary.of_kind(kind), key=filed_under)]


def article(desk: Desk, concept: Concept, page: int) -> Article:
    holdings = desk.holdings
    vocabulary, claims = holdings.vocabulary, holdings.postings.of(concept.id)
    examples = holdings.examples(concept.id)
    pages = max(-(-len(examples) // WALL), 1)
    page = min(page, pages)
    confidence, among = np.zeros(holdings.size), np.zeros(holdings.size, bool)
    confidence[claims.works], among[examples] = claims.confidence, True
    doubtful = claims.works[~claims.asserted & (claims.confidence >= WORTH_A_GUESS)]

    def wall(numbers: np.ndarray) -> list[Example]:
        sure = dict(zip(holdings.ids(numbers), confidence[numbers].tolist(), strict=True))
        details = crops(desk.store, sure, concept.id)
        return [Example(c, details.get(c.id, c.image), sure[c.id]) for c in cards(desk.store, vocabulary, list(sure))]

    senses = [
        Sense(term(vocabulary[m.symbol]), m.text, m.context, term(vocabulary[m.concept]) if m.concept else None)
        for m in vocabulary.meanings
        if concept.id in {m.symbol, m.concept}
    ]
    return Article(
        term(concept), concept.description, concept.iconclass, concept.iconclass_iri, concept.iri, concept.names,
        senses, _neighbours(desk, holdings, concept, among), _text_neighbours(holdings, concept.id), len(examples),
        page, pages, wall(examples[(page - 1) * WALL : page * WALL]),
        wall(doubtful[np.argsort(-confidence[doubtful], kind="stable")[:GUESSES]]),
        _periods(holdings, concept.id, examples), _company(holdings, concept.id, among),
    )  # fmt: skip


def _tile(desk: Desk, holdings: Holdings, concept: Concept, rather: np.ndarray | None = None) -> Tile:
    """Its example comes, if it can, from the works that `rather` marks: the saint's own book, not just any."""
    count, image, examples = holdings.counts.get(concept.id, 0), None, holdings.examples(concept.id)
    if rather is not None and rather[examples].any():
        examples = examples[rather[examples]]
    if ids := holdings.ids(examples[:TRIED]):
        details = crops(desk.store, ids, concept.id)
        chief = desk.store.value("SELECT picture FROM artwork_picture WHERE artwork = ? ORDER BY position", ids[0])
        image = next(iter(details.values()), chief and served(chief, "small"))
    return Tile(term(concept), count, image)


def _neighbours(desk: Desk, holdings: Holdings, concept: Concept, among: np.ndarray) -> list[Neighbours]:
    rows = describe(holdings.vocabulary, concept)[["relation", "concept", "weight"]].to_numpy().tolist()
    groups = [
        (relation, [holdings.vocabulary[id_] for its, id_, weight in rows if its == relation and weight > 0])
        for relation in _HEADINGS
    ]
    return [
        Neighbours(name, _HEADINGS[name], [_tile(desk, holdings, c, among) for c in its]) for name, its in groups if its
    ]


def _text_neighbours(holdings: Holdings, id_: str) -> list[TextNeighbour]:
    """The strongest edge to each."""
    vocabulary = holdings.vocabulary
    edges = [e for e in vocabulary.edges if e.relation == Relation.ASSOCIATED_WITH and id_ in (e.source, e.target)]
    found: dict[str, TextNeighbour] = {}
    for e in sorted(edges, key=lambda edge: -edge.weight):
        other = e.target if e.source == id_ else e.source
        found.setdefault(other, TextNeighbour(term(vocabulary[other]), e.weight, e.corpus, e.passages, e.quote))
    return list(found.values())[:TEXT_NEIGHBOURS]


def _periods(holdings: Holdings, id_: str, examples: np.ndarray) -> list[Period]:
    """Over the years of the whole collection, so that the charts of two concepts can be compared."""
    dated, own = (
        years[~np.isnan(years)] for years in (holdings.years[holdings.postings.alive], holdings.years[examples])
    )
    if not len(own):
        return []
    span = dated.max() - dated.min()
    length = next((years for years in PERIOD_YEARS if span < years * (MOST_PERIODS - 1)), int(span))
    first = int((dated.min() - 1) // length)
    works = np.bincount(((dated - 1) // length).astype(int) - first)
    counts = np.bincount(((own - 1) // length).astype(int) - first, minlength=len(works))
    starts = range(first * length + 1, (first + len(works)) * length, length)
    return [
        Period(start, last := start + length - 1, count, all_, Selection(concept=[id_], years=f"{start}-{last}").url())
        for start, count, all_ in zip(starts, counts.tolist(), works.tolist(), strict=True)
    ]  # fmt: skip


def _company(holdings: Holdings, id_: str, among: np.ndarray) -> list[Tile]:
    counts, vocabulary = holdings.postings.counts(among), holdings.vocabulary
    others = [other for other in counts if other != id_ and other in vocabulary and holdings.is_telling(other)]
    commonest = sorted(others, key=lambda other: (-counts[other], other))[:COMPANY]
    return [Tile(term(vocabulary[other]), counts[other], None) for other in commonest]
