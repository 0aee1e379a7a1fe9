import pytest

from emile.ontology.english import indefinite, listed, plural, sentence
from emile.ontology.errors import InputError
from emile.ontology.knowledge import Knowledge
from emile.ontology.wording import Wording


@pytest.mark.parametrize(
    "phrase",
    ["a lily", "an ox", "an hourglass", "a unicorn", "an urn", "a ewer", "an étui", "a cross", "keys", "rays of light",
     "a crown of thorns", "a cardinal's hat", "an 18th-century print", "a 16th-century print"],
)  # fmt: skip
def test_articles(phrase):
    assert indefinite(phrase.removeprefix("a ").removeprefix("an ")) == phrase


@pytest.mark.parametrize(
    ("one", "many"),
    [("old woman", "old women"), ("Roman", "Romans"), ("lady", "ladies"), ("cross", "crosses"), ("keys", "keys"),
     ("man in armour", "men in armour")],
)  # fmt: skip
def test_plurals(one, many):
    assert plural(one) == many


def test_lists_and_sentences():
    assert [listed("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed(["Adam and Eve", "an angel"]) == "Adam and Eve, and an angel"
    assert [sentence(text) for text in ("", "an IHS\n sign", "Is it?")] == ["", "An IHS sign.", "Is it?"]


def test_a_librarys_phrases_replace_the_packs_and_rescore_nothing(tmp_path, knowledge):
    (tmp_path / "phrases.csv").write_text("ID;Phrase;Use\nVirgin Mary;Our Lady;\ngenre;a so-called {};Kind\n")
    own = Knowledge.load(tmp_path)
    wording = Wording(own.vocabulary)
    assert [wording[id_].phrase for id_ in ("virgin_mary", "genre.still_life")] == [
        "Our Lady",
        "a so-called still life",
    ]
    assert own.version == knowledge.version


def test_an_unknown_use_is_named(tmp_path):
    (tmp_path / "phrases.csv").write_text("id,use\nlily,held\n")
    with pytest.raises(InputError, match=r"phrases.csv, row 2: the use is one of thing, .* not 'held'"):
        Knowledge.load(tmp_path)
