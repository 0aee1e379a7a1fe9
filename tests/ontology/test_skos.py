import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.ontology.prefixes import PREFIXES
from emile.ontology.skos import vocabulary_quads
from emile.ontology.triples import below, iri
from emile.ontology.vocabulary import Vocabulary


def graph_of(vocabulary):
    graph = pyoxigraph.Store()
    graph.extend(vocabulary_quads(vocabulary))
    return lambda pattern: bool(graph.query(f"ASK {{ {pattern} }}", prefixes=PREFIXES))


@pytest.fixture(scope="module")
def holds(vocabulary):
    return graph_of(vocabulary)


@pytest.mark.parametrize(
    "pattern",
    [
        'icon:peter a emile:Figure, skos:Concept ; skos:prefLabel "Saint Peter"@en ; emile:hasAttribute icon:keys',
        'icon:angel skos:prefLabel "angelo"@it ; skos:altLabel "angeli"@it',
        "icon:virgin_mary skos:closeMatch <http://iconclass.org/11F>",
        "icon:peter skos:mappingRelation <http://iconclass.org/11H%28PETER%29>",
        'icon:abel emile:edge [ emile:relation "has_attribute" ; emile:target icon:lamb ; emile:weight 0.8e0 ]',
        "icon:cherubs skos:broader icon:angel",
        "icon:baby emile:means [ emile:text ?text ; emile:inContextOf icon:jesus ]",
    ],
)
def test_the_vocabulary_is_stated(holds, pattern):
    assert holds(pattern)


def test_a_wide_or_shared_notation_is_no_close_match(holds):
    assert not holds("?symbol a emile:Symbol ; skos:closeMatch ?code")
    assert not holds("?one skos:closeMatch ?code . ?other skos:mappingRelation ?code FILTER (?one != ?other)")


def test_a_cue_against_a_scene_has_a_weight_and_no_shortcut(holds):
    against = '?scene emile:edge [ emile:relation "has_cue" ; emile:target ?cue ; emile:weight ?w ] FILTER (?w < 0)'
    assert holds(against)
    assert not holds(against + " ?scene emile:hasCue ?cue")


def test_a_pack_folder_with_a_space_still_gives_iris(tmp_path):
    (tmp_path / "my saints").mkdir()
    (tmp_path / "my saints" / "pack.toml").touch()
    (tmp_path / "my saints" / "figures.csv").write_text("id,label,attributes\nodo,Odo,keys\n")
    assert graph_of(Vocabulary.load(tmp_path, "urn:test:"))('?odo emile:id "odo" ; emile:hasAttribute icon:keys')


@given(st.text(), st.text())
def test_different_texts_make_different_valid_iris(one, other):
    assert (below(iri("urn:test:a"), one) == below(iri("urn:test:a"), other)) == (one == other)
