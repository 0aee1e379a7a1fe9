"""A graph in memory that holds the knowledge and a few artworks, so that they can be scored without any index."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from emile.kg.artworks import IN_LIST
from emile.kg.graph import TABLE, knowledge_rows, owned_rows
from emile.kg.ladybug import Ladybug
from emile.kg.store import Store, among
from emile.ontology.knowledge import Knowledge

_EVIDENCE = ("Concept", "Artwork", "Picture", "SUPPORTS", "HAS_PICTURE", "OBSERVED", "STATED")


@contextmanager
def workbench(store: Store, knowledge: Knowledge, artworks: Sequence[str], claims: bool) -> Iterator[Ladybug]:
    """Without `claims`, that table starts empty, to be filled with the scenes once they are concluded."""
    pictures = store.column(f"SELECT DISTINCT picture FROM artwork_picture WHERE artwork {IN_LIST}", among(artworks))
    known = knowledge_rows(knowledge, defaultdict(float))  # scoring reads no rarity
    tables = [TABLE[name] for name in (*_EVIDENCE, "CLAIMS")]
    with closing(Ladybug()) as graph:
        graph.create(tables)
        for table in tables if claims else tables[:-1]:
            owners = pictures if table.owner == "picture" else artworks
            graph.copy(
                table, known.get(table.name, []) if not table.sql else owned_rows(store, knowledge, table, owners)
            )
        yield graph
