import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.kg.postings import postings
from emile.ontology.errors import UsageError
from emile.ontology.values import Kind
from emile.queries.search import COLUMNS, Filters, by_concepts, matching, parse


def search(gallery, text, limit=20, **filters):
    groups = parse(gallery.vocabulary, text)
    return by_concepts(gallery.store, postings(gallery.store), gallery.vocabulary, groups, Filters(**filters), limit)


@pytest.mark.parametrize(
    ("text", "groups"),
    [
        ("", None),
        ("a dog with a torch", None),
        ("lily and a stormy evening", None),
        ("1500", None),
        ("lily, " * 5000, None),
        ("lily", [["lily"]]),
        ("  Our   Lady ", [["virgin_mary"]]),
        ("San Girolamo con leone", [["jerome"], ["lion"]]),
        ("St. Jerome with skulls, lion, and cardinal_hat,", [["jerome"], ["skull"], ["lion"], ["cardinal_hat"]]),
        ("Christ with Martha and Mary and dog", [["christ_with_martha_and_mary"], ["dog"]]),
        ("73a5", [["annunciation"]]),
        ("73D72", [["lamentation", "pieta"]]),
        ("11H(FRANCIS) & 73A5", [["francis_of_assisi", "stigmatization_of_francis"], ["annunciation"]]),
        ("11H(JEROME)(+3)", [["jerome"]]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_parse(vocabulary, text, groups):
    assert parse(vocabulary, text) == groups


def test_a_type_stands_for_its_figures_and_those_of_narrower_types(vocabulary):
    [bishops], [monks] = parse(vocabulary, "bishop"), parse(vocabulary, "monks")
    assert {vocabulary[id_].kind for id_ in bishops + monks} == {Kind.FIGURE}
    assert ("augustine" in bishops, "dominic" in bishops, "dominic" in monks) == (True, False, True)


def test_a_code_below_all_that_are_known_names_the_nearest(vocabulary):
    with pytest.raises(UsageError, match=r"73A523 .* 73A5 \(Annunciation\)"):
        parse(vocabulary, "73A523")


def test_every_concept_is_found_by_its_id_and_its_code(vocabulary):
    for concept in vocabulary.concepts.values():
        for text in filter(None, (concept.id, concept.iconclass) if concept.kind != Kind.TYPE else ()):
            assert concept.id in parse(vocabulary, text)[0], text


@given(text=st.text(st.sampled_from("a13A(),; &.\n\\İß") | st.characters(), max_size=30))
def test_any_text_is_concepts_free_words_or_a_clear_error(vocabulary, text):
    try:
        groups = parse(vocabulary, text)
    except UsageError as error:
        assert "Iconclass" in str(error)
    else:
        assert groups is None or all(group and set(group) <= vocabulary.concepts.keys() for group in groups)


@pytest.mark.parametrize(
    ("text", "filters", "expected"),
    [
        ("unicorn", {}, []),
        ("lily", {}, ["named-lily", "angelico", "dominic"]),
        ("lily", {"limit": 1}, ["named-lily"]),
        ("lily", {"least": 0.2}, ["named-lily", "angelico", "dominic", "only-roses"]),
        ("lily", {"least": 0.85}, ["named-lily", "angelico"]),
        ("Peter", {"least": 0}, []),
        ("flowers and halo", {}, ["angelico", "roses", "dominic"]),
        ("bishop", {}, ["augustine"]),
        ("Jerome", {"artist": "durer, albrecht"}, ["jerome-1"]),
        ("Jerome", {"artist": "' OR true //"}, []),
        ("Jerome", {"earliest": 1500, "latest": 1605}, ["jerome-2"]),
        ("lily", {"latest": 1439}, ["dominic"]),
    ],
)
def test_search(gallery, text, filters, expected):
    found = search(gallery, text, **filters)
    assert (list(found.columns), list(found["artwork"])) == (COLUMNS, expected)


def test_a_row_is_as_sure_as_its_weakest_group(gallery):
    found = search(gallery, "angel with Annunciation", least=0.5)
    assert found.iloc[1].tolist() == [
        *("eyck", "eyck.jpg", "Annunciation", "Jan van Eyck", "1434"),
        *(0.6, False, ["angel", "annunciation", "cherubs"]),
    ]
    assert found.loc[0, "asserted"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(artist="gelico"), []),
        (Filters(artist="ANGEL"), ["angelico", "dominic"]),
        (Filters(earliest=1606), ["fish", "jerome-3"]),
        (Filters("Caravaggio", latest=1600, least=0.9), ["augustine"]),
    ],
)
def test_matching(gallery, filters, expected):
    assert matching(postings(gallery.store), filters) == expected


def test_no_filter_lets_every_work_through(gallery):
    assert len(matching(postings(gallery.store), Filters())) == 12


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"earliest": 1600, "latest": 1500}, "backwards"),
        ({"latest": 10**30}, "not a year"),
        ({"least": 70}, "between 0 and 1"),
        ({"least": float("nan")}, "between 0 and 1"),
    ],
)
def test_impossible_filters_are_refused(filters, cause):
    with pytest.raises(UsageError, match=cause):
        Filters(**filters)
