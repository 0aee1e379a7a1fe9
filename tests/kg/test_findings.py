import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import classed
from benchmarks.synthetic import fill
from emile.kg import pictures
from emile.kg.artworks import get_views
from emile.kg.findings import get_seen, people
from emile.kg.store import Store
from emile.ontology.values import Kind
from emile.queries.concluding import conclude


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("classed"), create=True)) as store:
        yield store, classed.furnish(store)


def after(furnished, artwork, verdicts, read):
    """What `read` finds once these decisions are made. They are not kept."""
    store, knowledge = furnished
    with store.reading():
        store.insert("decision", [(None, artwork, *verdict, "ann", "2025-01-01", "", None) for verdict in verdicts])
        return read(store, knowledge, artwork)


def claims(store, knowledge, artwork):
    return {
        c.concept: (c.confidence, c.asserted, c.source)
        for c in conclude(store, knowledge, [artwork])[artwork]
        if c.kind in {Kind.FACET, Kind.PART}
    }


def sexes(store, knowledge, artwork):
    found = people(get_seen(store, knowledge.vocabulary, artwork))
    return " ".join(s.concept.key + "?" * (not s.asserted) for person in found for s in person.classes)


def test_classes_and_parts_become_claims(furnished):
    assert claims(*furnished, "view") == {
        "sort.landscape": (0.6, False, "pixels"),
        "sort.portrait": (0.3, False, "pixels"),
        "place.old_bridge": (0.95, True, "pixels"),
    }
    assert claims(*furnished, "page") == {"who.man": (0.95, True, "pixels"), "who.woman": (0.4, False, "pixels")}
    assert claims(*furnished, "sketch")["duck.wing"] == (0.9, True, "pixels")


def test_accepting_a_class_rules_out_its_rivals_unless_several_may_hold(furnished):
    assert after(furnished, "sitter", [("sort.still_life", True), ("mood.calm", True)], claims) == {
        "sort.still_life": (1.0, True, "review"),
        "sort.portrait": (0.0, False, "review"),
        "sort.landscape": (0.0, False, "review"),
        "mood.calm": (1.0, True, "review"),
        "mood.dark": (0.75, True, "pixels"),
    }


def test_rejecting_a_class_leaves_the_others_as_they_were(furnished):
    found = after(furnished, "sitter", [("sort.portrait", False)], claims)
    assert (found["sort.portrait"], found["sort.landscape"]) == ((0.0, False, "review"), (0.08, False, "pixels"))


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([], "man man man?"),
        ([("who.woman", True)], "man man woman"),  # the likeliest woman, and no other figure
        ([("who.man", True)], "man man man?"),
        ([("who.man", False)], "woman? woman? woman?"),
    ],
)
def test_figures_come_in_reading_order_and_a_decision_is_of_the_likeliest(furnished, verdicts, expected):
    assert after(furnished, "page", verdicts, sexes) == expected


@settings(max_examples=10)
@given(st.dictionaries(st.sampled_from(["sort.portrait", "sort.landscape", "sort.still_life"]), st.booleans()))
def test_a_decision_always_holds_and_no_rival_of_an_accepted_class_is_asserted(furnished, verdicts):
    found = after(furnished, "sitter", verdicts.items(), claims)
    asserted = {id_ for id_, (_, sure, _) in found.items() if sure and id_.startswith("sort.")}
    assert asserted == ({id_ for id_, holds in verdicts.items() if holds} or {"sort.portrait"} - verdicts.keys())


def test_classes_and_parts_change_no_other_claim(furnished, tmp_path):
    knowledge = furnished[1]
    with closing(Store(shutil.copytree(furnished[0].folder, tmp_path / "copy"))) as store:
        [id_] = fill(store, knowledge, 1)
        before, picture = conclude(store, knowledge, [id_])[id_], get_views(store, id_)[0].picture
        more = [replace(o, person=0) for name in ("sitter", "view", "sketch") for o in classed.WORKS[name]]
        with store.writing():
            pictures.put_observations(store, picture, [*pictures.get_observations(store, picture), *more], "")
        now = conclude(store, knowledge, [id_])[id_]
    assert {c for c in now if c.kind not in {Kind.FACET, Kind.PART}} == set(before) != set(now)
