import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emile.kg import cypher_text, sandbox
from emile.kg.cypher_index import CypherIndex
from emile.kg.cypher_text import checked
from emile.kg.ladybug import Ladybug
from emile.kg.sandbox import Limits, run_cypher
from emile.kg.store import Store
from emile.ontology.errors import QueryError, UsageError

ENDLESS = "UNWIND range(1, 200000) AS a UNWIND range(1, 200000) AS b RETURN sum(a * b % 7)"


@pytest.fixture(scope="module")
def path(indexed_folder, knowledge):
    with closing(Store(indexed_folder)) as store:
        return CypherIndex(store).path(knowledge)


@pytest.fixture(scope="module")
def engine(path):
    with closing(Ladybug(path, read_only=True)) as engine:
        yield engine


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a:Artwork) WHERE a.title CONTAINS 'LOAD FROM x; CREATE (n)' RETURN a",
        'RETURN "it\\"s; CALL x()" // DELETE a',
        "/* COPY a TO 'b' */ RETURN 1;\n",
        "MATCH (call:Artwork) WHERE call.load IS NULL AND call.set IN [1] RETURN call.delete AS use ORDER BY use DESC",
        "WITH {create: 1, load: 2} AS merge WITH merge MATCH (a) RETURN merge.create, $set LIMIT 1",
        "MATCH (a) RETURN a.`LOAD FROM` AS `; CALL x()`",
        "call show_tables() return *",
        "CALL db.labels() YIELD label RETURN label",
        "MATCH (a) CALL (a) { MATCH (a)--(b) RETURN b } RETURN duration.between(date(), date())",
        "EXPLAIN OPTIONAL MATCH (é) RETURN é",
    ],
)
def test_keywords_in_strings_comments_and_names_are_not_refused(query):
    assert checked(query).text.strip()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (" // nothing\n;", "empty"),
        ("CREATE (:Artwork {id: 'x'})", "CREATE is refused"),
        ("MATCH (a) DETACH DELETE a", "DETACH is refused"),
        ("MATCH (a) SET a.title = 'x'", "SET is refused"),
        ("MATCH (a) FOREACH (x IN [1] | MERGE (b))", "FOREACH is refused"),
        ("LOAD FROM 'x.csv' RETURN *", "LOAD is refused"),
        ("WITH 1 AS a LIMIT 1lOaD/**/fRoM 'x.csv' RETURN *", "LOAD is refused"),
        ("WITH 1 AS a LOAD WITH HEADERS (b STRING) FROM 'x.csv' RETURN *", "LOAD is refused"),
        ("WITH '\\\\' AS a LOAD CSV FROM 'x' AS b RETURN b //'", "LOAD is refused"),
        ("WITH 1 AS a // x\rLOAD FROM 'x.csv' RETURN *", "LOAD is refused"),
        ("WITH 1 AS a LOAD\u180eFROM 'x.csv' RETURN *", "outside a string"),
        ("WITH 1 AS a \\u004cOAD CSV FROM 'x' AS b RETURN b", "outside a string"),
        ("WITH 1 AS `a\\u0060 LOAD CSV FROM 'x' AS \\u0060b` RETURN b", "backslash"),
        ("COPY (MATCH (a) RETURN a.id) TO 'x.csv'", "not 'COPY'"),
        ("PROFILE EXPORT DATABASE 'x'", "not 'EXPORT'"),
        ("INSTALL httpfs", "not 'INSTALL'"),
        ("CALL timeout=0", "CALL timeout is refused"),
        ("WITH 1 AS a CALL `read_csv_serial`('x.csv') RETURN *", "CALL read_csv_serial is refused"),
        ("CALL { CALL dbms . listConfig() }", "CALL dbms.listConfig is refused"),
        ("RETURN apoc.`cypher`.runFirstColumn('x', {})", r"runFirstColumn\(\) is refused"),
        ("RETURN [1, 2][0..apoc.x()]", r"apoc.x\(\) is refused"),
        ("RETURN 1; RETURN 2", "one query at a time"),
        ("RETURN 'open", "never closed"),
        ("RETURN ‘lily’", "straight quotes"),
    ],
)
def test_what_does_more_than_read_is_refused(query, cause):
    with pytest.raises(QueryError, match=cause):
        checked(query)


PIECES = ["'", '"', "`", "\\", "/*", "*/", "**/", "//", "\n", "\r", " ", "\\u0027", "LOAD FROM 'x'", ";", "a"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_the_guard_and_the_engine_agree_on_strings_and_comments(engine, text):
    literal = text.replace("\\", "\\\\").replace("'", "\\'")
    comment = text.replace("*/", "* /")
    query = f"RETURN '{literal}' AS a /* {comment}**/, 2 AS b /* */"
    assert engine.run(checked(query).text).to_numpy().tolist() == [[text, 2]]


@pytest.mark.parametrize(
    "query",
    [
        "LOAD FROM '{folder}/private.csv' RETURN *",
        "COPY (RETURN 1) TO '{folder}/out.csv'",
        "EXPORT DATABASE '{folder}/out'",
        "MATCH (a:Artwork) DETACH DELETE a",
    ],
)
def test_the_child_cannot_read_or_write_files_even_past_the_guard(path, tmp_path, monkeypatch, query):
    (tmp_path / "private.csv").write_text("a,b\n1,2\n")
    monkeypatch.setattr(cypher_text, "checked", lambda text: (text, set()))
    with pytest.raises(QueryError):
        run_cypher(path, query.format(folder=tmp_path))
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["private.csv"]


def test_a_parameter_never_becomes_part_of_the_text(path):
    value = '" LOAD FROM x "'
    assert run_cypher(path, 'RETURN "to_json($p)", $p', {"p": value}).to_numpy().tolist() == [["to_json($p)", value]]


def test_values_are_plain(path):
    query = """\ufeffMATCH p = (a:Artwork {id: $id})-[r:HAS_PICTURE]->(:Picture)\r
        RETURN a, r, p, {n: [sum(a.earliest)]} AS nested;"""
    [[node, edge, trail, nested]] = run_cypher(path, query, {"id": "work-000001", "spare": 1}).to_numpy().tolist()
    assert node.keys() == {"_label", "id", "title", "artist", "date", "earliest", "latest", "century", "file"}
    assert edge == {"_label": "HAS_PICTURE", "file": "work-000001.jpg", "position": 0}
    assert (trail["nodes"][0], trail["edges"]) == (node, [edge])
    assert repr(nested) == repr({"n": [node["earliest"]]})


def test_missing_values_and_empty_answers_keep_their_shape(path):
    assert repr(run_cypher(path, "UNWIND [1500, null] AS year RETURN year")["year"].tolist()) == "[1500, None]"
    empty = run_cypher(path, "MATCH (a:Artwork {id: 'none'}) RETURN a.id AS id, a.title AS title")
    assert (list(empty.columns), len(empty)) == (["id", "title"], 0)


@pytest.mark.parametrize(
    ("query", "parameters", "cause"),
    [
        ("MATCH (a:Painting) RETURN a", {}, "Painting does not exist"),
        ("RETURN 1 AS a UNION RETURN 1 AS a, 2 AS b", {}, "same columns"),
        ("RETURN $year", {}, r"needs a value for the parameter \$year"),
        ("RETURN $year", {"year": object()}, "parameters must be"),
        ("RETURN '\udcff'", {}, "not valid UTF-8"),
        pytest.param("RETURN 1" + " " * sandbox.LONGEST_QUERY, {}, "longer than", id="long"),
    ],
)
def test_an_error_gives_its_cause(path, query, parameters, cause):
    with pytest.raises(QueryError, match=cause):
        run_cypher(path, query, parameters)


@pytest.mark.parametrize(
    ("query", "limits", "cause"),
    [
        (ENDLESS, Limits(seconds=0.5), "more than 0.5 seconds"),
        ("RETURN size(range(1, 1000000000))", Limits(memory_mb=200), "more than 200 MB"),
        ("MATCH (a:Artwork) RETURN a.id", Limits(rows=59), "more than 59 rows"),
    ],
)
def test_a_query_stops_at_its_limits(path, query, limits, cause):
    with pytest.raises(QueryError, match=cause):
        run_cypher(path, query, limits=limits)
    assert len(run_cypher(path, "MATCH (a:Artwork) RETURN a.id", limits=Limits(rows=60))) == 60


@pytest.mark.parametrize("wrong", [{"seconds": 0}, {"seconds": float("nan")}, {"memory_mb": 1}, {"rows": 0}])
def test_senseless_limits_are_refused(wrong):
    with pytest.raises(UsageError):
        Limits(**wrong)


def test_a_crash_of_the_engine_is_an_error(path):
    earlier = set(psutil.Process().children())

    def crash():
        while not (children := set(psutil.Process().children()) - earlier):
            pass
        children.pop().kill()

    threading.Thread(target=crash, daemon=True).start()
    with pytest.raises(QueryError, match="crashed"):
        run_cypher(path, ENDLESS)


def test_importing_the_guard_and_the_client_loads_no_engine():
    code = "import sys, emile.kg.neo4j; assert not {'pandas', 'ladybug', 'neo4j', 'pyoxigraph'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
