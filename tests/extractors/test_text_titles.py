import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.extractors.text.titles import TitleReader
from emile.ontology.values import Artwork, Channel, Kind

JOHNS = {"john_the_baptist": 0.5, "john_the_evangelist": 0.5}


@pytest.fixture(scope="module")
def reader(vocabulary):
    return TitleReader(vocabulary)


def read(reader, title="", subjects=()):
    return {seen.concept: seen.confidence for seen in reader.observe(Artwork("a", title, subjects=subjects))}


@pytest.mark.parametrize(
    "title",
    [
        "",
        "Antonello da Messina",
        "View of St Peter's Square",
        "St Paul's, London",
        "St Paul's Cathedral from the Thames",
        "San Marco altarpiece",
        "Church of Santa Maria",
        "Piazza San Marco",
        "Chiesa di San Giorgio Maggiore",
        "The Fair at Saint-Denis",
        "Portrait of David Garrick",
        "portrait of david garrick",
        "David Garrick as Richard III",
        "Robert Adam",
        "Portrait of Maria Luisa",
        "Giovanni Battista Tiepolo",
        "The Wise and Foolish Virgins",
        "A Vestal Virgin",
        "Christmas Eve",
        "Christ Church, Oxford",
        "St Catherine of Bologna",
        "St John Gualbert",
    ],
)
def test_places_and_namesakes_name_no_one(reader, title):
    assert read(reader, title) == {}


@pytest.mark.parametrize(
    ("title", "ids"),
    [
        ("Sant'Antonio da Padova", "anthony_of_padua"),
        ("SANT’ANTONIO DA PADOVA", "anthony_of_padua"),
        (unicodedata.normalize("NFD", "São Sebastião"), "sebastian"),
        ("St. John the Baptist", "john_the_baptist"),
        ("Young St. John Baptist goes to the Desert", "john_the_baptist"),
        ("St Anthony the Hermit", "anthony_abbot"),
        ("Saints Peter and Paul", "peter paul"),
        ("Sts Cosmas and Damian", "cosmas damian"),
        ("SS. Miniato, Agnes, and Lucy", "agnes lucy"),
        ("Santi Pietro e Paolo", "peter paul"),
        ("Joachim and Anne", "joachim anne"),
        ("St Peter Martyr Altarpiece", "peter_martyr"),
        ("St Jerome Penitent", "jerome"),
        ("St. Francis’ Mystic Marriage with Poverty", "francis_of_assisi"),
        ("Portrait of a Lady as St Agnes", "agnes"),
        ("David Playing the Harp", "david"),
        ("Madonna Litta", "virgin_mary"),
        ("The Crucifixion of Saint Peter", "peter"),
        ("Crucifixion with St Peter", "crucifixion peter"),
        ("Holy Family with St Jerome", "holy_family jerome"),
        ("The Calling of Saint Matthew", "calling_of_matthew matthew"),
        ("Rest on the Flight into Egypt", "rest_on_the_flight_into_egypt"),
        ("The Baptism of Our Lord", "baptism_of_christ jesus"),
    ],
)
def test_sure_names(reader, title, ids):
    assert read(reader, title) == dict.fromkeys(ids.split(), 1)


def test_a_bare_name_is_shared_among_its_saints(reader):
    assert read(reader, "St John") == JOHNS


@pytest.mark.parametrize(
    "title",
    [
        "Madonna and Child",
        "Our Lady with the Child",
        "The Virgin Mary and Child",
        "Madonna col Bambino",
        "Madonna e Bambino",
        "La Vierge et l'Enfant",
        "Madonna mit dem Kinde",
        "Madonna und Kind",
        "La Virgen con el Niño",
        "a madona e o menino",
        "Madonna met kind",
    ],
)
def test_a_madonna_and_child_is_the_scene(reader, title):
    assert read(reader, title).items() >= {"virgin_and_child": 1, "virgin_mary": 1}.items()


@pytest.mark.parametrize(
    ("subject", "ids"),
    [
        ("1939", ""),
        ("Cross Street", ""),
        ("11H(JOHN)", "john_the_evangelist"),
        ("11H(JOHN THE BAPTIST)11", "john_the_baptist"),
        ("11H(JEROME)(+3)", "jerome"),
        ("73A523(+5):25G41(LILY)", "annunciation lily"),
        ("11F42", "virgin_and_child virgin_mary"),
        ("11D12", "cross"),
        ("11H(COSMAS & DAMIAN)", "cosmas damian"),
        ("11H(PETER & PAUL)", "peter paul"),
        ("https://iconclass.org/11HH%28MARY%20MAGDALENE%2936", "mary_magdalene"),
        ("Lions; St Jerome", "lion jerome"),
    ],
)
def test_subjects(reader, subject, ids):
    assert read(reader, subjects=(subject,)) == dict.fromkeys(ids.split(), 1)


def test_observations_say_where_they_were_read(reader):
    seen = reader.observe(Artwork("a", "A Lion and St. Jerome", subjects=("lion",)))
    assert [(o.concept, o.channel, o.extractor, o.detail) for o in seen] == [
        ("jerome", Channel.CATALOGUE, "title", "St. Jerome"),
        ("lion", Channel.CATALOGUE, "subject", "lion"),
    ]


def test_every_name_and_notation_finds_its_concept(reader, vocabulary):
    concepts = vocabulary.of_kind(Kind.FIGURE) + vocabulary.of_kind(Kind.SCENE)
    assert [name for c in concepts for name in c.all_names if c.id not in read(reader, name)] == []
    coded = [c for c in concepts if len(c.iconclass) > 2]
    assert [c.id for c in coded if c.id not in read(reader, subjects=(c.iconclass_iri,))] == []


@given(st.lists(st.sampled_from(["St", "Sts", "John", "and", "of", "the", ",", "'s", "Virgin", "("]) | st.text()))
def test_any_text_gives_details_found_in_it(reader, words):
    title = " ".join(words)
    for seen in reader.observe(Artwork("a", title, subjects=(title,))):
        assert seen.extractor == "subject" or seen.detail in unicodedata.normalize("NFC", title)


def test_importing_it_loads_nothing_heavy():
    code = "import sys, emile.extractors.text.titles; print({'gensim', 'torch', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
