"""Keeps a Neo4j database equal to a library.

One `EmileLibrary` node says which state of which library the database holds, and is written last. Each artwork and
picture is written whole, with a digest of its rows, so a sync that was interrupted skips what is done.
"""

import hashlib
import marshal
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock

from emile.kg import neo4j_writes as writes
from emile.kg.graph import TABLE, TABLES, Row, knowledge_rows, owned_rows
from emile.kg.neo4j import Neo4j, Neo4jError
from emile.kg.postings import postings
from emile.kg.staleness import edition, stale
from emile.kg.store import Changes, Store
from emile.ontology.errors import UsageError
from emile.ontology.knowledge import Knowledge

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

T = TypeVar("T")
Progress = Callable[[int, int], None]
Rows = dict[str, list[Row]]  # by table
BATCH = 100  # artworks or pictures in a transaction, with about 60 relationships each
WRITERS = 2
_STATE = "(s:EmileLibrary {_emile: 'library'})"


@dataclass(frozen=True)
class Synced:
    """How many were written, and how many removed."""

    artworks: int = 0
    pictures: int = 0
    removed_artworks: int = 0
    removed_pictures: int = 0


def sync(server: Neo4j, store: Store, knowledge: Knowledge, on_progress: Progress | None, replace: bool) -> Synced:
    if _is_current(server.transact(_read_state, writes=False), store, knowledge):
        return Synced()
    (store.folder / "index").mkdir(exist_ok=True)
    with FileLock(store.folder / "index" / "neo4j.lock"), store.reading():
        return _Sync(server, store, knowledge, on_progress or (lambda *_: None)).run(replace)


def _read_state(transaction: "ManagedTransaction") -> dict[str, Any]:
    return next(iter(transaction.run(f"MATCH {_STATE} RETURN properties(s)").value()), {})


def _is_current(state: Mapping[str, Any], store: Store, knowledge: Knowledge) -> bool:
    return "run" not in state and (state.get("history"), state.get("edition")) == (store.history, edition(knowledge))


class _Sync:
    def __init__(self, server: Neo4j, store: Store, knowledge: Knowledge, on_progress: Progress) -> None:
        self.server, self.store, self.knowledge, self.on_progress = server, store, knowledge, on_progress
        self.id = uuid.uuid4().hex
        self.done = self.total = 0

    def run(self, replace: bool) -> Synced:
        store, server = self.store, self.server
        state = server.transact(_read_state, writes=False)
        if _is_current(state, store, self.knowledge):  # another process came first
            return Synced()
        if "since" not in state:
            server.transact(lambda transaction: [transaction.run(statement) for statement in writes.SCHEMA])
            server.run("CALL db.awaitIndexes()")
        since = server.transact(partial(self._begin, replace=replace))
        rarity = postings(store).rarity
        known = knowledge_rows(self.knowledge, rarity) if since is None else {}
        if since is None:
            self._write(partial(_replace, rows=known))
        changes = self._everything() if since is None else stale(store, since)
        self.total = len(changes.pictures) + len(changes.artworks)
        pictures = self._put("Picture", changes.pictures)
        artworks = self._put("Artwork", changes.artworks)
        removed = self._drop("Artwork", changes.removed_artworks), self._drop("Picture", changes.removed_pictures)
        for label in known.keys() & {table.name for table in writes.NODES}:
            self._drop(label, self._extra(label, [row[0] for row in known[label]]))
        self._write(partial(_set_rarities, rarity={id_: rarity[id_] for id_ in self.knowledge.vocabulary.concepts}))
        finish = f"MATCH {_STATE} WHERE s.run = $run SET s.since = s.change REMOVE s.run"
        server.transact(lambda transaction: transaction.run(finish, run=self.id))
        return Synced(artworks, pictures, *removed)

    def _begin(self, transaction: "ManagedTransaction", replace: bool) -> int | None:
        """Take the database. Returns the change to catch up from, or None if everything must be compared."""
        store = self.store
        transaction.run(f"MERGE {_STATE} SET s.run = $run", run=self.id)
        state = _read_state(transaction)
        if state.get("library", store.id) != store.id and not replace:
            raise UsageError(
                f"Neo4j at {self.server.address} holds another library ({state['library']}), not {store.folder}; "
                "use another database, or replace it with `emile neo4j sync --replace`"
            )
        # The change and history are those that the last sync aimed at, whether or not it finished.
        follows = state.get("edition") == edition(self.knowledge) and store.passed_through(
            state["change"], state["history"]
        )
        since = state.get("since") if follows else None
        aim = {
            "library": store.id,
            "edition": edition(self.knowledge),
            "change": store.change,
            "history": store.history,
        }
        transaction.run(f"MATCH {_STATE} SET s += $aim, s.since = $since", aim=aim, since=since)
        return since

    def _write(self, work: Callable[["ManagedTransaction"], T]) -> T:
        def fenced(transaction: "ManagedTransaction") -> T:
            result = work(transaction)
            # A plain read takes no lock, so another sync could take over between it and the commit.
            if transaction.run(f"MATCH {_STATE} SET s.lock = true REMOVE s.lock RETURN s.run").value() != [self.id]:
                raise Neo4jError(f"another sync has taken over Neo4j at {self.server.address}")
            return result

        return self.server.transact(fenced)

    def _everything(self) -> Changes:
        artworks, pictures = (
            self.store.column(f"SELECT id FROM {name} ORDER BY id") for name in ("artwork", "picture")
        )
        return Changes(artworks, pictures, self._extra("Artwork", artworks), self._extra("Picture", pictures))

    def _extra(self, label: str, wanted: Sequence[str]) -> list[str]:
        held = self.server.run(f"MATCH (n:{label}) WHERE n._emile IS NOT NULL RETURN n._emile AS id")["id"]
        return sorted(set(held).difference(wanted))

    def _drop(self, label: str, ids: Sequence[str]) -> int:
        return sum(self._write(partial(writes.drop_nodes, label=label, ids=batch)) for batch in _batches(ids))

    def _put(self, label: str, ids: Sequence[str]) -> int:
        """The next batch is read from the record while the server writes."""
        written = 0
        pending: deque[tuple[int, Future[int]]] = deque()
        with ThreadPoolExecutor(WRITERS) as pool:
            for batch in _batches(ids):
                tables = [table for table in TABLES if table.owner == TABLE[label].owner]
                rows = {table.name: owned_rows(self.store, self.knowledge, table, batch) for table in tables}
                work = partial(_put_owners, label=label, rows=rows, digests=_digests(rows))
                while len(pending) >= WRITERS:
                    written += self._await(*pending.popleft())
                pending.append((len(batch), pool.submit(self._write, work)))
            return written + sum(self._await(*each) for each in pending)

    def _await(self, size: int, batch: Future[int]) -> int:
        written = batch.result()
        self.done += size
        self.on_progress(self.done, self.total)
        return written


def _batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def _digests(rows: Rows) -> dict[str, str]:
    """Of all the rows of each owner."""
    owned: dict[str, list[Any]] = defaultdict(list)
    for name, its in rows.items():
        for row in its:
            owned[row[0]].append((name, row[1:]))
    columns = [TABLE[name].columns for name in rows]
    # Format 2 is the last in which equal values give equal bytes.
    return {id_: hashlib.sha256(marshal.dumps((columns, its), 2)).hexdigest()[:24] for id_, its in owned.items()}


def _put_owners(transaction: "ManagedTransaction", label: str, rows: Rows, digests: dict[str, str]) -> int:
    match = f"UNWIND $digests AS pair {writes.match('n', label, 'pair[0]')}"
    same = transaction.run(f"{match} WHERE n._digest = pair[1] RETURN pair[0]", digests=list(digests.items())).value()
    changed = digests.keys() - same
    if changed:
        _replace(transaction, {name: [row for row in its if row[0] in changed] for name, its in rows.items()})
        transaction.run(f"{match} SET n._digest = pair[1]", digests=[(id_, digests[id_]) for id_ in changed])
    return len(changed)


def _replace(transaction: "ManagedTransaction", rows: Rows) -> None:
    """Write these nodes, and give them these edges in place of ours that they have."""
    for table in TABLES:
        if table.name not in rows:
            continue
        if table.ends:
            writes.add_edges(transaction, table, rows[table.name])
        else:
            writes.put_nodes(transaction, table, rows[table.name])
            writes.drop_edges_from(transaction, table.name, (row[0] for row in rows[table.name]))


def _set_rarities(transaction: "ManagedTransaction", rarity: dict[str, float]) -> None:
    transaction.run(
        "MATCH (c:Concept) WHERE c._emile IS NOT NULL WITH c, $rarity[c._emile] AS rarity "
        "WHERE c.rarity <> rarity SET c.rarity = rarity",
        rarity=rarity,
    )
