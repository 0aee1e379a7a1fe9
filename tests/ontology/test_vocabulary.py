import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.ontology.errors import InputError, UsageError
from emile.ontology.packs import LANGUAGES
from emile.ontology.values import Box, Kind, Relation
from emile.ontology.vocabulary import Vocabulary

REQUIRED_SYMBOLS = """baby angel book jar crown halo bird dove crescent flowers lily rose iris pear pomegranate
    rosary stars blue_robe fleur_de_lis crucifix inri_titulus skull lamb keys arrow sword dog"""


def own(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return Vocabulary.load(tmp_path, "urn:mine:")


def test_it_is_large_enough(vocabulary):
    assert len(vocabulary.subjects(Kind.FIGURE)) >= 220
    assert len(vocabulary.subjects(Kind.SCENE)) >= 80
    assert len(vocabulary.of_kind(Kind.SYMBOL)) >= 150
    assert {vocabulary[id_].kind for id_ in REQUIRED_SYMBOLS.split()} == {Kind.SYMBOL}


def test_it_has_every_concept_of_the_labels(vocabulary, shared):
    with (shared / "paintings" / "concepts.csv").open() as file:
        for row in csv.DictReader(file):
            assert vocabulary[row["concept"]].kind == row["kind"]
            assert row["concept"] not in vocabulary.groupings


@pytest.mark.parametrize("kind", [Kind.FIGURE, Kind.SCENE, Kind.SYMBOL, Kind.POSE, Kind.TYPE])
def test_each_concept_is_described_and_named_in_every_language(vocabulary, kind):
    for concept in vocabulary.of_kind(kind):
        assert concept.description, concept.id
        assert set(concept.names) >= set(LANGUAGES) - {"en"}, concept.id


def test_figures_have_attributes_scenes_have_cues_and_symbols_have_meanings(vocabulary):
    for figure in vocabulary.subjects(Kind.FIGURE):
        assert vocabulary.targets(figure.id, Relation.HAS_ATTRIBUTE), figure.id
        assert vocabulary.targets(figure.id, Relation.HAS_TYPE), figure.id
    for scene in vocabulary.subjects(Kind.SCENE):
        assert vocabulary.targets(scene.id, Relation.HAS_CUE), scene.id
        assert vocabulary.ancestors(scene.id), scene.id
    assert {m.symbol for m in vocabulary.meanings if m.context} == {s.id for s in vocabulary.of_kind(Kind.SYMBOL)}


def test_the_two_births_differ_by_bedchamber_against_stable(vocabulary):
    mary, jesus = (vocabulary.targets(id_, Relation.HAS_CUE) for id_ in ("birth_of_the_virgin", "nativity"))
    assert mary["bedchamber"] > 0 > jesus["bedchamber"]
    assert jesus["stable"] > 0 > mary["stable"]


def test_a_type_gives_its_dress(vocabulary):
    assert "mitre" in vocabulary.dress("nicholas") | vocabulary.targets("nicholas", Relation.HAS_ATTRIBUTE)


@pytest.mark.parametrize(
    "name", ["jerome", "Jerome", "St. Jerome", "SAINT JEROME", "San Girolamo", "São Jerônimo", "11H(JEROME)"]
)
def test_any_name_finds_a_concept(vocabulary, name):
    assert vocabulary.one(name).id == "jerome"


@pytest.mark.parametrize(
    ("name", "message"), [("", "no concept"), ("jerom", "did you mean jerome"), ("St John", "could be")]
)
def test_a_wrong_name_says_what_to_try(vocabulary, name, message):
    with pytest.raises(UsageError, match=message):
        vocabulary.one(name)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,label,type,attributes\ngenevieve,Sainte Geneviève,nun,candle=1 | sheep=0.5\n", "utf-8"),
        (
            "Saints\r\n\r\nID;Label;Type;Attributes\r\nGenevieve ;Sainte Geneviève;Nun;Candle|sheep = 0,5\r\n;;;\r\n",
            "cp1252",
        ),
    ],
)
def test_a_user_adds_a_saint(tmp_path, text, encoding):
    vocabulary = own(tmp_path, "figures.csv", text, encoding)
    assert (vocabulary["genevieve"].label, vocabulary["genevieve"].iri) == ("Sainte Geneviève", "urn:mine:genevieve")
    assert vocabulary.targets("genevieve", Relation.HAS_ATTRIBUTE) == {"candle": 1, "sheep": 0.5}
    assert "nun_habit" in vocabulary.dress("genevieve")


def test_a_users_row_replaces_the_built_in_one_but_keeps_its_iri(tmp_path, vocabulary):
    changed = own(tmp_path, "figures.csv", "id,label,attributes\njerome,Hieronymus,lion=0.2\n")
    assert changed.targets("jerome", Relation.HAS_ATTRIBUTE) == {"lion": 0.2}
    assert changed["jerome"].iri == vocabulary["jerome"].iri


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("figures.csv", "id,label,attributes\nx,X,lionn=1\n", r"figures.csv, row 2: no concept .*did you mean lion"),
        ("figures.csv", "id,label,attributes\nx,X,lion=much\n", "row 2: 'much' is not a number"),
        ("figures.csv", "id,label,attributes\nx,X,lion=7\n", "between -1 and 1"),
        ("figures.csv", "id,label,attributes\nx,X,nativity\n", "cannot join the figure x to the scene nativity"),
        ("figures.csv", "id,label\nx,\n", "row 2: has no label"),
        ("figures.csv", "id,label\nx,X\nx,Y\n", "row 3: the id x is already a figure"),
        ("figures.csv", "id,label\nlion,Saint Lion\n", "the id lion is already a symbol"),
        ("symbols.csv", "id,label,broader\na,A,b\nb,B,a\n", "in a circle"),
        ("saints.csv", "id,label\nx,X\n", "is named one of"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        own(tmp_path, name, text)


@given(st.lists(st.floats(-2, 3), min_size=4, max_size=4), st.integers(1, 5000), st.integers(1, 5000))
def test_any_rectangle_clips_to_a_box_with_pixels_in_the_picture(corners, width, height):
    left, top, right, bottom = Box.clipped(*corners).pixels((width, height))
    assert 0 <= left < right <= width
    assert 0 <= top < bottom <= height
