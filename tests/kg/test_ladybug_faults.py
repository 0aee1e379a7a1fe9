"""Each wrong answer that some version of Ladybug is known to give, against the answer worked out from the record."""

from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emile.kg.cypher_index import CypherIndex
from emile.kg.ladybug import Ladybug
from emile.kg.ladybug_mends import AGGREGATES, mended
from emile.kg.sandbox import run_cypher
from emile.kg.store import Store
from emile.ontology.errors import QueryError

CENTURIES = "(SELECT (earliest + 99) / 100 AS century, * FROM artwork)"
BY_CENTURY = "MATCH (a:Artwork) WITH a.century AS century, count(*) AS n"
EVIDENCE = (
    "SELECT artwork, concept, channel FROM claim JOIN artwork_picture USING (artwork) "
    "JOIN observation USING (picture, concept) WHERE claim.asserted AND kind = 'figure'"
)
# The query, and its twin in SQL.
FAULTS = {
    "a filter on an edge before another edge (0.21.0 to 0.22.0)": (
        "MATCH (a:Artwork)-[e:CLAIMS]->(c:Concept)<-[:STATED]-(b:Artwork) "
        "WHERE a.century <> 16 AND e.confidence < 0.5 RETURN a.id, c.id, b.id",
        f"SELECT a.id, concept, s.artwork FROM {CENTURIES} a JOIN claim e ON e.artwork = a.id "
        "JOIN statement s USING (concept) WHERE century <> 16 AND e.confidence < 0.5",
    ),
    "a plain aggregate after one with DISTINCT": (
        "MATCH (a:Artwork) RETURN count(DISTINCT a.artist), a.century, count(*), max(a.earliest)",
        f"SELECT count(DISTINCT artist), century, count(*), max(earliest) FROM {CENTURIES} GROUP BY century",
    ),
    "the same in WITH": (
        "MATCH (a:Artwork) WITH a.century AS c, count(distinct a.artist) AS artists,count(a) AS `n` WHERE n > 0 "
        "RETURN c, artists, n",
        f"SELECT century, count(DISTINCT artist), count(*) FROM {CENTURIES} GROUP BY century",
    ),
    "a total that is renamed and used again": (
        f"{BY_CENTURY} RETURN century, n AS works, N * 2 AS twice",
        f"SELECT century, count(*), count(*) * 2 FROM {CENTURIES} GROUP BY century",
    ),
    "the same for what is computed from a total": (
        f"{BY_CENTURY} WITH century, n + 1 AS m RETURN DISTINCT century, (m) AS one, m AS other",
        f"SELECT century, count(*) + 1, count(*) + 1 FROM {CENTURIES} GROUP BY century",
    ),
    "a cycle through several edges between two nodes": (
        "MATCH (a:Artwork)-[:DEPICTS]->(c:Concept), (a)-[:HAS_PICTURE]->(:Picture)-[o:OBSERVED]->(c) "
        "RETURN a.id, c.id, o.channel",
        EVIDENCE,
    ),
    "the same with the node described again": (
        "MATCH (c:Concept)<-[:DEPICTS]-(a:Artwork)-[:HAS_PICTURE]->(:Picture)"
        "-[o:OBSERVED]->( c:Concept {kind: 'figure'}) "
        "WITH a, o, c.id AS figure OPTIONAL MATCH (a)-[:HAS_PICTURE]->(c:Picture) RETURN a.id, figure, o.channel",
        EVIDENCE,
    ),
}


@pytest.fixture(scope="module")
def record(indexed_folder):
    with closing(Store(indexed_folder)) as store:
        yield store


@pytest.fixture(scope="module")
def path(record, knowledge):
    return CypherIndex(record).path(knowledge)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_user_gets_the_right_rows(record, path, fault):
    cypher, sql = FAULTS[fault]
    assert Counter(map(tuple, run_cypher(path, cypher).to_numpy().tolist())) == Counter(record.rows(sql)) != {}


@settings(max_examples=8)
@given(st.integers(0, 20), st.integers(1, 9), st.sampled_from([sum, min, max]))
def test_an_aggregate_of_sorted_rows_is_right(record, path, skip, limit, aggregate):
    """0.19.1 to 0.22.0 skip the sorting."""
    years = record.column("SELECT earliest FROM artwork ORDER BY earliest DESC")
    query = (
        f"MATCH (a:Artwork) WITH a ORDER BY a.earliest DESC SKIP {skip} LIMIT {limit} "
        f"RETURN {aggregate.__name__}(a.earliest) AS answer"
    )
    assert run_cypher(path, query)["answer"][0] == aggregate(years[skip : skip + limit])


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("UNWIND [1, 1] AS x RETURN x AS a, x AS b UNION ALL RETURN 2 AS a, $n AS b", [[1, 1], [1, 1], [2, 3]]),
        ("UNWIND [1, 3] AS x RETURN x AS a, x AS b union RETURN $n AS a, 3 AS b", [[1, 1], [3, 3]]),
        ("RETURN ' UNION RETURN ' AS a", [[" UNION RETURN "]]),
    ],
)
def test_a_union_keeps_its_columns_apart(path, query, rows):
    assert run_cypher(path, query, {"n": 3}).to_numpy().tolist() == rows


def test_moved_columns_come_back_in_their_places(path):
    query = "UNWIND [7, 7] AS x WITH x, x + 1 AS y RETURN *, count(DISTINCT x) AS kinds, count(*) AS n"
    assert [*run_cypher(path, query).iloc[0].items()] == [("x", 7), ("y", 8), ("kinds", 1), ("n", 2)]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("MATCH (a:Artwork) RETURN a.century, count(DISTINCT a.artist) / count(*)", "name each in a WITH"),
        ("RETURN 1 AS a UNION RETURN 2 AS a UNION ALL RETURN 3 AS a", "not by both"),
        ("RETURN 1 AS a UNION", "each side"),
    ],
)
def test_what_cannot_be_mended_is_refused(query, cause):
    with pytest.raises(QueryError, match=cause):
        mended(query)


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a) RETURN count(DISTINCT a.artist) / count(*), 'count(DISTINCT a), sum(b)' + min(a.id)",
        "MATCH (a) WHERE a.title STARTS WITH 'x' WITH a, count(*) AS limit RETURN a.union, limit AS n ORDER BY n",
        "MATCH (a)-[:DEPICTS]->(c)\nRETURN c.id,\n  count(*), count(DISTINCT a)",
        "EXPLAIN RETURN 1 AS a UNION RETURN 2 AS a",
        "WITH , RETURN }",
    ],
)
def test_other_queries_are_left_as_they_are(query):
    assert mended(query) == ([(query, query, [])], False)


def test_no_aggregate_is_overlooked():
    with closing(Ladybug()) as engine:
        names = engine.run("CALL show_functions() WHERE type = 'AGGREGATE FUNCTION' RETURN lower(name) AS name")["name"]
    assert {"sum"} < set(names) <= AGGREGATES
