"""The library as a Ladybug file, caught up when it is asked for.

Each state of the index is a folder that is never written once it is published. Ladybug rewrites all the edges into
the concepts whenever it saves one, so a few changes are not saved: they stay in its write-ahead log, beside a hard
link to the unchanged file, and readers replay them.
"""

import json
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import ladybug
from filelock import FileLock

from emile.kg.artworks import id_batches
from emile.kg.graph import EVIDENCE, TABLES, Row, Table, knowledge_rows, owned_rows
from emile.kg.ladybug import Ladybug
from emile.kg.postings import postings
from emile.kg.staleness import Counting, edition, stale, uncounted
from emile.kg.store import Changes, Store
from emile.ontology.drafts import drafted
from emile.ontology.errors import LibraryError, QueryError
from emile.ontology.knowledge import Knowledge

FILE_NAME = "graph.lbug"
MOST_LOGGED = 30  # artworks; every reader replays them, at up to 25 ms each in a library of 100,000
ADDED_SHARE = 0.005  # of a library may also be logged as new artworks, which replay at under 3 ms each
MOST_MERGED = 2000  # artworks; past this, deleting their old edges costs more than starting again
OWNERS_PER_READ = 500
ROWS_PER_COPY = 1_000_000  # Ladybug holds about 500 bytes for each
WRITER_BYTES = 4 << 30  # a ceiling, not a reservation
GRACE_S = 60  # for a reader that was given a path and has yet to open it


class _State(NamedTuple):
    folder: str
    edition: str
    history: str  # of the library, as the file and its log together have it
    saved: tuple[int, str]  # the change and history of the file alone
    stamps: dict[str, list[int]]
    saved_works: int


class CypherIndex:
    """Without the `evidence` its tables are empty. That index is far quicker to make, and most queries need no more."""

    def __init__(self, store: Store, on_progress: Counting = uncounted, evidence: bool = True) -> None:
        self._store, self._on_progress = store, on_progress
        self._folder = store.folder / "index" / ("cypher" if evidence else "cypher-brief")
        self._filled = [table for table in TABLES if table.sql and (evidence or table.name not in EVIDENCE)]
        self._warm: tuple[Path, Ladybug] | None = None

    def path(self, knowledge: Knowledge) -> Path:
        """An up-to-date file. Open it read-only, and at once: it is deleted a minute after it goes out of date."""
        try:
            state = self._sound_state(knowledge)
            if state is None or state.history != self._store.history:
                self._folder.mkdir(parents=True, exist_ok=True)
                with FileLock(self._folder / "lock"), self._store.reading():
                    state = self._sound_state(knowledge)  # another process may have done the work meanwhile
                    if state is None or state.history != self._store.history:
                        state = self._publish(knowledge, state)
            self._sweep(state)
        except (OSError, QueryError, RuntimeError) as error:
            raise LibraryError(f"cannot write the index {self._folder}: {error}") from error
        return self._folder / state.folder / FILE_NAME

    def engine(self, knowledge: Knowledge) -> Ladybug:
        """Read-only. One that was given out earlier goes on showing its own state until it is dropped."""
        path = self.path(knowledge)
        if self._warm is None or self._warm[0] != path:
            self._warm = path, Ladybug(path, read_only=True)
        return self._warm[1]

    def close(self) -> None:
        if self._warm:
            self._warm[1].close()
        self._warm = None

    def _sound_state(self, knowledge: Knowledge) -> _State | None:
        """None if the index is lost, was touched since it was made, or was made by other versions."""
        try:
            state = _State(**json.loads((self._folder / "state.json").read_bytes()))
            sound = state.edition == _edition(knowledge) and state.stamps == _stamps(self._folder / state.folder)
        except (OSError, ValueError, TypeError):
            return None
        return state if sound else None

    def _publish(self, knowledge: Knowledge, last: _State | None) -> _State:
        draft = self._folder / "draft"
        try:
            saved = self._write(draft / FILE_NAME, knowledge, last)
        except (QueryError, RuntimeError):
            if last is None:
                raise
            saved = self._write(draft / FILE_NAME, knowledge, None)  # damage that the stamps did not show
        works = last.saved_works if last and saved == last.saved else _works(self._store)
        state = _State(uuid.uuid4().hex, _edition(knowledge), self._store.history, saved, _stamps(draft), works)
        for folder in (draft, self._folder / last.folder) if last else (draft,):
            os.utime(folder)  # its grace starts now
        draft.rename(self._folder / state.folder)
        with drafted(self._folder / "state.json") as note:
            note.write_text(json.dumps(state._asdict()))
        return state

    def _write(self, path: Path, knowledge: Knowledge, last: _State | None) -> tuple[int, str]:
        """Make the file in the cheapest way. Returns the state of the library that is saved in it."""
        shutil.rmtree(path.parent, ignore_errors=True)  # of an attempt that failed or was killed
        path.parent.mkdir()
        store = self._store
        now = store.change, store.history
        if last and store.passed_through(*last.saved):
            changes, earlier = stale(store, last.saved[0]), self._folder / last.folder / FILE_NAME
            size = max(len(changes.artworks + changes.removed_artworks), len(changes.pictures))
            added = max(_works(store) - last.saved_works, 0)
            if size <= MOST_LOGGED + min(added, int(ADDED_SHARE * last.saved_works)):
                _link(earlier, path)
                _update(path, store, knowledge, self._filled, changes, save=False)
                return last.saved
            if size <= min(MOST_MERGED, _works(store) // 2):
                shutil.copyfile(earlier, path)
                _update(path, store, knowledge, self._filled, changes, save=True)
                return now
        _build(path, store, knowledge, self._filled, self._on_progress)
        return now

    def _sweep(self, state: _State) -> None:
        for folder in self._folder.iterdir():
            with suppress(OSError):  # another process is sweeping too, or the library is read-only
                old = folder.name not in {state.folder, "draft"} and time.time() - folder.stat().st_mtime > GRACE_S
                if old and folder.is_dir():
                    (folder / FILE_NAME).unlink(missing_ok=True)  # first, so that nobody reads it without its log
                    shutil.rmtree(folder)


def _edition(knowledge: Knowledge) -> str:
    return f"{edition(knowledge)}-{ladybug.__version__}"


def _works(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM artwork"))


def _stamps(folder: Path) -> dict[str, list[int]]:
    return {file.name: [file.stat().st_size, file.stat().st_mtime_ns] for file in folder.glob(f"{FILE_NAME}*")}


def _link(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # FAT drives and some network shares have no hard links
        shutil.copyfile(source, target)


def _build(path: Path, store: Store, knowledge: Knowledge, filled: Sequence[Table], on_progress: Counting) -> None:
    known = knowledge_rows(knowledge, postings(store).rarity)
    shares = {table.name: 10 if table.name in EVIDENCE else 1 for table in filled}  # of the time, roughly
    done, total = 0, sum(shares[t.name] * store.value(f"SELECT count(*) FROM {t.owner}") for t in filled)

    def owners(table: Table) -> Iterator[list[str]]:
        nonlocal done
        for ids in id_batches(store, OWNERS_PER_READ, table.owner):
            on_progress(done, total)
            done += shares[table.name] * len(ids)
            yield ids

    with closing(Ladybug(path, memory_bytes=WRITER_BYTES)) as graph:
        graph.create(TABLES)
        for table in TABLES:
            if table in filled:
                for rows in _chunks(store, knowledge, table, owners(table)):
                    graph.copy(table, rows)
            elif not table.sql:
                graph.copy(table, known[table.name])
        graph.run("CHECKPOINT")  # closing would too, but in silence if the disk is full
    on_progress(total, total)


def _chunks(store: Store, knowledge: Knowledge, table: Table, owners: Iterable[Sequence[str]]) -> Iterator[list[Row]]:
    """Few and large, because each COPY rewrites what the table holds already."""
    rows: list[Row] = []
    texts: dict[str, str] = {}  # most cells repeat an id or a model's name
    for batch in owners:
        for row in owned_rows(store, knowledge, table, batch):
            rows.append(tuple([texts.setdefault(cell, cell) if type(cell) is str else cell for cell in row]))
        if len(rows) >= ROWS_PER_COPY:
            yield rows
            rows.clear()
            texts.clear()
    yield rows


def _update(
    path: Path, store: Store, knowledge: Knowledge, filled: Sequence[Table], changes: Changes, save: bool
) -> None:
    """Without `save`, only the log beside the file is written."""
    owners = {"artwork": changes.artworks, "picture": changes.pictures}
    gone = {
        "Artwork": changes.artworks + changes.removed_artworks,
        "Picture": changes.pictures + changes.removed_pictures,
    }
    with closing(Ladybug(path, memory_bytes=WRITER_BYTES)) as graph:
        graph.run("CALL force_checkpoint_on_close=false")
        graph.run("CALL auto_checkpoint=false")
        graph.run("BEGIN TRANSACTION")
        for label, ids in gone.items():
            if ids:
                graph.run(f"UNWIND $ids AS id MATCH (n:{label} {{id: id}}) DETACH DELETE n", {"ids": ids})
        _set_rarities(graph, postings(store).rarity)
        graph.run("COMMIT")
        for table in filled:
            rows = owned_rows(store, knowledge, table, owners[table.owner])
            (graph.copy if save else graph.insert)(table, rows)
        if save:
            graph.run("CHECKPOINT")


def _set_rarities(graph: Ladybug, rarity: dict[str, float]) -> None:
    held = graph.run("MATCH (c:Concept) RETURN c.id, c.rarity").to_numpy().tolist()
    if rows := [{"id": id_, "rarity": rarity[id_]} for id_, old in held if old != rarity[id_]]:
        graph.run(
            "UNWIND $rows AS row WITH row.id AS id, row.rarity AS rarity "
            "MATCH (c:Concept {id: id}) SET c.rarity = rarity",
            {"rows": rows},
        )
