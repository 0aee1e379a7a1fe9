import csv
import io
import json
from contextlib import closing
from xml.etree import ElementTree

import networkx
import pyoxigraph
import pyshacl
import pytest
import rdflib

from benchmarks import classed
from emile.kg import own_models
from emile.kg.artworks import View, get_claims, put_claims
from emile.kg.exports.selectors import canvas_frame
from emile.kg.importing import import_rdf
from emile.kg.rdf import Mapping
from emile.kg.store import Store
from emile.ontology.errors import InputError
from emile.ontology.prefixes import PREFIXES
from emile.ontology.triples import SCHEMA, SHAPES
from emile.ontology.values import Box
from emile.queries.concluding import conclude

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("classed"), create=True, base_iri="https://example.org/")) as store:
        (store.folder / "vocabulary").mkdir()
        (store.folder / "vocabulary" / "pack.toml").write_text('extends = "none"\n')  # so that an export is small
        yield store, classed.furnish(store)


@pytest.fixture(scope="module")
def text(source, exported):
    return lambda format: exported(source[0], format, source[1]).decode()


def test_a_facets_rows_have_its_name_for_a_kind_and_a_row_for_each_figure(text):
    rows = [row.split(",", 2) for row in text("csv").splitlines()]
    of = {id_: [rest for work, _, rest in rows if work == id_] for id_ in classed.WORKS}
    assert of["view"] == [
        "place,old_bridge,0.95,true,pixels,,,,",
        "sort,landscape,0.6,false,pixels,,,,",
        "sort,portrait,0.3,false,pixels,,,,",
    ]
    assert [row.split(",")[5] for row in of["page"][:3]] == ["0.75", "0.375", "0.0"]  # in reading order
    assert len(of["page"]) == 9
    assert "who,man,0.8,true,facet,0.375,0.2,0.625,0.8" in of["page"]
    assert "part,duck.wing,0.9,true,parts,0.75,0.2,1.0,0.8" in of["sketch"]


def test_the_works_table_and_graphml_have_what_is_asserted(text):
    works = {row["artwork"]: row for row in csv.DictReader(io.StringIO(text("works")))}
    assert works["sitter"]["facets"] == "sort.portrait | mood.calm | mood.dark"
    assert works["sketch"]["parts"] == "duck.body | duck.head | duck.wing"
    graph = networkx.parse_graphml(text("graphml"))
    assert dict(graph["artwork:view"]) == {
        "concept:place.old_bridge": {"weight": 0.95, "relation": "has_facet", "basis": "pixels"}
    }


def test_linked_art_classifies_the_image_and_represents_the_place(text):
    shown = {record["_label"]: record["shows"][0] for record in json.loads(text("linked-art"))}
    genre = shown["sitter"]["classified_as"][0]
    assert (genre["_label"], genre["classified_as"][0]["_label"]) == ("portrait", "sort")
    assert [(item["type"], item["_label"]) for item in shown["view"]["represents"]] == [("Place", "old bridge")]
    assert "classified_as" not in shown["view"] | shown["page"]
    assert [item["_label"] for item in shown["page"]["represents_instance_of_type"]] == ["man"]


@pytest.mark.parametrize("format", ["annotations", "iiif"])
def test_an_outline_is_an_svg_selector_beside_its_box(text, format):
    found = json.loads(text(format))
    items = found["first"]["items"] if format == "annotations" else [i for page in found for i in page["items"]]
    by_words = {tuple(b["value"] for b in item["body"] if "value" in b): item["target"] for item in items}
    for words in (("wing", "touches body"), ("person", "figure 1, whole"), ("who: man",)):
        box, outline = by_words[words]["selector"]
        svg = ElementTree.fromstring(outline["value"])
        assert (outline["type"], svg.get("viewBox")) == ("SvgSelector", "0 0 800 1000")
        assert svg[0].attrib == {"d": "M600.0,800.0 L700.0,200.0 L800.0,800.0 Z"}
        assert box["value"] == ("xywh=600,200,200,600" if format == "iiif" else "xywh=percent:75,20,25,60")


def test_a_picture_on_part_of_its_canvas_moves_its_regions_there():
    frame = canvas_frame(View("", "", "", "https://example.org/c#xywh=100,50,200,400", 1000, 800))
    assert (frame.fills, frame.fragment(Box(0.5, 0.5, 1, 1))) == (False, "xywh=200,250,100,200")
    assert "viewBox='0 0 1000 800'><path d='M100.0,50.0 L300.0,450.0 Z'" in frame.svg([((0, 0), (1, 1))])
    assert canvas_frame(View("", "", "", "https://example.org/c#xywh=percent:1,2,3,4")) is None


def test_the_triples_pass_the_shapes_and_use_only_declared_terms(text):
    graph = rdflib.Graph().parse(data=text("turtle"), format="turtle")
    conforms, _, report = pyshacl.validate(graph, shacl_graph=str(SHAPES))
    assert conforms, report
    used = {term for term in (*graph.predicates(), *graph.objects(None, rdflib.RDF.type)) if "emile" in term}
    assert used <= set(rdflib.Graph().parse(SCHEMA).subjects())


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('?w emile:hasFacet/emile:id "sort.portrait" ; emile:id ?x', ["sitter"]),
        ('?w emile:showsPart/emile:label "wing" ; emile:id ?x', ["sketch"]),
        ('?o emile:concept/emile:id "duck.body" ; emile:touches/emile:label ?x', ["head", "wing"]),
        ("?o emile:readingOrder 3 ; emile:grade ?x", ["fragment"]),
        ("?o emile:readingOrder 1 ; emile:outline ?x", ["[[[0.75,0.8],[0.875,0.2],[1.0,0.8]]]"]),
    ],
)
def test_sparql_sees_them(source, pattern, expected):
    triples = pyoxigraph.Store()
    triples.extend(Mapping(*source).graph())
    found = triples.query(f"SELECT ?x {{ {pattern} }} ORDER BY ?x", prefixes=PREFIXES)
    assert [row["x"].value for row in found] == expected


@pytest.mark.parametrize("format", ["turtle", "nquads", "jsonld"])
def test_models_and_regions_come_back(source, text, new_library, knowledge, tmp_path, monkeypatch, format):
    monkeypatch.setattr(own_models, "PIECE_BYTES", 100)
    (tmp_path / "export").write_text(text(format), "utf-8")
    old, new = source[0], new_library()
    import_rdf(new, knowledge, tmp_path / "export")
    assert list(own_models.model_pieces(new)) == list(own_models.model_pieces(old))
    assert new.rows("SELECT * FROM observation") == old.rows("SELECT * FROM observation")
    with new.writing():
        put_claims(new, conclude(new, classed.knowledge_of(new), list(classed.WORKS)), "")
    assert [get_claims(new, id_) for id_ in classed.WORKS] == [get_claims(old, id_) for id_ in classed.WORKS]


def test_a_librarys_own_model_of_that_name_stays(text, new_library, knowledge, tmp_path):
    (tmp_path / "export").write_text(text("nquads"), "utf-8")
    new = new_library()
    (new.folder / "facets").mkdir()
    (new.folder / "facets" / "sort.safetensors").write_bytes(b"ours")
    import_rdf(new, knowledge, tmp_path / "export")
    assert (new.folder / "facets" / "sort.safetensors").read_bytes() == b"ours"
    assert (new.folder / "facets" / "mood.safetensors").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"facets/sort.safetensors"', '"facets/../../sort.safetensors"', "not the name of a model file"),
        ('"facets/sort.safetensors"', '"weights/sort.safetensors"', "not the name of a model file"),
        ('"facets/sort.safetensors"', '"facets/mood.safetensors"', "mood.safetensors is not a facet or parts model"),
        ('\\"order\\":3', '\\"order\\":\\"x\\"', "is not a region"),
        ('{\\"outline', "{outline", "is not a region"),
    ],
)
def test_a_bad_model_or_region_is_refused_and_nothing_is_kept(text, new_library, knowledge, tmp_path, old, new, cause):
    (tmp_path / "export").write_text(text("nquads").replace(old, new), "utf-8")
    library = new_library()
    with pytest.raises(InputError, match=cause):
        import_rdf(library, knowledge, tmp_path / "export")
    assert library.change == 0
    assert all(path.name.startswith("library.sqlite") for path in library.folder.iterdir())


def test_a_library_on_another_pack_is_not_merged(text, rich, knowledge, tmp_path):
    (tmp_path / "export").write_text(text("nquads"), "utf-8")
    with pytest.raises(InputError, match="stands on the pack none and this library on christian"):
        import_rdf(rich, knowledge, tmp_path / "export")
    assert not (rich.folder / "facets").exists()
