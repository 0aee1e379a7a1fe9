import signal
import sqlite3
import time
from contextlib import closing, suppress

import pytest

from benchmarks.faults import Command, content, flaws, kill_at_random, write_collection
from emile import Library, Progress
from emile.ontology.errors import LibraryError

PICTURES = 100


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return write_collection(tmp_path_factory.mktemp("collection"), PICTURES)


@pytest.fixture
def arguments(sources, tiny):
    return "ingest", *sources, "--effort", "fast", "--encoder", tiny


@pytest.fixture
def expected(sources, tiny, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "undisturbed"
    with Library(folder) as library:
        library.ingest(*sources, effort="fast", encoder=tiny)
    return content(folder)


def wait_for_a_transaction(command, folder):
    while command.process.is_alive():
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(f"file:{folder}/library.sqlite?mode=rw", uri=True)) as sql,
        ):
            if sql.execute("SELECT count(*) FROM artwork").fetchone()[0]:
                return
        time.sleep(0.01)


def test_random_kills_lose_nothing(arguments, tmp_path):
    tally = kill_at_random(tmp_path, arguments, kills=3)
    assert tally["kills"] == 3 and not [what for what in tally if what.startswith("FAILED")]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_ingest_goes_on_from_where_it_was(arguments, sources, works, ingest, expected, number, status):
    command = Command(*arguments, "--library", works.folder)
    wait_for_a_transaction(command, works.folder)
    command.send(number)
    ended, messages = command.wait()
    assert ended == status and "Traceback" not in messages and ("Interrupted" in messages) == (status == 130)
    kept = len(content(works.folder)["picture"])
    assert flaws(works.folder) == [] and 0 < kept < PICTURES
    assert ingest(*sources).pictures_read == PICTURES - kept
    assert content(works.folder) == expected


def test_a_full_disk_is_named_and_loses_nothing(arguments, sources, works, ingest, expected):
    for largest_file in (20_000, 700_000):  # too little to make the library, then too little to finish it
        status, messages = Command(*arguments, "--library", works.folder, largest_file=largest_file).wait()
        assert status == 1 and "the disk is full" in messages and "Traceback" not in messages
        assert flaws(works.folder) == []
    assert 0 < ingest(*sources).pictures_read < PICTURES
    assert content(works.folder) == expected


def test_an_export_to_a_full_disk_leaves_the_old_file(expected, tmp_path_factory, tmp_path):
    library = tmp_path_factory.getbasetemp() / "undisturbed"
    (out := tmp_path / "out").mkdir()
    (out / "claims.csv").write_text("last week's")
    status, messages = Command("export", "-o", out / "claims.csv", "--library", library, largest_file=40_000).wait()
    assert status == 1 and "claims.csv: cannot be written" in messages
    assert [path.read_text() for path in out.iterdir()] == ["last week's"]


def test_two_writers_make_one_library(arguments, works, expected):
    for command in [Command(*arguments, "--library", works.folder) for _ in range(2)]:
        messages = command.wait()[1]
        assert "Skipped: 1." in messages, messages
    assert flaws(works.folder) == [] and content(works.folder) == expected


def test_a_writer_that_waits_too_long_is_told_why(store, monkeypatch):
    monkeypatch.setattr("emile.kg.store.WAIT_S", 0.1)
    with store.writing(), Library(store.folder) as other, pytest.raises(LibraryError, match="another process has been"):
        other.remove("work-000000")


def test_queries_see_whole_transactions_while_an_ingest_is_inside_one(sources, tiny, tmp_path):
    seen = []

    class Asking(Progress):
        def skip(self, error):  # told from inside the transaction that holds the bad file
            with Library(tmp_path / "library") as reader:
                cypher = reader.cypher("MATCH (a:Artwork)-[:CLAIMS]->() RETURN count(DISTINCT a.id)").iloc[0, 0]
                sparql = reader.sparql("SELECT (COUNT(?a) AS ?n) { ?a a emile:Artwork }").iloc[0, 0]
                seen.extend([cypher, sparql, reader.status()["count"][0], reader.claims()["artwork"].nunique()])

    with Library(tmp_path / "library", progress=Asking()) as library:
        assert library.ingest(sources[0], effort="fast", encoder=tiny).artworks == 75
    assert seen == [64] * 4
