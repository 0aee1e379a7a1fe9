from collections import Counter

import pytest

from emile.extractors.text.titles import TitleReader
from emile.ontology.errors import InputError, UsageError
from emile.ontology.knowledge import Knowledge, links
from emile.ontology.settings import Order, built_in, order_called, read_settings, write_base
from emile.ontology.values import Artwork, Channel, Kind, Observation
from emile.ontology.vocabulary import PERSON, Vocabulary


@pytest.fixture(scope="module")
def mixtec():
    return Knowledge.load(base="mixtec")


def load(folder, text, encoding="utf-8"):
    (folder / "pack.toml").write_bytes(text.encode(encoding))
    return Vocabulary.load(folder, "urn:mine:")


def test_the_default_is_christian_and_none_is_empty(vocabulary):
    assert (vocabulary.base, vocabulary.namespace) == ("christian", "urn:emile:christian:")
    assert list(Vocabulary.load(base="none").concepts) == [PERSON.id]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [('extends = "mixtec"', "utf-8"), ("Extends = ' Mixtec'\r\n", "utf-8-sig"), ('extends="MIXTEC"', "utf-16")],
)
def test_pack_toml_chooses_the_pack(tmp_path, text, encoding):
    vocabulary = load(tmp_path, text, encoding)
    assert vocabulary["skirt"].iri == "urn:emile:mixtec:skirt"
    assert "lily" not in vocabulary
    assert vocabulary.settings["weights"] == ["detector"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('extends = "aztec"', "choose one of christian, mixtec, none"),
        ('extends = "../christian"', "no built-in pack"),
        ('extend = "mixtec"', "did you mean extends"),
        ("extends = 3", "must be a text"),
        ("extends = mixtec", "line 1"),
        ('[prompts]\nextends = "mixtec"', "must stand above"),
        ('order = "spiral"', "the order is one of"),
        ('[families]\nclothes = ["x"]', "worn, bodily, scenery"),
        ("[prompts]\nother = [1]", "list of texts"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"pack\.toml: .*{cause}"):
        load(tmp_path, text)


def test_a_pack_for_another_ground_is_refused(tmp_path):
    write_base(tmp_path / "borgia", "mixtec")
    with pytest.raises(InputError, match="extends mixtec, but the library stands on christian"):
        Vocabulary.load(tmp_path)
    write_base(tmp_path, "mixtec")
    assert Vocabulary.load(tmp_path).base == "mixtec"


def test_naming_the_pack_keeps_the_other_settings(tmp_path):
    load(tmp_path, '[prompts]\nother = ["a map"]')
    write_base(tmp_path, "none")
    assert read_settings(tmp_path) == {"extends": "none", "prompts": {"other": ["a map"]}}


def test_names_of_packs_and_orders():
    assert order_called("Rows from_right") == Order.ROWS_FROM_RIGHT
    with pytest.raises(UsageError):
        built_in("")


def test_the_pack_says_which_families_are_weighed_apart(tmp_path, mixtec):
    def reason(vocabulary):
        return next(k.reason for k in links(vocabulary) if (k.cue, k.target) == ("jaguar_helmet", "lord_8_deer"))

    assert reason(mixtec.vocabulary) == "dress"
    assert reason(load(tmp_path, 'extends = "mixtec"\n[families]\nworn = []')) == "attribute"


@pytest.mark.parametrize("base", ["christian", "mixtec"])
def test_a_pack_has_the_families_that_it_names(base):
    vocabulary = Vocabulary.load(base=base)
    assert set(vocabulary.families.backdrop) < {symbol.group for symbol in vocabulary.of_kind(Kind.SYMBOL)}


def test_the_mixtec_pack_has_twenty_days_and_the_published_classes(mixtec):
    assert len(mixtec.vocabulary.narrower("day_sign")) == 20
    classes = {concept.id for concept in mixtec.vocabulary.of_kind(Kind.FACET)}
    assert classes == {"gender.male", "gender.female", "standing.yes", "standing.no"}


def test_no_pixels_can_assert_a_mixtec_figure_or_scene_but_a_title_does(mixtec):
    pixels, titled = Counter(), Counter()
    for support in mixtec.supports:
        most = max(support.weight, 0) * Observation("", support.channel, "", "", 1.0).strength + support.near
        (titled if support.channel == Channel.CATALOGUE else pixels)[support.target] += most
    for id_ in titled:
        threshold = mixtec.weights.thresholds[mixtec.vocabulary[id_].kind]
        chances = [1 / (1 + 2.718 ** -(mixtec.prior(id_) + odds[id_])) for odds in (pixels, titled)]
        assert chances[0] < threshold < chances[1]


@pytest.mark.parametrize(
    ("title", "named"),
    [
        ("Marriage of Lord 8 Deer and Lady 13 Serpent", "lord_8_deer marriage"),
        ("Lord Eight Deer meets Lord 4 Jaguar", "lord_4_jaguar lord_8_deer"),
        ("Nacimiento del Señor 9 Viento", "birth lord_9_wind"),
        ("Lord 5 Deer", ""),
        ("A codex from before the Spanish conquest", ""),
        ("The Annunciation with Saint Peter", ""),
    ],
)
def test_mixtec_titles(mixtec, title, named):
    found = TitleReader(mixtec.vocabulary).observe(Artwork("page", title))
    assert sorted(o.concept for o in found) == named.split()


def test_a_library_has_false_names_of_its_own(tmp_path):
    (tmp_path / "false_names.txt").write_text("[Phrases]\nEight Deer Hotel |\n", "utf-8")
    reader = TitleReader(load(tmp_path, 'extends = "mixtec"'))
    assert [len(reader.observe(Artwork("x", title))) for title in ("Eight Deer", "Eight Deer Hotel")] == [1, 0]


def test_a_class_of_a_facet_is_found_only_when_nothing_else_is(tmp_path):
    (tmp_path / "facets.csv").write_text("id,group,label\nlily,motif,lily\nwide_view,motif,panorama\n", "utf-8")
    vocabulary = Vocabulary.load(tmp_path)
    found = [vocabulary.one(text).id for text in ("lily", "motif lily", "Motif: lily", "panorama", "wide view")]
    assert found == ["lily", "motif.lily", "motif.lily", "motif.wide_view", "motif.wide_view"]
