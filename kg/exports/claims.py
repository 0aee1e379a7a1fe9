"""One row a claim: what was concluded of the whole work, and each thing that has a place where it was seen."""

from collections.abc import Iterator, Sequence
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


def claim_rows(store: Store, knowledge: Knowledge) -> Iterator[ClaimRow]:
    """All from one state of the library. Finish or close the iterator before writing through the same store."""
    with store.reading():
        for _, _, rows in placed_works(store, knowledge):
            yield from (placed.row for placed in rows)


def write_claims(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    write_csv(out, ClaimRow._fields, claim_rows(store, knowledge))


def placed_works(store: Store, knowledge: Knowledge) -> Iterator[tuple[str, list[View], list[Placed]]]:
    """Each work's id, pictures and rows. Rows go by kind, the likeliest first, but cut-out figures in their order."""
    for ids in id_batches(store, BATCH):
        for id_, seen in seen_in(store, knowledge.vocabulary, ids).items():
            views = get_views(store, id_)
            yield id_, views, sorted(_placed(store, knowledge, id_, views, seen), key=_order)


def _placed(
    store: Store, knowledge: Knowledge, artwork: str, views: Sequence[View], seen: Sequence[Sighting]
) -> Iterator[Placed]:
    seen = [s for s in seen if s.concept.kind in _PLACED or s.of_figure]
    for s in seen:
        cells = (*kind_and_concept(s.concept), s.confidence, s.asserted, s.extractor, *s.cells)
        yield Placed(ClaimRow._make((artwork, views[s.view].name, *cells)), s.concept, views[s.view], s)
    listed, sure = {s.concept.id for s in seen}, {s.concept.id for s in seen if s.asserted}
    chief, file = (views[0], views[0].name) if views else (None, "")
    for id_, confidence, asserted, *rest in store.rows(
        "SELECT concept, confidence, asserted, source, x0, y0, x1, y1 FROM claim WHERE artwork = ?", artwork
    ):
        # The catalogue may assert a symbol that the picture only hints at.
        if (concept := knowledge.vocabulary.concepts.get(id_)) and id_ not in (sure if asserted else listed):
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
