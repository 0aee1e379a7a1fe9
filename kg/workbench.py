"""A graph in memory that holds the knowledge and a few artworks, so that they can be queried without any index."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from emile.kg.graph import TABLE, Row, Table, knowledge_rows, owned_rows
from emile.kg.ladybug import Ladybug
from emile.kg.staleness import stale
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Channel

MOST_HELD = 500  # artworks; queries slow down as it fills
FEW_NODES = 200  # Ladybug inserts so many quicker than it copies them


class Workbench:
    """It takes in what each call needs and keeps it, so ask `serves` before using it again.

    Use it inside `store.reading()`. Scoring reads no `rarity`; linking does.
    """

    def __init__(self, store: Store, knowledge: Knowledge, rarity: Mapping[str, float] | None = None) -> None:
        self._store, self._knowledge, self._graph = store, knowledge, Ladybug()
        self._state, self._rarity = (store.change, store.history), defaultdict(float) if rarity is None else rarity
        self._known = knowledge_rows(knowledge, self._rarity)
        self._held: dict[str, set[str | int]] = {}  # by table: the owners' ids, or the numbers of the knowledge's rows

    def close(self) -> None:
        self._graph.close()

    def serves(self, knowledge: Knowledge, rarity: Mapping[str, float] | None = None) -> bool:
        """Whether all that it holds is still so, and there is room for more."""
        store, works = self._store, self._held.get("Artwork", set())
        if knowledge is not self._knowledge or len(works) > MOST_HELD or not store.passed_through(*self._state):
            return False
        if rarity is not None and any(rarity[id_] != self._rarity[id_] for id_ in knowledge.vocabulary.concepts):
            return False
        changes = stale(store, self._state[0])
        if not works.isdisjoint([*changes.artworks, *changes.removed_artworks]):
            return False
        self._state = store.change, store.history
        return True

    def for_scoring(self, artworks: Sequence[str], claims: bool = True) -> Ladybug:
        """Without `claims`, that table starts empty, to be filled with the scenes once they are concluded."""
        pictures = self._store.column(
            f"SELECT DISTINCT picture FROM artwork_picture WHERE artwork {IN_LIST}", among(artworks)
        )
        self._take_known("Concept")
        self._take("Artwork", artworks)
        self._take("Picture", pictures)
        self._take("HAS_PICTURE", artworks)
        self._take("CLAIMS", artworks if claims else [])
        # For one work, most of the time would go into loading edges that nothing in it touches.
        present = {row[1] for row in (*self._take("OBSERVED", pictures), *self._take("STATED", artworks))}
        touched = [
            number
            for number, edge in enumerate(self._knowledge.supports)
            if edge.cue in present or edge.channel == Channel.CONCLUDED or (edge.absence and edge.target in present)
        ]
        self._take_known("SUPPORTS", touched)
        return self._graph

    def for_linking(self, artworks: Sequence[str]) -> Ladybug:
        self._take_known("Concept")
        self._take_known("ASSOCIATED_WITH")
        self._take("Artwork", artworks)
        self._take("CLAIMS", artworks)
        return self._graph

    def _take(self, name: str, owners: Sequence[str]) -> list[Row]:
        """Load and return the rows of those owners that the table does not hold yet."""
        table, held = TABLE[name], self._holding(TABLE[name])
        new = [owner for owner in dict.fromkeys(owners) if owner not in held]
        rows = owned_rows(self._store, self._knowledge, table, new)
        self._load(table, rows, new)
        return rows

    def _take_known(self, name: str, numbers: Sequence[int] | None = None) -> None:
        rows, held = self._known[name], self._holding(TABLE[name])
        new = [number for number in (range(len(rows)) if numbers is None else numbers) if number not in held]
        self._load(TABLE[name], [rows[number] for number in new], new)

    def _holding(self, table: Table) -> set[str | int]:
        if table.name not in self._held:
            self._graph.create([table])
            self._held[table.name] = set()
        return self._held[table.name]

    def _load(self, table: Table, rows: Sequence[Row], keys: Sequence[str | int]) -> None:
        (self._graph.insert if not table.ends and len(rows) <= FEW_NODES else self._graph.copy)(table, rows)
        self._holding(table).update(keys)


@contextmanager
def workbench(store: Store, knowledge: Knowledge, artworks: Sequence[str], claims: bool) -> Iterator[Ladybug]:
    """For scoring these works, once."""
    with closing(Workbench(store, knowledge)) as bench:
        yield bench.for_scoring(artworks, claims)
