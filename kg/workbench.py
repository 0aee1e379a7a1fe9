"""A graph in memory that holds the knowledge and a few artworks, so that they can be scored without any index."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from emile.kg.graph import TABLE, knowledge_rows, owned_rows
from emile.kg.ladybug import Ladybug
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Channel

_EVIDENCE = ("Concept", "Artwork", "Picture", "SUPPORTS", "HAS_PICTURE", "OBSERVED", "STATED")


@contextmanager
def workbench(store: Store, knowledge: Knowledge, artworks: Sequence[str], claims: bool) -> Iterator[Ladybug]:
    """Without `claims`, that table starts empty, to be filled with the scenes once they are concluded."""
    pictures = store.column(f"SELECT DISTINCT picture FROM artwork_picture WHERE artwork {IN_LIST}", among(artworks))
    rows = knowledge_rows(knowledge, defaultdict(float))  # scoring reads no rarity
    tables = [TABLE[name] for name in (*_EVIDENCE, "CLAIMS")]
    for table in tables if claims else tables[:-1]:
        if table.sql:
            rows[table.name] = owned_rows(store, knowledge, table, pictures if table.owner == "picture" else artworks)
    # For one work, most of the time would go into loading edges that nothing in it touches.
    present = {row[1] for name in ("OBSERVED", "STATED") for row in rows[name]}
    rows["SUPPORTS"] = [
        row
        for row, edge in zip(rows["SUPPORTS"], knowledge.supports, strict=True)
        if edge.cue in present or edge.channel == Channel.CONCLUDED or (edge.absence and edge.target in present)
    ]
    with closing(Ladybug()) as graph:
        graph.create(tables)
        for table in tables:
            graph.copy(table, rows.get(table.name, []))
        yield graph
