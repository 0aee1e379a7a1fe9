import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from emile import Library
from emile.kg.store import FILE_NAME, FORMAT, Store
from emile.ontology.errors import LibraryError, UsageError
from emile.ontology.values import Artwork

FORMAT_1 = Path(__file__).with_name("format_1.sql")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_missing_library_is_not_made_by_reading(tmp_path):
    with pytest.raises(UsageError, match="there is no library"):
        Store(tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()


def test_a_transaction_counts_only_if_it_writes_and_ends_well(store):
    before = store.change, store.history
    with store.writing():
        store.rows("DELETE FROM artwork WHERE id = 'nothing'")
    with pytest.raises(KeyboardInterrupt), store.writing():
        store.rows("DELETE FROM artwork")
        raise KeyboardInterrupt
    assert (store.change, store.history) == before and store.value("SELECT count(*) FROM artwork") == 60
    with store.writing():
        store.rows("DELETE FROM artwork")
    assert store.change == before[0] + 1 and store.passed_through(*before)


def test_a_reader_keeps_its_state_while_another_writes(store):
    with closing(Store(store.folder)) as reader, reader.reading():
        before = reader.change
        with store.writing():
            store.rows("DELETE FROM artwork")
        assert (reader.change, reader.value("SELECT count(*) FROM artwork")) == (before, 60)


def test_many_can_make_one_library_at_once(tmp_path):
    def made(_):
        with closing(Store(tmp_path, create=True)) as store:
            return store.id

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(made, range(8)))) == 1


def test_a_newer_format_is_refused_untouched(store, tmp_path):
    store.sql.execute(f"PRAGMA user_version = {FORMAT + 1}")
    store.close()
    (catalogue := tmp_path / "catalogue.csv").write_text("id,title\n1,Panel\n")
    before = files(store.folder)
    for call in (Library.status, Library.claims, lambda library: library.ingest(catalogue, encoder="any")):
        with Library(store.folder) as library, pytest.raises(LibraryError, match="upgrade Emile"):
            call(library)
    assert files(store.folder) == before


@pytest.mark.parametrize(("foreign", "cause"), [(True, "not made by Emile"), (False, "not a database")])
def test_another_file_of_the_name_is_refused_untouched(tmp_path, foreign, cause):
    if foreign:
        with closing(sqlite3.connect(tmp_path / FILE_NAME)) as sql:
            sql.execute("CREATE TABLE books (title)")
    else:
        (tmp_path / FILE_NAME).write_text("some notes " * 100)
    before = files(tmp_path)
    with pytest.raises(LibraryError, match=cause):
        Store(tmp_path, create=True)
    assert files(tmp_path) == before


@pytest.fixture
def format_1(tmp_path):
    (folder := tmp_path / "old").mkdir()
    with closing(sqlite3.connect(folder / FILE_NAME)) as sql:
        sql.executescript(FORMAT_1.read_text("utf-8"))
    return folder


def test_a_library_of_format_1_opens_whole(format_1):
    with Library(format_1) as library:
        work = library.show("work-abababababab")
        assert work.artwork == Artwork(
            "Museum/0042", "Saint Peter", "Maître de Moulins", "c. 1480", 1480, 1480, "Museum", ("lily",),
            {"Medium": "oil"},
        )  # fmt: skip
        assert (work.file, work.views[0].canvas_width, work.readings[0].picture.caption) == (
            "panel.jpg",
            3000,
            "A caption",
        )
        claims = work.claims.set_index("concept")
        assert claims.loc[["keys", "lily", "paul"], "source"].tolist() == ["pixels", "catalogue", "review"]
        assert claims.loc["keys", ["x0", "y0", "x1", "y1"]].tolist() == [0.2, 0.4, 0.4, 0.6]
        assert library.review.history("0042")["undone"].isna().tolist() == [True, False]
        assert library.status().set_index("what").loc[["artworks", "skipped"], "count"].tolist() == [2, 1]
        assert library.check()["part"].tolist() == ["pictures"]  # its file is made up
        assert library.review.accept("panel.jpg", "andrew")["number"].item() == 3


def test_the_schema_does_not_change_without_a_new_format(format_1, tmp_path):
    def schema(folder):
        with closing(Store(folder, create=True)) as store:
            return {re.sub(r"--.*|\s", "", sql or "") for sql in store.column("SELECT sql FROM sqlite_schema")}

    assert schema(format_1) == schema(tmp_path / "new")
