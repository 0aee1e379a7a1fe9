"""One row a work, to merge back into a catalogue."""

from collections.abc import Iterator
from typing import BinaryIO

from emile.kg.captions import Captioner
from emile.kg.exports.cells import write_csv
from emile.kg.listing import all_works, shown
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Kind

COLUMNS = (
    "artwork", "file", "title", "artist", "date", "earliest", "latest", "collection",
    "figures", "scenes", "symbols", "iconclass", "facets", "parts", "alt_text", "wall_label",
)  # fmt: skip
_KINDS = (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL)


def write_works(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    write_csv(out, COLUMNS, _rows(store, knowledge))


def _rows(store: Store, knowledge: Knowledge) -> Iterator[tuple[object, ...]]:
    captioner = Captioner(knowledge.vocabulary)
    for a, views in all_works(store):
        concepts = [concept for concept, _ in shown(store, knowledge, a.id)]
        by_kind = [[concept for concept in concepts if concept.kind == kind] for kind in _KINDS]
        codes = dict.fromkeys(concept.iconclass for its in by_kind for concept in its if concept.iconclass)
        yield (
            a.id, views[0].name if views else "", a.title, a.artist, a.date, a.earliest, a.latest, a.collection,
            *(" | ".join(concept.id for concept in its) for its in by_kind), " | ".join(codes),
            *(" | ".join(c.id for c in concepts if c.kind == kind) for kind in (Kind.FACET, Kind.PART)),
            *captioner.caption(store, a.id)[:2],
        )  # fmt: skip
