import subprocess
import sys
from contextlib import closing

import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.kg.oxigraph import snapshot
from emile.kg.sandbox import Limits, run_sparql
from emile.kg.sparql_text import checked
from emile.kg.store import Store
from emile.ontology.errors import QueryError


@pytest.fixture(scope="module")
def folder(indexed_folder, knowledge):
    with closing(Store(indexed_folder)) as store:
        return snapshot(store, knowledge)


def rows(*arguments):
    return run_sparql(*arguments).to_numpy(object).tolist()


def test_a_selection_has_plain_values(folder):
    query = 'SELECT * { VALUES (?a ?b ?c ?d ?e ?f ?g) { (1 1.5 true "lis"@fr icon:lily UNDEF "x"^^xsd:integer) } }'
    assert repr(rows(folder, query)) == repr([[1, 1.5, True, "lis", "urn:emile:christian:lily", None, "x"]])


def test_every_form_gives_a_table(folder):
    assert run_sparql(folder, 'ASK { ?a emile:id "work-000001" }').to_dict("list") == {"answer": [True]}
    built = run_sparql(folder, "CONSTRUCT { icon:lily rdf:value ?id } { icon:lily emile:id ?id }")
    assert (list(built.columns), built["object"].tolist()) == (["subject", "predicate", "object"], ["lily"])
    assert "lily" in run_sparql(folder, "\ufeffDESCRIBE icon:lily")["object"].tolist()


def test_parameters_replace_variables_wherever_they_stand(folder):
    query = """SELECT ?id (COUNT(*) AS ?n) ("?id" AS ?text) {
        { SELECT ?c ?id { ?c emile:id $id } }
        FILTER (BOUND(?id) && ?c IN ($among) && 0<$least&&2>1)
    } GROUP BY ?id ORDER BY ?id LIMIT $limit"""
    among = [pyoxigraph.NamedNode("urn:emile:christian:lily"), "other"]
    assert rows(folder, query, {"id": "lily", "among": among, "least": 0.5, "limit": 3}) == [["lily", 1, "?id"]]


@given(
    st.text()
    | st.sampled_from(['" } SERVICE <x:y> { #', "\\", '"""', "\\u0022"])
    | st.booleans()
    | st.integers(-99, 99)
)
def test_a_parameter_stays_a_value(value):
    [[found]] = pyoxigraph.Store().query(checked("SELECT ?v { BIND ($value AS ?v) }", {"value": value}))
    assert found == pyoxigraph.Literal(value)


def test_keywords_in_strings_comments_iris_and_names_are_not_refused(folder):
    query = """PREFIX service: <urn:SERVICE#load/> # SERVICE <x> {}
        SELECT ?service ?b ?c { BIND (service:delete AS ?service) BIND ('''a ' SERVICE''' AS ?b)
        BIND ("INSERT"@en-service AS ?c) }"""
    assert rows(folder, query) == [["urn:SERVICE#load/delete", "a ' SERVICE", "INSERT"]]


SERVICES = [
    "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
    "SELECT * { sErViCeSILENT<URL>{ ?s ?p ?o } }",
    "PREFIX : <URL> SELECT * { SERVICE:x { ?s ?p ?o } }",
    "PREFIX : <URL> PREFIX trueService: <x:y> SELECT * { {} UNION { ?s ?p trueSERVICE:x { ?a ?b ?c } } }",
    "PREFIX : <URL> SELECT * { FILTER(1<2)SERVICE:x#>\n{ ?s ?p ?o } }",
    "SELECT * { \\u0053ERVICE <URL> { ?s ?p ?o } }",
    "LOAD <URL>",
]


@pytest.mark.parametrize("query", SERVICES)
def test_no_query_reaches_the_network(folder, listener, query):
    with pytest.raises(QueryError, match=r"refused|not valid SPARQL"):
        run_sparql(folder, query.replace("URL", listener.url))
    assert listener.paths == []


def test_unguarded_a_disguised_service_would_get_through(listener):
    run = "import sys, pyoxigraph; list(pyoxigraph.Store().query(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", run, SERVICES[4].replace("URL", listener.url)], capture_output=True)
    assert listener.paths == ["/x"]


def test_from_loads_nothing(folder, listener, tmp_path):
    (file := tmp_path / "private.ttl").write_text("<x:a> <x:b> <x:c> .")
    assert rows(folder, f"SELECT * FROM <{file.as_uri()}> FROM <{listener.url}> {{ ?s ?p ?o }}") == []
    assert listener.paths == []


@pytest.mark.parametrize(
    ("query", "parameters", "limits", "cause"),
    [
        ("# nothing", {}, Limits(), "empty"),
        ("DELETE WHERE { ?s ?p ?o }", {}, Limits(), "DELETE is refused"),
        ("SELECT * {\n?s ?p }", {}, Limits(), "not valid SPARQL: error at 2:"),
        ("SELECT * { ?s ?p ?o }", {"typo": 1}, Limits(), r"no variable \$typo"),
        ("SELECT * { ?s ?p ?o }", {"o": None}, Limits(), "parameter o must be"),
        ("SELECT * { ?s ?p ?o }", {}, Limits(rows=10), "more than 10 rows"),
        ("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }", {}, Limits(seconds=0.5), "0.5 seconds"),
        ("SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?c ?f", {}, Limits(memory_mb=128), "128 MB"),
    ],
)
def test_an_error_gives_its_cause(folder, query, parameters, limits, cause):
    with pytest.raises(QueryError, match=cause):
        run_sparql(folder, query, parameters, limits)
