import json
from contextlib import closing

import pyshacl
import pytest
import rdflib
from pyoxigraph import NamedNode

from emile.kg.captions import Captioner
from emile.kg.exports import FORMATS
from emile.kg.rdf import Mapping
from emile.kg.store import Store
from emile.loaders.linked_art import is_linked_art
from emile.ontology.prefixes import PREFIXES
from emile.ontology.triples import SCHEMA, SHAPES

EMILE, ICON, CRM = (rdflib.Namespace(PREFIXES[prefix]) for prefix in ("emile", "icon", "crm"))
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


@pytest.fixture(scope="module")
def turtle(rich_folder, exported):
    with closing(Store(rich_folder)) as store:
        return rdflib.Graph().parse(data=exported(store, "turtle"), format="turtle")


def work_of(graph, id_):
    return graph.value(predicate=EMILE.id, object=rdflib.Literal(id_))


@pytest.mark.parametrize(("format", "syntax"), [("nquads", "nquads"), ("jsonld", "json-ld")])
def test_rdflib_reads_the_same_triples_from_every_syntax(rich, exported, turtle, format, syntax):
    dataset = rdflib.Dataset().parse(data=exported(rich, format), format=syntax)
    assert {quad[:3] for quad in dataset.quads()} == set(turtle)


def test_an_export_passes_the_shapes(turtle):
    conforms, _, report = pyshacl.validate(turtle, shacl_graph=str(SHAPES))
    assert conforms, report


def test_the_shapes_catch_a_candidate_stated_as_a_fact_and_a_bad_confidence(turtle, odd):
    graph, work = turtle + rdflib.Graph(), work_of(turtle, odd)
    graph.add((work, EMILE.depicts, ICON.paul))
    graph.set((graph.value(work, EMILE.claims), EMILE.confidence, rdflib.Literal(1.5)))
    focus = [str(work), *map(str, graph.objects(work, EMILE.claims))]
    report = pyshacl.validate(graph, shacl_graph=str(SHAPES), focus_nodes=focus)[2]
    assert "Results (2)" in report
    assert "Only an asserted claim" in report
    assert "MaxInclusive" in report


def test_only_what_is_asserted_is_a_plain_fact(turtle, odd):
    work = work_of(turtle, odd)
    visual = turtle.value(work, CRM.P65_shows_visual_item)
    assert {ICON.paul, ICON.sword} < set(turtle.objects(work, EMILE.claims / EMILE.concept))
    assert set(turtle.objects(work, EMILE.depicts)) == set(turtle.objects(visual, CRM.P138_represents)) == {ICON.peter}
    assert set(turtle.objects(work, EMILE.showsSymbol)) == {ICON["keys"], ICON.lamb, ICON.lily}


def test_the_schema_declares_every_term_in_use(rich, knowledge, turtle):
    quads = list(Mapping(rich, knowledge).graph())
    used = {quad.predicate.value for quad in quads} | set(map(str, turtle.predicates()))
    used |= set(map(str, turtle.objects(None, rdflib.RDF.type)))
    declared = set(map(str, rdflib.Graph().parse(SCHEMA).subjects()))
    assert {
        iri for iri in used - declared if not iri.startswith((PREFIXES["rdf"], PREFIXES["rdfs"], PREFIXES["owl"]))
    } == set()


def test_the_index_leaves_out_what_is_bulky_or_deleted(rich, knowledge):
    text = "\n".join(map(str, Mapping(rich, knowledge).graph()))
    assert "[0.2, 0.3]" not in text
    assert "^^<http://www.w3.org/2001/XMLSchema#base64Binary>" not in text
    assert "since_deleted" not in text


def test_linked_art_states_what_is_asserted(rich, exported, odd, vocabulary):
    records = json.loads(exported(rich, "linked-art"))
    assert len(records) == 5
    assert all(is_linked_art(record) and NamedNode(record["id"]) for record in records)
    [record] = [record for record in records if record["_label"] == odd]
    [visual] = record["shows"]
    assert visual["represents"] == [{"id": vocabulary["peter"].iri, "type": "Type", "_label": "Saint Peter"}]
    assert {item["_label"] for item in visual["represents_instance_of_type"]} == {"keys", "lamb", "lily", "praying"}
    assert vocabulary["peter"].iconclass_iri in [item["id"] for item in visual["about"]]
    assert record["produced_by"]["timespan"]["begin_of_the_begin"] == "-0050-01-01T00:00:00Z"
    front, back = (item["digitally_shown_by"][0] for item in record["representation"])
    assert front["access_point"][0]["id"] == "https://example.org/a%20b.jpg"
    assert "access_point" not in back


def test_w3c_annotations_have_regions_in_percent(rich, exported, vocabulary):
    items = json.loads(exported(rich, "annotations"))["first"]["items"]
    assert len({NamedNode(item["id"]) for item in items}) == len(items)
    items = [item for item in items if item["motivation"] != "describing"]
    front = [item for item in items if item["target"]["source"]["id"] == "https://example.org/a%20b.jpg"]
    regions = {item["body"][1]["source"]: item["target"].get("selector", {}).get("value") for item in front}
    assert regions == {
        vocabulary["peter"].iri: None,
        vocabulary["lily"].iri: None,
        vocabulary["keys"].iri: "xywh=percent:10,20,20,30",
        vocabulary["person"].iri: "xywh=percent:5,10,45,80",
        vocabulary["praying"].iri: "xywh=percent:5,10,45,80",
    }


def test_iiif_regions_are_on_the_canvas_or_else_in_pixels(rich, exported):
    pages = {page["label"]["none"][0]: page["items"] for page in json.loads(exported(rich, "iiif"))}
    front = {item["body"][0]["value"]: item["target"] for item in pages["+a b.jpg"]}
    assert front["keys"] == "https://example.org/c/1#xywh=400,1000,800,1500"
    assert front["Saint Peter"] == "https://example.org/c/1"
    assert "sword" not in front
    back = [item["target"] for item in pages["back.jpg"]]
    assert back == [f"https://example.org/art/picture/{'b' * 64}#xywh=400,500,400,500"]


def test_iiif_ids_are_web_addresses_whatever_the_base_iri(store, exported):
    assert store.base_iri.startswith("urn:")
    pages = json.loads(exported(store, "iiif"))
    ids = [node["id"] for page in pages for node in (page, *page["items"])]
    assert all(id_.startswith(f"https://emile.invalid/{store.id}/artwork/") for id_ in ids)
    assert len(set(ids)) == len(ids) > len(pages)


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"csv"}))
def test_every_format_with_a_row_for_a_work_has_its_caption(rich, exported, vocabulary, odd, format):
    caption, text = Captioner(vocabulary).caption(rich, odd), exported(rich, format).decode()
    assert caption.alt.startswith("Saint Peter")
    assert caption.alt in text
    assert caption.label in text or format == "graphml"


@pytest.mark.parametrize("format", ["linked-art", "iiif"])
def test_an_empty_library_gives_an_empty_list(new_library, exported, format):
    assert json.loads(exported(new_library(), format)) == []
