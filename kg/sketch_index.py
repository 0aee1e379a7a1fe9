"""The line maps of a library's pictures, in `index/`. Pictures are known by their hashes, so a map never goes stale."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock

from emile.extractors.sketches.line_maps import COARSE, DIRECTIONS, FINE, SIDE_PX, VERSION, LineMaps
from emile.kg.pictures import picture_path
from emile.kg.store import IN_LIST, WAIT_S, Store, among
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError, LibraryError

PER_COMMIT, PER_READ = 128, 2048
DECODERS = 3  # more would risk the memory on huge scans
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# Apart, so that a search reads all of the small maps and few of the large.
_TABLES = """
CREATE TABLE IF NOT EXISTS coarse (picture TEXT PRIMARY KEY, map BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS fine (picture TEXT PRIMARY KEY, map BLOB NOT NULL);
"""


class DamagedIndexError(LibraryError):
    """The index has been discarded, and the next use makes it again."""


class SketchIndex:
    def __init__(self, store: Store, sql: sqlite3.Connection, lock: FileLock) -> None:
        self._store, self._sql, self._lock = store, sql, lock

    def catch_up(self, advance: Callable[[int, int], None]) -> list[str]:
        """Returns the pictures whose files could not be read. An interrupted run keeps what it has done."""
        if not any(self._differences()):
            return []
        with self._lock, ThreadPoolExecutor(DECODERS) as pool:
            new, gone = self._differences()  # another process may have done it meanwhile
            with self._sql:
                for table in ("coarse", "fine"):
                    self._sql.execute(f"DELETE FROM {table} WHERE picture {IN_LIST}", (among(gone),))
            unread = []
            for first in range(0, len(new), PER_COMMIT):
                advance(first, len(new))
                pictures = new[first : first + PER_COMMIT]
                made = list(pool.map(_maps, [picture_path(self._store, picture) for picture in pictures]))
                self.put((picture, maps) for picture, maps in zip(pictures, made, strict=True) if maps)
                unread += [picture for picture, maps in zip(pictures, made, strict=True) if not maps]
            advance(len(new), len(new))
        return unread

    def put(self, pictures: Iterable[tuple[str, LineMaps]]) -> None:
        with self._sql:
            for picture, maps in pictures:
                self._sql.execute("REPLACE INTO coarse VALUES (?, ?)", (picture, maps.coarse.tobytes()))
                self._sql.execute("REPLACE INTO fine VALUES (?, ?)", (picture, maps.fine.tobytes()))

    def coarse(self, pictures: Iterable[str] | None = None) -> Iterator[tuple[list[str], np.ndarray]]:
        """The ids and coarse maps of these pictures, or of all, a batch at a time."""
        condition, parameters = ("true", []) if pictures is None else (f"picture {IN_LIST}", [among(pictures)])
        cursor = self._sql.execute(f"SELECT picture, map FROM coarse WHERE {condition}", parameters)
        while rows := cursor.fetchmany(PER_READ):
            yield [picture for picture, _ in rows], _cells(b"".join(cells for _, cells in rows), COARSE)

    def maps(self, pictures: Iterable[str]) -> Iterator[tuple[str, LineMaps]]:
        for picture, coarse, fine in self._sql.execute(
            f"SELECT picture, coarse.map, fine.map FROM coarse JOIN fine USING (picture) WHERE picture {IN_LIST}",
            (among(pictures),),
        ):
            yield picture, LineMaps(_cells(coarse, COARSE)[0], _cells(fine, FINE)[0])

    def _differences(self) -> tuple[list[str], set[str]]:
        held = {picture for (picture,) in self._sql.execute("SELECT picture FROM coarse")}
        wanted = set(self._store.column("SELECT id FROM picture"))
        return sorted(wanted - held), held - wanted


@contextmanager
def sketch_index(store: Store) -> Iterator[SketchIndex]:
    path = store.folder / "index" / f"sketch-{VERSION}.sqlite"
    lock = FileLock(path.with_suffix(".lock"))
    try:
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path, timeout=WAIT_S)) as sql:
            if sql.execute("SELECT count(*) FROM sqlite_schema WHERE type = 'table'").fetchone() != (2,):
                with lock:
                    sql.executescript(f"PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; {_TABLES}")
            sql.execute("PRAGMA synchronous = NORMAL")
            yield SketchIndex(store, sql, lock)
    except (OSError, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
            raise LibraryError(f"cannot use the sketch index {path}: {error}") from error
        for file in path.parent.glob(f"{path.name}*"):
            file.unlink(missing_ok=True)
        raise DamagedIndexError(f"the sketch index {path} was damaged; search again") from error


def _maps(path: Path | None) -> LineMaps | None:
    try:
        return LineMaps.of(decode(path, SIDE_PX).image) if path else None
    except InputError:
        return None


def _cells(stored: bytes, side: int) -> np.ndarray:
    return np.frombuffer(stored, np.int8).reshape(-1, side, side, DIRECTIONS)
