import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from math import log

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from emile.kg import artworks, cypher_index
from emile.kg.cypher_index import CypherIndex
from emile.kg.ladybug import Ladybug
from emile.kg.rdf import Mapping
from emile.kg.sandbox import run_cypher
from emile.kg.store import Store
from emile.ontology.errors import QueryError

WORKS = "MATCH (a:Artwork) RETURN count(*) AS n"


@pytest.fixture
def store(indexed_folder, tmp_path):
    with closing(Store(shutil.copytree(indexed_folder, tmp_path / "library"))) as store:
        yield store


@pytest.fixture
def index(store):
    with closing(CypherIndex(store)) as index:
        yield index


def test_the_index_holds_the_record(index, store, knowledge, graphs):
    assert graphs.held(index.engine(knowledge)) == graphs.wanted(store, knowledge)


def test_an_empty_library_has_the_knowledge_alone(tmp_path, knowledge, graphs):
    with closing(Store(tmp_path / "it's [new] é", create=True)) as store, closing(CypherIndex(store)) as index:
        assert index.engine(knowledge).run(WORKS)["n"][0] == 0
        graphs.edit(store, knowledge, "add", 1)
        assert graphs.held(index.engine(knowledge)) == graphs.wanted(store, knowledge)


def test_the_engine_is_read_only_and_stays_warm_until_a_change(index, store, knowledge, graphs):
    engine = index.engine(knowledge)
    with pytest.raises(QueryError, match="read-only"):
        engine.run("MATCH (a:Artwork) DETACH DELETE a")
    assert index.engine(knowledge) is engine
    graphs.edit(store, knowledge, "remove", 1)
    assert index.engine(knowledge).run(WORKS)["n"][0] == 59
    assert engine.run(WORKS)["n"][0] == 60


@pytest.mark.parametrize("most_logged", [0, 30])
def test_a_published_file_is_never_written(index, store, knowledge, graphs, monkeypatch, most_logged):
    monkeypatch.setattr(cypher_index, "MOST_LOGGED", most_logged)
    first = index.path(knowledge)
    before = first.read_bytes()
    graphs.edit(store, knowledge, "reread", 3)
    second = index.path(knowledge)
    assert first.read_bytes() == before
    assert second.samefile(first) == bool(most_logged)


def test_more_new_works_than_changed_ones_stay_in_the_log(index, store, knowledge, graphs, monkeypatch):
    monkeypatch.setattr(cypher_index, "MOST_LOGGED", 0)
    monkeypatch.setattr(cypher_index, "ADDED_SHARE", 2.5 / 60)
    logged = []
    for edit, number in (("add", 60), ("add", 61), ("add", 62), ("retitle", 1)):
        before = index.path(knowledge)
        graphs.edit(store, knowledge, edit, number)
        logged.append(index.path(knowledge).samefile(before))
    assert logged == [True, True, False, False]
    assert graphs.held(index.engine(knowledge)) == graphs.wanted(store, knowledge)


EDITS = ["add", "remove", "retitle", "reread", "share", "unshare", "decide"]


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 5)), min_size=1, max_size=4), max_size=4),
    st.sampled_from([0, 3, 30]),
)
@example([[("share", 0)], [("reread", 1)], [("remove", 1), ("decide", 0)], [("unshare", 0), ("add", 1)]], 30)
@example([[("share", 0)], [("reread", 1)], [("remove", 1), ("decide", 0)], [("unshare", 0), ("add", 1)]], 0)
@example([[("retitle", 0), ("remove", 2), ("remove", 3), ("add", 2)], [("retitle", 0)], [("reread", 2)]], 2)
def test_any_catch_ups_equal_a_rebuild(indexed_folder, tmp_path_factory, knowledge, graphs, monkeypatch, steps, most):
    monkeypatch.setattr(cypher_index, "MOST_LOGGED", most)
    folder = shutil.copytree(indexed_folder, tmp_path_factory.mktemp("edited") / "library")
    with closing(Store(folder)) as store, closing(CypherIndex(store)) as index:
        index.path(knowledge)
        for step in steps:
            for edit, number in step:
                graphs.edit(store, knowledge, edit, number)
            wanted = graphs.wanted(store, knowledge)
            assert graphs.held(index.engine(knowledge)) == wanted
        assert graphs.held(index.engine(knowledge), backwards=True) == graphs.wanted(store, knowledge)


def test_a_long_title_survives_the_log(index, store, knowledge):
    entry, title = artworks.get_entry(store, "work-000001"), "Ecce " * 4000
    with store.writing():
        artworks.put_entry(store, entry._replace(artwork=replace(entry.artwork, title=title)))
    query = "MATCH (a:Artwork {id: 'work-000001'}) RETURN a.title AS title"
    assert (
        index.engine(knowledge).run(query)["title"][0] == run_cypher(index.path(knowledge), query)["title"][0] == title
    )


def test_a_concept_that_no_work_shows_is_the_rarest(index, store, knowledge, graphs):
    unshown = "MATCH (c:Concept {kind: 'type'}) RETURN DISTINCT c.rarity AS rarity"
    assert index.engine(knowledge).run(unshown)["rarity"].tolist() == [round(log(61), 2)]
    graphs.edit(store, knowledge, "remove", 1)
    assert index.engine(knowledge).run(unshown)["rarity"].tolist() == [round(log(60), 2)]
    rarities = {float(quad.object.value) for quad in Mapping(store, knowledge).rarity_quads()}
    assert 0 < min(rarities) < max(rarities) == round(log(60), 2)


def test_a_rebuild_in_many_pieces_is_whole(index, store, knowledge, graphs, monkeypatch):
    monkeypatch.setattr(cypher_index, "OWNERS_PER_READ", 7)
    monkeypatch.setattr(cypher_index, "ROWS_PER_COPY", 1000)
    shutil.rmtree(store.folder / "index")
    assert graphs.held(index.engine(knowledge), backwards=True) == graphs.wanted(store, knowledge)


def _other_version(path):
    note = path.parents[1] / "state.json"
    note.write_text(json.dumps(json.loads(note.read_text()) | {"edition": "older"}))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parents[2]),
        lambda path: path.write_bytes(bytes(path.stat().st_size)),
        lambda path: path.with_suffix(".lbug.wal").unlink(),
        lambda path: (path.parents[1] / "state.json").write_text('{"fol'),
        _other_version,
    ],
)
def test_a_lost_or_damaged_index_is_rebuilt(index, store, knowledge, graphs, damage):
    index.path(knowledge)
    graphs.edit(store, knowledge, "remove", 1)
    path = index.path(knowledge)
    damage(path)
    assert index.path(knowledge) != path
    assert index.engine(knowledge).run(WORKS)["n"][0] == 59


def test_damage_that_keeps_size_and_time_is_mended_at_the_next_change(index, store, knowledge, graphs):
    path = index.path(knowledge)
    status = path.stat()
    path.write_bytes(bytes(status.st_size))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    graphs.edit(store, knowledge, "remove", 1)
    assert index.engine(knowledge).run(WORKS)["n"][0] == 59


def test_other_knowledge_is_loaded(index, knowledge):
    index.path(knowledge)
    weights = replace(knowledge.weights, gains={"scene prior": -7.0}, offsets={})
    engine = index.engine(replace(knowledge, weights=weights, version="other"))
    assert engine.run("MATCH (c:Concept {kind: 'scene'}) RETURN DISTINCT c.prior AS p")["p"].tolist() == [-7]


def test_a_library_restored_from_a_backup_gets_its_own_index(index, store, knowledge, graphs, tmp_path):
    copy = shutil.copytree(store.folder, tmp_path / "backup", ignore=shutil.ignore_patterns("index"))
    with closing(Store(copy)) as backup:
        graphs.edit(store, knowledge, "remove", 1)
        graphs.edit(backup, knowledge, "remove", 2)
        index.path(knowledge)
        shutil.copytree(store.folder / "index", backup.folder / "index")
        with closing(CypherIndex(backup)) as other:
            assert graphs.held(other.engine(knowledge)) == graphs.wanted(backup, knowledge)


def test_old_states_are_deleted_after_their_grace(index, store, knowledge, graphs):
    old = index.path(knowledge)
    os.utime(old.parent, (0, 0))
    graphs.edit(store, knowledge, "remove", 1)
    new = index.path(knowledge)
    assert old.exists()
    os.utime(old.parent, (0, 0))
    assert index.path(knowledge) == new
    assert not old.parent.exists()
    with closing(Ladybug(new, read_only=True)) as engine:
        assert engine.run(WORKS)["n"][0] == 59


CATCH_UP = """
import sys
from pathlib import Path
from emile.kg.cypher_index import CypherIndex
from emile.kg.rdf import Mapping
from emile.kg.sandbox import run_cypher
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
print(CypherIndex(Store(Path(sys.argv[1]))).path(Knowledge.load()))
"""


def test_a_writer_killed_midway_loses_nothing(index, store, knowledge, graphs):
    first = index.path(knowledge)
    graphs.edit(store, knowledge, "reread", 1)
    with subprocess.Popen([sys.executable, "-c", CATCH_UP, store.folder]) as writer:
        while writer.poll() is None and not (first.parents[1] / "draft" / "graph.lbug.wal").exists():
            time.sleep(0.001)
        writer.kill()
    assert writer.returncode == -signal.SIGKILL
    assert graphs.held(index.engine(knowledge)) == graphs.wanted(store, knowledge)


def test_two_processes_share_one_build(store):
    shutil.rmtree(store.folder / "index")
    writers = [subprocess.Popen([sys.executable, "-c", CATCH_UP, store.folder], stdout=subprocess.PIPE) for _ in "ab"]
    first, second = (writer.communicate()[0].strip() for writer in writers)
    assert first == second
    assert first.endswith(b"graph.lbug")
