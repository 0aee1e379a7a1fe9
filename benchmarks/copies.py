"""Libraries of any size, made of copies of a small one's works."""

import shutil
from contextlib import closing
from pathlib import Path

from emile.kg.artworks import remove
from emile.kg.store import Store
from emile.ontology.folders import cache_folder
from emile.shelf import Shelf

_TABLES = ("picture", "embedding", "heat", "observation", "file", "artwork", "artwork_picture", "statement", "claim")


def resized(seed: Path, works: int) -> Path:
    """The folder of a library that is kept in the cache. Works with no date get a made-up one.

    Its claims are marked as made by today's knowledge, since scoring them again would take long and change no timing.
    """
    with closing(Store(seed)) as store:
        folder = cache_folder("benchmarks") / f"{store.id[:8]}-{works}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        shutil.copytree(seed, draft, ignore=shutil.ignore_patterns("index"))
        with closing(Store(draft)) as store:
            year = "1250 + rowid * 7919 % 500"
            store.sql.execute(f"UPDATE artwork SET (date, earliest, latest) = ({year}, {year}, {year}) WHERE date = ''")
            multiply(store, -(-works // store.value("SELECT count(*) FROM artwork")))
            with store.writing():
                remove(store, store.column("SELECT id FROM artwork ORDER BY rowid LIMIT -1 OFFSET ?", works))
        draft.rename(folder)
    with closing(Shelf(folder)) as shelf:
        for table in ("artwork", "picture"):
            shelf.store.rows(f"UPDATE {table} SET knowledge = ?1 WHERE knowledge <> ?1", shelf.knowledge.version)
    return folder


def multiply(store: Store, times: int) -> None:
    """Make a library so many times larger, by copying its works with slightly lower confidences."""
    with store.writing():
        for table in _TABLES:
            columns = store.column("SELECT name FROM pragma_table_info(?)", table)
            cells = ", ".join(_copied(table, column) for column in columns)
            store.sql.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table}")
            for copy in range(1, times):
                store.sql.execute(f"INSERT INTO {table} SELECT {cells} FROM original", {"copy": copy})
            store.sql.execute("DROP TABLE original")


def _copied(table: str, column: str) -> str:
    """The SQL for a cell of copy number `:copy`."""
    refers_to = table if column == "id" else column
    if refers_to in {"artwork", "location", "name"}:
        return f"printf('%04x-', :copy) || {column}"
    if refers_to == "picture":
        return f"substr({column}, 1, 52) || printf('%012x', :copy)"
    if table == "claim" and column.endswith("confidence"):
        return f"round({column} * (1 - (rowid * :copy * 7919 % 1009) / 50000.0), 6)"
    return "(SELECT value FROM meta WHERE key = 'change')" if column == "change" else column
