import re
from math import e

import pytest

from emile.ontology.errors import UsageError
from emile.ontology.vocabulary import Vocabulary
from emile.queries.questions import ask, list_questions, question

# For each question: its arguments, some of its columns, and all its rows in the gallery of conftest.py.
ANSWERS = {
    "artist_subjects": (
        "artist=durer", "concept works",
        [["jerome", 1], ["life_of_the_virgin", 1], ["virgin_mary", 1]],
    ),
    "attributes_by_artist": (
        "", "artist attribute share",
        [["Caravaggio", "skull", 1], ["Caravaggio", "book", 0.5], ["Caravaggio", "cardinal_hat", 0.5],
         ["Albrecht Dürer", "lion", 1], ["Albrecht Dürer", "skull", 1]],
    ),
    "attributes_by_century": (
        "figure=Hieronymus", "century attribute works depicted",
        [[15, "lion", 1, 1], [15, "skull", 1, 1], [17, "skull", 2, 2], [17, "book", 1, 2], [17, "cardinal_hat", 1, 2]],
    ),
    "by_century": ("", "century works share", [[15, 1, 0.25], [16, 1, 0.333], [17, 0, 0]]),
    "catalogue_disagrees": ("kind=figure", "artwork catalogue picture", [["augustine", "augustine", "jerome"]]),
    "figure_counts": ("limit=3", "figure works", [["jerome", 3], ["virgin_mary", 3], ["augustine", 1]]),
    "figures_together": ("", "figure other works", [["augustine", "monica", 1]]),
    "left_of": ("", "artwork apart", [["eyck", 0.6]]),
    "meanings": ("limit=1", "meaning works", [["Mary's purity and virginity", 1]]),
    "not_in_catalogue": (
        "kind=scenes", "artwork concept",
        [["angelico", "annunciation"], ["no-symbol", "annunciation"]],
    ),
    "overruled": ("", "artwork concept accepted note", [["fish", "peter", False, "only fish"]]),
    "pose_counts": ("", "pose works", [["kneeling", 2]]),
    "scene_counts": ("", "scene works", [["life_of_the_virgin", 3], ["annunciation", 2]]),
    "seen_with": ("concept=skull limit=2", "concept works share", [["jerome", 3, 1], ["book", 1, 0.333]]),
    "sides": ("concept=angel", "figure on_left on_right works", [["virgin_mary", 1, 1, 2]]),
    "symbol_counts": ("limit=3", "symbol works", [["halo", 6], ["lily", 3], ["skull", 3]]),
    "symbols_together": (
        "works=2 limit=2", "symbol other works lift",
        [["dove", "lily", 2, 4], ["angel", "halo", 2, 2]],
    ),
    "symbols_without_figure": (
        "", "artwork symbols",
        [["named-lily", ["lily"]], ["dominic", ["lily"]], ["only-roses", ["rose"]], ["jerome-2", ["book"]],
         ["augustine", ["book"]]],
    ),
    "text_effects": ("", "artwork without_texts symbols", [["jerome-1", round(0.8 / (0.8 + 0.2 * e), 4), ["lion"]]]),
    "unidentified": ("", "artwork symbols", [["fish", ["fish"]], ["only-roses", ["rose"]], ["named-lily", ["lily"]]]),
    "unlisted_attributes": ("", "symbol works", [["dog", 1], ["halo", 1]]),
    "unsure": (
        "least=0,25", "artwork doubt concepts",
        [["augustine", 0.96, ["jerome"]], ["eyck", 0.96, ["annunciation"]]],
    ),
    "whose_symbol": ("limit=1", "figure works", [["jerome", 1]]),
    "without_symbol": ("figure=Madonna symbol=flowers", "artwork", [["eyck"]]),
}  # fmt: skip
# The same for the works of benchmarks/classed.py.
CLASSED_ANSWERS = {
    "by_century": ("concept=old_bridge", "century works share", [[15, 1, 0.25]]),
    "facet_by_artist": ("facet=Sort", "artist concept works", [["Master 1", "sort.portrait", 1]]),
    "facet_counts": ("limit=3", "label works", [["calm", 1], ["dark", 1], ["old bridge", 1]]),
    "figures_in_order": (
        "artwork=page", "figure grade classes",
        [[1, "whole", ["who.man"]], [2, "whole", ["who.man"]], [3, "fragment", []]],
    ),
    "part_counts": ("limit=1", "drawing part works", [["duck", "duck.body", 1]]),
    "parts_touching": ("part=duck.body", "part works", [["duck.head", 1], ["duck.wing", 1]]),
}  # fmt: skip


def answer(graph, vocabulary, name, arguments, columns):
    found = ask(graph, vocabulary, name, dict(pair.split("=") for pair in arguments.split()))
    return found[columns.split()].to_numpy().tolist()


def test_every_question_is_listed_and_answered_here():
    listed = list_questions().set_index("name")
    assert list(listed.index) == sorted(ANSWERS | CLASSED_ANSWERS)
    assert listed["question"].str.contains("?", regex=False).all()
    assert listed.loc["symbols_without_figure", "parameters"] == "figure=virgin_mary limit=50"


@pytest.mark.parametrize("name", ANSWERS)
def test_answer(gallery, name):
    *call, rows = ANSWERS[name]
    assert answer(gallery.graph, gallery.vocabulary, name, *call) == rows


@pytest.mark.parametrize("name", CLASSED_ANSWERS)
def test_answer_about_facets_and_parts(classed_works, name):
    *call, rows = CLASSED_ANSWERS[name]
    assert answer(classed_works.graph, classed_works.vocabulary, name, *call) == rows


@pytest.mark.parametrize("name", ANSWERS | CLASSED_ANSWERS)
def test_the_header_declares_what_the_query_uses(name):
    asked = question(name)
    assert {p.name for p in asked.parameters} == set(re.findall(r"\$(\w+)", asked.cypher)) - {"bodily"}


def test_a_default_that_the_vocabulary_lacks_is_no_default(gallery):
    bare = Vocabulary.load(base="none")
    assert question("without_symbol", bare).usage == "figure=FIGURE symbol=SYMBOL limit=50"
    with pytest.raises(UsageError, match="needs facet"):
        ask(gallery.graph, bare, "facet_by_artist", {})


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("../terms", {}, "no question is called"),
        ("symbol count", {}, "did you mean symbol_counts"),
        ("Symbol-Counts", {"colour": "red"}, "has no parameter 'colour'; it takes limit=50"),
        ("symbol_counts", {"limit": "-1"}, "limit: give a whole number"),
        ("symbol_counts", {"limit": "9" * 5000}, "limit: give a whole number"),
        ("unsure", {"least": "70"}, "least: give a number from 0 to 1"),
        ("unsure", {"least": "nan"}, "least: give a number from 0 to 1"),
        ("facet_by_artist", {"facet": "colour"}, "facet: no facet is called 'colour'"),
        ("artist_subjects", {}, "needs artist"),
        ("not_in_catalogue", {"kind": "symbol"}, "give figure or scene"),
        ("attributes_by_century", {"figure": "lily"}, "lily is a symbol; give a figure"),
        ("attributes_by_century", {"figure": "jerom"}, "figure: no concept is called 'jerom'; did you mean jerome"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_call_names_the_cause(gallery, name, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        ask(gallery.graph, gallery.vocabulary, name, arguments)
