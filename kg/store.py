"""The record of a library: one SQLite file. The graph engines are indexes of it."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emile.ontology.errors import LibraryError, UsageError

FORMAT = 1
FILE_NAME = "library.sqlite"
APPLICATION_ID = 0x456D696C  # "Emil"
IN_LIST = "IN (SELECT value FROM json_each(?))"
WAIT_S = 120  # for another writer, whose transactions last a few seconds at most


@dataclass(frozen=True)
class Changes:
    """The ids that were added, altered or removed since an index last caught up."""

    artworks: list[str]
    pictures: list[str]
    removed_artworks: list[str]
    removed_pictures: list[str]


def among(ids: Iterable[str]) -> str:
    """The parameter for `IN_LIST`, which takes a list of any length."""
    return json.dumps(list(ids))


class Store:
    """A connection to the record. Use one in each thread."""

    def __init__(self, folder: Path, create: bool = False, base_iri: str = "") -> None:
        self.folder = folder.resolve()
        path = self.folder / FILE_NAME
        if not (create or path.exists()):
            raise UsageError(f"there is no library in {folder}; make one with `emile ingest`, or pass --library")
        with self._explaining():
            self.folder.mkdir(parents=True, exist_ok=True)
            self.sql = sqlite3.connect(path, timeout=WAIT_S, isolation_level=None, check_same_thread=False)
            try:
                if not self.value("SELECT count(*) FROM sqlite_schema"):
                    self._create(base_iri)
                self._check_format()
            except BaseException:
                self.sql.close()
                raise
            self.sql.execute("PRAGMA foreign_keys = ON")
            self.sql.execute("PRAGMA synchronous = FULL")
        self.id: str = self.meta("id")
        self.base_iri: str = self.meta("base_iri")

    def close(self) -> None:
        self.sql.close()

    def rows(self, query: str, *parameters: Any) -> list[Any]:
        try:
            return self.sql.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError:
            with self._explaining():  # not around the query, which takes less time than entering this
                raise

    def column(self, query: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def value(self, query: str, *parameters: Any) -> Any:
        return next(iter(self.column(query, *parameters)), None)

    def insert(self, table: str, rows: Sequence[Sequence[Any]], conflict: str = "ABORT") -> None:
        if rows:
            self.sql.executemany(f"INSERT OR {conflict} INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    @property
    def change(self) -> int:
        """Rises with every transaction that writes."""
        return int(self.meta("change"))

    @property
    def history(self) -> str:
        """Names the present state. Two copies of a library that went separate ways differ in this, not in `change`."""
        return str(self.value("SELECT token FROM history ORDER BY change DESC LIMIT 1"))

    def passed_through(self, change: int, history: str) -> bool:
        """Whether an index made at that state can be caught up, rather than rebuilt."""
        return bool(self.value("SELECT token = ? FROM history WHERE change = ?", history, change))

    def changes_since(self, change: int) -> Changes:
        removed = "SELECT id FROM removed WHERE kind = ? AND change > ?"
        return Changes(
            self.column("SELECT id FROM artwork WHERE change > ?", change),
            self.column("SELECT id FROM picture WHERE change > ?", change),
            self.column(removed, "artwork", change),
            self.column(removed, "picture", change),
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All reads inside see one state, whatever another process writes meanwhile."""
        if self.sql.in_transaction:
            yield
            return
        with self._explaining():
            self.sql.execute("BEGIN")
            try:
                yield
            finally:
                self.sql.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the writes inside, or none. The change counter moves only if something was written."""
        with self._explaining():
            self.sql.execute("BEGIN IMMEDIATE")
            try:
                self.sql.execute("UPDATE meta SET value = value + 1 WHERE key = 'change'")
                self.insert("history", [(self.change, uuid.uuid4().hex)])
                before = self.sql.total_changes
                yield
                if self.sql.total_changes > before:
                    self.sql.commit()
            finally:
                self.sql.rollback()

    def _create(self, base_iri: str) -> None:
        from filelock import FileLock

        with FileLock(self.folder / f"{FILE_NAME}-lock"):  # for this one statement, SQLite fails rather than waits
            self.sql.execute("PRAGMA journal_mode = WAL")
        self.sql.execute("BEGIN IMMEDIATE")
        if not self.value("SELECT count(*) FROM sqlite_schema"):  # another process may have come first
            for statement in Path(__file__).with_name("store.sql").read_text("utf-8").split(";\n"):
                self.sql.execute(statement)
            id_ = str(uuid.uuid4())
            self.insert("meta", [("id", id_), ("base_iri", base_iri or f"urn:emile:library:{id_}/"), ("change", 0)])
            self.insert("history", [(0, id_)])
            self.sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.sql.execute(f"PRAGMA user_version = {FORMAT}")
        self.sql.commit()

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise LibraryError(f"{self.folder / FILE_NAME} was not made by Emile")
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            raise LibraryError(f"{self.folder} has format {found} and this Emile reads up to {FORMAT}; upgrade Emile")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            cause = {
                sqlite3.SQLITE_BUSY: f"another process has been writing to it for over {WAIT_S} seconds",
                sqlite3.SQLITE_FULL: "the disk is full; make room and try again",
                sqlite3.SQLITE_IOERR: "the disk is full, over its quota or failing; make room and try again",
            }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
            raise LibraryError(f"cannot use the library {self.folder}: {cause}") from error
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise LibraryError(f"cannot use the library {self.folder}: {error}") from error
