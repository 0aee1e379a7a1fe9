import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import classed
from benchmarks.synthetic import fill
from emile.kg.rdf import Mapping
from emile.kg.sparql_reach import EVIDENCE, needs_evidence
from emile.kg.store import Store
from emile.ontology.prefixes import PREFIXES
from emile.ontology.triples import term

ROOT = Path(__file__).parents[2]


def both_graphs(store, knowledge):
    graphs = pyoxigraph.Store(), pyoxigraph.Store()
    for graph, evidence in zip(graphs, (True, False), strict=True):
        graph.bulk_extend(Mapping(store, knowledge, evidence).graph())
    return graphs


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Facets, figures and parts, on a vocabulary that is otherwise empty."""
    with closing(Store(tmp_path_factory.mktemp("classed"), create=True)) as store:
        (store.folder / "vocabulary").mkdir()
        (store.folder / "vocabulary" / "pack.toml").write_text('extends = "none"\n')
        return both_graphs(store, classed.furnish(store))


@pytest.fixture(scope="module")
def christian(knowledge, tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("christian"), create=True)) as store:
        fill(store, knowledge, 12)
        return both_graphs(store, knowledge)


def answer(graph, query):
    return Counter(tuple(map(str, row)) for row in graph.query(query, prefixes=PREFIXES))


def test_the_listed_names_are_those_of_all_that_is_left_out(small, christian):
    names = set()
    for whole, brief in (small, christian):
        named = [{quad for quad in graph if "_:" not in str(quad)} for graph in (whole, brief)]
        assert named[1] < named[0]
        names |= {(q.object if q.predicate == term("rdf:type") else q.predicate).value for q in named[0] - named[1]}
    assert names == EVIDENCE


@pytest.mark.parametrize(
    "pattern",
    [
        "?work emile:depicts icon:peter ; emile:title ?title",
        "?work a emile:Artwork FILTER (?year > 1500 && !BOUND(?x)) ?work emile:earliest ?year",
        "?work emile:showsSymbol/skos:broader* ?kind",
        "icon:dove skos:broader* ?kind . ?other skos:broader? icon:bird",
        'VALUES (?a ?b ?c) { (1 2 3) } ?work emile:title "emile:confidence" # ?s ?p ?o\n',
    ],
)
def test_an_everyday_query_needs_no_evidence(pattern):
    assert not needs_evidence(f"SELECT ?work ?a ?b (COUNT(*) * 2 AS ?n) {{ {pattern} }} GROUP BY ?work ?a ?b")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s ?p ?o }",
        "SELECT*{?s?p.5}",
        "SELECT * { ?s a _:class }",
        "SELECT * { ?s a emile:Artwork, ?class }",
        "DESCRIBE icon:peter",
        f"PREFIX e: <{PREFIXES['emile']}conf> SELECT * {{ ?s e:idence ?c }}",
        f"BASE <{PREFIXES['emile']}> SELECT * {{ ?s <#claims> ?c }}",
        f"SELECT * {{ ?s <{PREFIXES['emile']}\\u0063laims> ?c }}",
    ],
)
def test_any_doubt_means_the_whole_graph(query):
    assert needs_evidence(query)


def test_the_manual_and_the_starters_get_the_same_rows(christian):
    pages = (page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    queries = [query for page in pages for query in re.findall(r"```sparql\n(.*?)```", page, re.DOTALL)]
    queries += [path.read_text("utf-8") for path in (ROOT / "emile" / "web" / "starters").glob("*.rq")]
    brief = [re.sub(r"LIMIT \d+", "", query) for query in queries if not needs_evidence(query)]
    assert 5 < len(brief) < len(queries)
    for query in brief:
        assert answer(christian[0], query) == answer(christian[1], query), query


NODES = st.sampled_from(["?a", "?b", "[]", "_:n", "emile:Artwork", "emile:Claim", "[ ?p ?b ]", "[ emile:id ?b ]"])
STEPS = st.sampled_from(["a", "emile:id", "emile:hasFacet", "emile:hasPicture", "emile:claims", "emile:concept"])
PATHS = st.recursive(
    STEPS | st.builds("!{}".format, STEPS) | st.builds("!(^{})".format, STEPS),
    lambda path: (
        st.builds(str.format, st.sampled_from(["({})*", "({})?", "({})+", "^({})"]), path)
        | st.builds(str.format, st.sampled_from(["{}/{}", "{}|{}"]), path, path)
        | st.builds("{}*".format, STEPS)
    ),
    max_leaves=3,
)
VALUES = NODES | st.sampled_from(["true", "0.95", '"pixels"'])
TRIPLES = st.builds("{} {} {}".format, NODES, PATHS | st.just("?p"), VALUES)


@settings(max_examples=1500)
@given(TRIPLES, st.sampled_from(["", ", ?b", "; ?p ?b", "; a ?b", "FILTER (isIRI(?a)) ?a emile:id ?b"]))
def test_a_query_that_is_judged_brief_has_the_same_answer_there(small, triple, more):
    if not needs_evidence(query := f"SELECT (COUNT(*) AS ?n) {{ {triple} {more} }}"):
        assert answer(small[0], query) == answer(small[1], query)


def test_the_whole_graph_is_built_only_when_a_query_needs_it(library):
    index = library.folder / "index"
    assert len(library.sparql("SELECT ?work { ?work a emile:Artwork }")) == 5
    assert not (index / "oxigraph").exists()
    assert len(library.sparql("SELECT DISTINCT ?work { ?work emile:claims/emile:confidence ?c }")) == 5
    assert (index / "oxigraph").exists()
    library.review.accept("drawing-1.png", "peter")
    assert len(library.sparql("SELECT ?work { ?work emile:file 'drawing-1.png' ; emile:depicts icon:peter }")) == 1
