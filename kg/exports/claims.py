"""One row a claim: the concluded figures and scenes, and each symbol, person and pose where it was seen."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from emile.kg.artworks import View, get_claims, get_views
from emile.kg.exports.cells import write_csv
from emile.kg.listing import all_ids
from emile.kg.pictures import box_cells, cells_box
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Box, Kind

_SEEN = (Kind.SYMBOL, Kind.PERSON, Kind.POSE)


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


def claim_rows(store: Store, knowledge: Knowledge) -> Iterator[ClaimRow]:
    """All from one state of the library. Finish or close the iterator before writing through the same store."""
    with store.reading():
        for id_ in all_ids(store):
            yield from (row for _, row in placed_rows(store, knowledge, id_, get_views(store, id_)))


def write_claims(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    write_csv(out, ClaimRow._fields, claim_rows(store, knowledge))


def placed_rows(
    store: Store, knowledge: Knowledge, artwork: str, views: Sequence[View]
) -> list[tuple[View | None, ClaimRow]]:
    """One work's rows, by kind and then the likeliest first, each with the picture that its box is in."""
    concepts = knowledge.vocabulary.concepts
    decided = dict(store.rows("SELECT concept, accepted FROM standing_decision WHERE artwork = ?", artwork))
    rows: list[tuple[View | None, ClaimRow]] = []
    for view in views:
        for id_, confidence, asserted, extractor, *box in store.rows(
            "SELECT concept, confidence, asserted, extractor, x0, y0, x1, y1 FROM observation "
            "WHERE picture = ? AND channel = 'seen' ORDER BY number",
            view.picture,
        ):
            if id_ in concepts and (kind := concepts[id_].kind) in _SEEN:
                holds = bool(decided.get(id_, asserted))
                rows.append((view, ClaimRow(artwork, view.name, kind.value, id_, confidence, holds, extractor, *box)))
    seen, sure = {row.concept for _, row in rows}, {row.concept for _, row in rows if row.asserted}
    chief, file = (views[0], views[0].name) if views else (None, "")
    rows += [
        (chief, ClaimRow(artwork, file, c.kind.value, c.concept, c.confidence, c.asserted, c.source, *box_cells(c.box)))
        for c in get_claims(store, artwork)
        # The catalogue may assert a symbol that the picture only hints at.
        if c.concept in concepts and c.concept not in (sure if c.asserted else seen)
    ]
    order = {kind.value: rank for rank, kind in enumerate((Kind.FIGURE, Kind.SCENE, *_SEEN))}
    return sorted(rows, key=lambda placed: (order.get(placed[1].kind, len(order)), -placed[1].confidence))
