import shutil
import socket
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from benchmarks import classed
from benchmarks.synthetic import fill
from emile.kg import cypher_text, neo4j_sync
from emile.kg.cypher_index import CypherIndex
from emile.kg.neo4j import Neo4j, Neo4jError
from emile.kg.neo4j_sync import Synced
from emile.kg.postings import postings
from emile.kg.sandbox import Limits, run_cypher
from emile.kg.store import Store
from emile.kg.workbench import Workbench
from emile.ontology.errors import QueryError, UsageError
from emile.ontology.values import Kind
from emile.queries import linking
from emile.queries.files import FOLDER, query_text
from emile.queries.scoring import terms


@pytest.fixture
def server(neo4j_server, store, knowledge):
    neo4j_server.sync(store, knowledge, replace=True)
    return neo4j_server


def write(server, query):
    server.transact(lambda transaction: transaction.run(query).consume())


def test_without_an_address_there_is_no_server(monkeypatch):
    monkeypatch.setenv("EMILE_NEO4J_URI", " ")
    assert Neo4j.from_environment() is None


@pytest.mark.parametrize(
    "address",
    ["bolt://neo4j:secret@127.0.0.1", "neo4j:secret", "neo4j://127.0.0.1?password=secret", "http://127.0.0.1/secret"],
)
def test_a_password_in_the_address_is_refused_and_not_repeated(address):
    with pytest.raises(UsageError) as refusal:
        Neo4j.from_environment(address)
    assert "secret" not in str(refusal.value)
    assert refusal.value.__context__ is None


def test_a_routing_policy_stays_in_the_address():
    with closing(Neo4j("neo4j://127.0.0.1:1?policy=eu", None)) as server:  # nothing is sent
        assert server.address == "neo4j://127.0.0.1:1?policy=eu"


def test_an_absent_server_is_named():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        with closing(Neo4j(address, "secret")) as server, pytest.raises(Neo4jError, match=f"reach .*{address}"):
            server.run("RETURN 1")


def test_the_environment_gives_the_login(neo4j_login, store, knowledge, monkeypatch):
    address, password = neo4j_login
    monkeypatch.setenv("EMILE_NEO4J_URI", address)
    for given_password, cause in (("", "asks for a password"), ("not-this-one", "refused the password")):
        monkeypatch.setenv("EMILE_NEO4J_PASSWORD", given_password)
        with closing(Neo4j.from_environment()) as server, pytest.raises(Neo4jError, match=cause) as refusal:
            server.run_guarded("RETURN 1")
        assert "not-this-one" not in str(refusal.value)
    monkeypatch.setenv("EMILE_NEO4J_PASSWORD", password)
    with closing(Neo4j.from_environment()) as server:
        server.sync(store, knowledge, replace=True)
    assert not any(password.encode() in file.read_bytes() for file in store.folder.rglob("*") if file.is_file())
    monkeypatch.setenv("EMILE_NEO4J_DATABASE", "absent")
    with closing(Neo4j.from_environment()) as server, pytest.raises(Neo4jError, match="absent"):
        server.run("RETURN 1")


def test_the_server_reports_no_usage(neo4j_server):
    found = neo4j_server.run("SHOW SETTINGS 'dbms.usage_report.enabled', 'server.bolt.telemetry.enabled'")
    assert found["value"].tolist() == ["false", "false"]


def test_only_what_changed_is_written(server, store, knowledge, graphs):
    assert server.sync(store, knowledge) == Synced()
    for edit, number in (("retitle", 1), ("remove", 2), ("add", 3)):
        graphs.edit(store, knowledge, edit, number)
    progress = []
    assert server.sync(store, knowledge, lambda *step: progress.append(step)) == Synced(2, 1, 1, 1)
    assert progress[-1] == (3, 3)
    assert graphs.held(server) == graphs.wanted(store, knowledge)


NO_SYNTHETIC_ANSWER = {"questions/catalogue_disagrees.cypher", "questions/overruled.cypher"}
EDITS = ["add", "remove", "retitle", "reread", "share", "unshare", "decide"]


@settings(max_examples=3, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 5)), min_size=1, max_size=4), max_size=3))
@example([[("share", 0)], [("reread", 1)], [("remove", 1), ("decide", 0)], [("unshare", 0), ("add", 1)]])
def test_any_syncs_leave_the_record(server, synthetic_folder, tmp_path_factory, knowledge, graphs, steps):
    """Each example starts from a copy, as after restoring a backup."""
    with closing(Store(shutil.copytree(synthetic_folder, tmp_path_factory.mktemp("edited") / "library"))) as store:
        server.sync(store, knowledge)
        for step in steps:
            for edit, number in step:
                graphs.edit(store, knowledge, edit, number)
            server.sync(store, knowledge)
        assert graphs.held(server) == graphs.wanted(store, knowledge)


def interrupt(done, total):
    raise KeyboardInterrupt


def test_an_interrupted_sync_goes_on_where_it_stopped(server, store, knowledge, graphs, monkeypatch):
    monkeypatch.setattr(neo4j_sync, "BATCH", 2)
    fill(store, knowledge, 12, first=60)
    with pytest.raises(KeyboardInterrupt):
        server.sync(store, knowledge, interrupt)
    assert server.sync(store, knowledge) == Synced(artworks=12, pictures=12 - 2 * neo4j_sync.WRITERS)
    assert graphs.held(server) == graphs.wanted(store, knowledge)


def test_a_backup_restored_after_an_interrupted_sync_is_noticed(server, store, synthetic_folder, knowledge, tmp_path):
    fill(store, knowledge, 1, first=60)
    with pytest.raises(KeyboardInterrupt):
        server.sync(store, knowledge, interrupt)
    with closing(Store(shutil.copytree(synthetic_folder, tmp_path / "backup"))) as backup:
        assert server.sync(backup, knowledge) == Synced(removed_pictures=1)


def test_a_sync_stops_when_another_takes_over(server, store, synthetic_folder, knowledge, graphs, tmp_path):
    fill(store, knowledge, 1, first=60)
    with closing(Store(shutil.copytree(synthetic_folder, tmp_path / "copy"))) as twin:
        with pytest.raises(Neo4jError, match="another sync"):
            server.sync(store, knowledge, lambda *_: server.sync(twin, knowledge))
        assert graphs.held(server) == graphs.wanted(twin, knowledge)


def test_other_knowledge_rewrites_no_artwork(server, store, knowledge, graphs):
    vocabulary = copy(knowledge.vocabulary)
    vocabulary.meanings = vocabulary.meanings[:-3]
    weights = replace(knowledge.weights, offsets={"virgin_mary prior": 3.0})
    other = replace(knowledge, vocabulary=vocabulary, weights=weights, version="other")
    assert server.sync(store, other) == Synced()
    assert graphs.held(server) == graphs.wanted(store, other)


def test_another_library_needs_replace(server, store, knowledge, graphs, tmp_path):
    with closing(Store(tmp_path / "other", create=True)) as other:
        fill(other, knowledge, 2, first=60)
        with pytest.raises(UsageError, match="holds another library"):
            server.sync(other, knowledge)
        assert server.sync(store, knowledge) == Synced()
        assert server.sync(other, knowledge, replace=True) == Synced(2, 2, 60, 60)
        assert graphs.held(server) == graphs.wanted(other, knowledge)


def test_other_peoples_data_is_left_alone(server, store, knowledge, graphs, request):
    theirs = """MATCH (a)-[r]->(b) WHERE r.theirs
        RETURN elementId(r) AS edge, a.id AS a, a.note AS note, b.id AS b ORDER BY edge"""
    request.addfinalizer(lambda: write(server, "MATCH ()-[r]->() WHERE r.theirs DELETE r"))
    request.addfinalizer(lambda: write(server, "MATCH (n:Artwork) WHERE n._emile IS NULL DETACH DELETE n"))
    request.addfinalizer(lambda: write(server, "MATCH (n:Artwork) REMOVE n.note"))
    write(
        server,
        """MATCH (a:Artwork {id: 'work-000001'}), (c:Concept {id: 'lily'})
        SET a.note = 'cleaned' CREATE (twin:Artwork {id: a.id, title: 'Mine'})-[:CLAIMS {theirs: true}]->(c),
        (a)-[:DEPICTS {theirs: true}]->(c), (twin)-[:COPY_OF {theirs: true}]->(a)""",
    )
    before = server.run(theirs)
    titles = "MATCH (a:Artwork {id: 'work-000001'}) RETURN a.title AS title"
    for edit, count in (("retitle", 2), ("remove", 1), ("add", 2)):
        graphs.edit(store, knowledge, edit, 1)
        server.sync(store, knowledge)
        assert server.run(theirs).equals(before)
        found = server.run(titles)["title"].tolist()
        assert ("Mine" in found, len(found)) == (True, count)
    assert len(server.run("MATCH (:Artwork)-[:COPY_OF]->(a:Artwork)-[:HAS_PICTURE]->() RETURN a.id")) == 1


@pytest.fixture(scope="module")
def index(indexed_folder):
    with closing(Store(indexed_folder)) as store, closing(CypherIndex(store)) as index:
        yield index


@pytest.fixture(scope="module")
def reviewed(synthetic_folder, graphs, tmp_path_factory):
    """A library with facets, parts and decisions, whose Ladybug index was caught up and not built afresh."""
    folder = shutil.copytree(synthetic_folder, tmp_path_factory.mktemp("reviewed") / "library")
    with closing(Store(folder)) as store, closing(CypherIndex(store)) as index:
        with store.writing():  # so that some figures appear together, whatever the weights
            store.sql.execute("UPDATE claim SET asserted = 1 WHERE kind = 'figure' AND artwork = 'work-000004'")
        classed.write_models(folder)
        index.path(knowledge := classed.knowledge_of(store))
        classed.add_works(store, knowledge)
        for edit, number in (("decide", 4), ("decide", 5), ("share", 1), ("remove", 7), ("add", 8)):
            graphs.edit(store, knowledge, edit, number)
        yield store, knowledge, index.engine(knowledge)


def settled(value):
    """Engines differ in the order of a collected list, in the type of a sum and in the last bits of one."""
    if isinstance(value, dict):
        return sorted((key, settled(item)) for key, item in value.items())
    if isinstance(value, list):
        return sorted(map(settled, value), key=repr)
    if value is None or value != value:
        return None
    return value if isinstance(value, str | bool) else round(float(value) + 1e-11, 5)


@pytest.mark.parametrize("name", sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.cypher")))
def test_a_built_in_query_gives_the_same_rows_on_both_engines(neo4j_server, reviewed, name):
    store, knowledge, ladybug = reviewed
    neo4j_server.sync(store, knowledge, replace=True)

    def commonest(edge):
        query = f"MATCH ()-[:{edge}]->(c:Concept) RETURN c.id AS id, count(*) AS n ORDER BY n DESC, id LIMIT 2"
        return ladybug.run(query)["id"].tolist()

    symbols, figures = commonest("SHOWS_SYMBOL"), commonest("DEPICTS")
    values = {
        "limit": 10_000, "least": 0.05, "works": 2, "doubt": 0.9, "sure": 0.1,
        "backdrop": 0.5, "kindred": 0.25, "scene": 16.0, **linking.lists(knowledge.vocabulary),
        "artist": ["Master 1", "Master 2"], "symbol": symbols[0], "other": symbols[1],
        "left": symbols[0], "right": symbols[1], "concept": symbols[0], "facet": "sort", "part": "duck.body",
        "figure": figures[0] if name.startswith("questions/") else 4.0,
    }  # fmt: skip
    rows = 0
    text, needed = cypher_text.checked(query_text(name))
    for case in (
        {"artwork": "work-000003", "kind": "scene"},
        {"artwork": "work-000001", "kind": "figure"},
        {"artwork": "page", "kind": "figure", "concept": "who.man"},
    ):
        parameters = {key: (values | case)[key] for key in needed}
        ours, theirs = (engine.run(text, parameters) for engine in (ladybug, neo4j_server))
        assert list(ours.columns) == list(theirs.columns)
        assert settled(ours.to_dict("records")) == settled(theirs.to_dict("records"))
        rows += len(ours)
    assert rows or name in NO_SYNTHETIC_ANSWER


def test_the_quicker_forms_of_scoring_and_linking_run_there_too(neo4j_server, reviewed):
    store, knowledge, ladybug = reviewed
    neo4j_server.sync(store, knowledge, replace=True)
    claims = postings(store)
    related = partial(linking.quickly_related, Workbench(store, knowledge, claims.rarity), claims, knowledge.vocabulary)
    for ask in (
        lambda graph: terms(graph, Kind.SCENE, "work-000003"),
        lambda graph: terms(graph, Kind.FIGURE, "work-000003"),
        lambda graph: related("work-000003", server=graph),
        lambda graph: related("work-000003", "pose", server=graph),
    ):
        assert settled(ask(neo4j_server).to_dict("records")) == settled(ask(ladybug).to_dict("records")) != []


def test_a_users_query_gives_the_same_plain_values_on_both_engines(server, index, knowledge):
    query = """MATCH p = (a:Artwork {id: $id})-[r:HAS_PICTURE]->(:Picture) /* **/
        RETURN a, r, p, [{year: a.earliest}] AS nested, '\\u0027 LOAD CSV //' AS text"""
    parameters = {"id": "work-000001"}
    found = server.run_guarded(query, parameters).to_dict("records")
    assert found == run_cypher(index.path(knowledge), query, parameters).to_dict("records")
    assert found[0]["text"] == "' LOAD CSV //"


@pytest.mark.parametrize(
    ("query", "limits", "cause"),
    [
        ("LOAD CSV FROM 'URL' AS row RETURN row", Limits(), "LOAD is refused"),
        ("WITH '\\u0027 AS a LOAD CSV FROM \"URL\" AS b RETURN b //'", Limits(), "WITH"),
        ("RETURN nothing", Limits(), "not defined"),
        ("MATCH (a:Artwork) RETURN a.id", Limits(rows=5), "more than 5 rows"),
        ("MATCH (a), (b), (c), (d) WHERE a.id + b.id = c.id + d.id + rand() RETURN 1", Limits(seconds=1), "1 seconds"),
    ],
)
def test_a_users_query_is_guarded_there_too(server, listener, query, limits, cause):
    with pytest.raises(QueryError, match=cause):
        server.run_guarded(query.replace("URL", listener.url), limits=limits)
    assert listener.paths == []


def test_the_server_refuses_a_write_even_past_the_guard(server, monkeypatch):
    monkeypatch.setattr(cypher_text, "checked", lambda text: (text, set()))
    with pytest.raises(QueryError, match="read access mode"):
        server.run_guarded("MATCH (a:Artwork) DETACH DELETE a")
