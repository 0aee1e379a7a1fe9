"""One row a claim: what was concluded of the whole work, and each thing that has a place where it was seen."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from emile.kg.artworks import View, get_views, id_batches
from emile.kg.exports.cells import write_csv
from emile.kg.findings import Sighting, kind_and_concept, seen_in
from emile.kg.pictures import cells_box
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Box, Concept, Kind

BATCH = 200  # works
_PLACED = (Kind.SYMBOL, Kind.PERSON, Kind.POSE, Kind.PART)
_ORDER = {kind: rank for rank, kind in enumerate((Kind.FIGURE, Kind.SCENE, *_PLACED, Kind.FACET))}


class ClaimRow(NamedTuple):
    artwork: str
    file: str
    kind: str
    concept: str
    confidence: float
    asserted: bool
    source: str
    x0: float | None
    y0: float | None
    x1: float | None
    y1: float | None

    @property
    def box(self) -> Box | None:
        return cells_box(self[-4:])


class Placed(NamedTuple):
    row: ClaimRow
    concept: Concept
    view: View | None  # the picture that its box is in
    seen: Sighting | None  # None for what was concluded


class Work(NamedTuple):
    id: str
    views: list[View]
    seen: list[Sighting]
    rows: list[Placed]  # by kind, the likeliest first, but cut-out figures in their order


def claim_rows(store: Store, knowledge: Knowledge) -> Iterator[ClaimRow]:
    """All from one state of the library. Finish or close the iterator before writing through the same store."""
    with store.reading():
        for work in placed_works(store, knowledge, candidates=True):
            yield from (placed.row for placed in work.rows)


def write_claims(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    write_csv(out, ClaimRow._fields, claim_rows(store, knowledge))


def placed_works(store: Store, knowledge: Knowledge, candidates: bool) -> Iterator[Work]:
    for ids in id_batches(store, BATCH):
        for id_, seen in seen_in(store, knowledge.vocabulary, ids).items():
            work = Work(id_, get_views(store, id_), seen, [])
            work.rows.extend(sorted(_placed(store, knowledge, work, candidates), key=_order))
            yield work


def _placed(store: Store, knowledge: Knowledge, work: Work, candidates: bool) -> Iterator[Placed]:
    artwork, views, _, _ = work
    seen = [s for s in work.seen if (candidates or s.asserted) and (s.concept.kind in _PLACED or s.of_figure)]
    for s in seen:
        cells = (*kind_and_concept(s.concept), s.confidence, s.asserted, s.extractor, *s.cells)
        yield Placed(ClaimRow._make((artwork, views[s.view].name, *cells)), s.concept, views[s.view], s)
    listed, sure = {s.concept.id for s in seen}, {s.concept.id for s in seen if s.asserted}
    chief, file = (views[0], views[0].name) if views else (None, "")
    for id_, confidence, asserted, *rest in store.rows(
        "SELECT concept, confidence, asserted, source, x0, y0, x1, y1 FROM claim WHERE artwork = ? AND (asserted OR ?)",
        artwork,
        candidates,
    ):
        # The catalogue may assert a symbol that the picture only hints at.
        if id_ not in (sure if asserted else listed) and (concept := knowledge.vocabulary.concepts.get(id_)):
            row = ClaimRow._make((artwork, file, *kind_and_concept(concept), confidence, bool(asserted), *rest))
            yield Placed(row, concept, chief, None)


def _order(placed: Placed) -> tuple[object, ...]:
    row, concept, _, seen = placed
    figure = (0, 0)
    if seen and seen.of_figure:
        figure = seen.view, seen.person or 0
    elif seen and (region := seen.region):
        figure = seen.view, region.order or 0
    return _ORDER[concept.kind], row.kind, figure, -row.confidence
