import iconclass
import pytest


@pytest.fixture(scope="module")
def notations():
    return iconclass.init().source


def test_every_notation_is_a_real_key(vocabulary, notations):
    """The package accepts any name in the brackets of a template, so a saint must be listed under its own key."""
    coded = {concept.id: concept.iconclass for concept in vocabulary.concepts.values() if concept.iconclass}
    assert len(coded) > 400
    assert {id_: code for id_, code in coded.items() if code not in notations._D} == {}


@pytest.mark.parametrize(
    ("id_", "words"),
    [("virgin_mary", "Virgin Mary"), ("peter", "Peter"), ("annunciation", "announcement of Christ"), ("lily", "lily")],
)
def test_a_notation_means_its_concept(vocabulary, notations, id_, words):
    assert words in notations.txt(vocabulary[id_].iconclass)
