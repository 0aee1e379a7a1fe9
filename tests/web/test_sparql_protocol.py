import pytest
import rdflib
import SPARQLWrapper as wrapper

from emile.web.protocol import MEDIA_TYPES, negotiated

TITLE = 'SELECT ?title ?year WHERE { ?work emile:id "drawing-4" ; emile:title ?title ; emile:earliest ?year }'
GRAPH = 'CONSTRUCT WHERE { ?work emile:id "drawing-4" ; emile:title ?title }'


def ask(site, query, format, method=wrapper.GET, form=wrapper.URLENCODED):
    endpoint = wrapper.SPARQLWrapper(f"{site}/sparql", returnFormat=format)
    endpoint.setQuery(query)
    endpoint.setMethod(method)
    endpoint.setRequestMethod(form)
    return endpoint.queryAndConvert()


@pytest.mark.parametrize(
    ("method", "form"),
    [(wrapper.GET, wrapper.URLENCODED), (wrapper.POST, wrapper.URLENCODED), (wrapper.POST, wrapper.POSTDIRECTLY)],
)
def test_the_three_ways_to_send_a_query(site, method, form):
    [row] = ask(site, TITLE + " # é & +", wrapper.JSON, method, form)["results"]["bindings"]
    assert row["title"] == {"type": "literal", "value": "Saint Peter"}
    assert row["year"] == {"type": "literal", "value": "1590", "datatype": str(rdflib.XSD.integer)}


def test_formats_of_solutions(site):
    assert ask(site, TITLE, wrapper.XML).getElementsByTagName("literal")[0].firstChild.data == "Saint Peter"
    assert ask(site, TITLE, wrapper.CSV) == b"title,year\r\nSaint Peter,1590\r\n"
    assert ask(site, TITLE, wrapper.TSV) == b'?title\t?year\n"Saint Peter"\t1590\n'
    assert ask(site, "ASK { ?work emile:depicts icon:peter }", wrapper.JSON)["boolean"] is True


@pytest.mark.parametrize("format", [wrapper.XML, wrapper.TURTLE, wrapper.JSONLD])
def test_formats_of_graphs(site, format):
    graph = ask(site, GRAPH, format)
    graph = rdflib.Graph().parse(data=graph, format="turtle") if isinstance(graph, bytes) else graph
    assert {str(value) for value in graph.objects()} == {"drawing-4", "Saint Peter"}


def test_describe_and_datasets(client):
    assert "lily" in client.get("/sparql", params={"query": "DESCRIBE icon:lily"}).text
    elsewhere = client.get("/sparql", params={"query": TITLE, "default-graph-uri": "urn:nothing"})
    assert elsewhere.json()["results"]["bindings"] == []


def test_no_cell_is_a_formula_and_tsv_stays_exact(client):
    query = {"query": r'SELECT * { VALUES (?a ?b) { ("=1+1" "x\t\"=2") ("\t@A1" -3) } }'}
    csv, tsv = (client.get("/sparql", params=query, headers={"Accept": a}) for a in MEDIA_TYPES["solutions"][2:4])
    assert csv.text == 'a,b\r\n\'=1+1,"x\t""=2"\r\n\'\t@A1,-3\r\n'
    assert tsv.text == '?a\t?b\n"\\u003D1+1"\t"x\\t\\"=2"\n"\\t@A1"\t-3\n'
    assert next(iter(rdflib.Graph().parse(data=f"<a:s> <a:p> {tsv.text.split()[2]} .").objects())).value == "=1+1"


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ({"data": {"update": "CLEAR ALL"}}, 403, "only reads"),
        ({"content": "CLEAR ALL", "headers": {"Content-Type": "application/sparql-update"}}, 403, "only reads"),
        ({"data": {"query": "DELETE WHERE { ?s ?p ?o }"}}, 400, "DELETE is refused"),
        ({"data": {"query": "ASK { SERVICE <urn:other> {} }"}}, 400, "SERVICE is refused"),
        ({"data": {"query": "SELECT"}}, 400, "not valid SPARQL"),
        ({"data": {"query": ["ASK {}", "ASK {}"]}}, 400, "exactly one"),
        ({"content": b"\xff", "headers": {"Content-Type": "application/sparql-query"}}, 400, "UTF-8"),
        ({"json": {"query": "ASK {}"}}, 415, "application/sparql-query"),
        ({"data": {"query": GRAPH}, "headers": {"Accept": "text/csv"}}, 406, "text/turtle"),
    ],
)
def test_refusals_say_why(client, request_, status, words):
    answer = client.post("/sparql", **request_)
    assert answer.status_code == status and words in answer.text


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", "application/sparql-results+json"),
        ("*/*, TEXT/CSV", "text/csv"),
        ("text/*;q=0.5, text/csv; q=0", "text/tab-separated-values"),
        ("application/json;q=0.2, application/sparql-results+xml;q=0.9", "application/sparql-results+xml"),
        ("image/png", None),
    ],
)
def test_negotiation(accept, chosen):
    assert negotiated(accept, MEDIA_TYPES["solutions"]) == chosen
