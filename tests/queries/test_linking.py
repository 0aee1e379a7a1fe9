import shutil
from contextlib import closing
from itertools import pairwise
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.kg.artworks import get_claims
from emile.kg.cypher_index import CypherIndex
from emile.kg.postings import postings
from emile.kg.store import Store
from emile.kg.workbench import Workbench
from emile.ontology.errors import UsageError
from emile.ontology.values import Kind
from emile.queries.linking import BY, path, quickly_related, related

WEIGHTS = {"kindred": 0.25, "backdrop": 0.5, "scene": 16.0, "figure": 4.0, "least": 0.05}
COLUMNS = ["artwork", "file", "title", "score", "shared", "reasons"]


def rarity(works):
    return round(log(13 / works), 2)


def links(gallery, artwork, by="symbols", **weights):
    return related(gallery.graph, gallery.vocabulary, artwork, by, 20, WEIGHTS | weights).set_index("artwork")


def chain(gallery, start, end):
    return path(gallery.graph, gallery.vocabulary, start, end)[["artwork", "symbol"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def synthetic(synthetic_folder, knowledge, tmp_path_factory):
    folder = shutil.copytree(synthetic_folder, tmp_path_factory.mktemp("linked") / "library")
    with closing(Store(folder)) as store, closing(CypherIndex(store)) as index:
        yield store, index.engine(knowledge)


@pytest.mark.parametrize("artwork", ["fish", "no-symbol", "named-lily", "no such work"])
def test_a_work_that_shares_no_seen_symbol_has_no_links(gallery, artwork):
    found = related(gallery.graph, gallery.vocabulary, artwork)
    assert (list(found.columns), len(found)) == (COLUMNS, 0)


def test_symbols_count_by_rarity_and_both_confidences(gallery):
    link = links(gallery, "angelico").loc["dominic"]
    assert link["score"] == pytest.approx(0.9 * 0.8 * rarity(3) + 0.8 * 0.9 * rarity(2) + rarity(6))
    assert link["shared"] == ["dove", "lily", "halo"]
    assert (link["file"], link["reasons"]) == ("dominic.jpg", "Both show dove, lily and halo.")


def test_a_likely_scene_raises_the_rank_and_its_grouping_does_not(gallery):
    found = links(gallery, "angelico")
    symbols = rarity(6) + 0.9 * 0.9 * rarity(2)
    assert found.index[0] == "eyck"
    assert found.loc["eyck", "score"] == pytest.approx(symbols + 16 * 0.6 * rarity(2) + 4 * 0.9 * 0.8 * rarity(3))
    assert found.loc["eyck", "reasons"] == (
        "Both show angel and halo; both probably show the scene Annunciation; both probably depict Virgin Mary."
    )
    assert links(gallery, "angelico", scene=0.0, figure=0.0).index[0] == "dominic"


def test_a_text_edge_joins_kindred_symbols_in_both_directions(gallery):
    alone = {"scene": 0.0, "figure": 0.0}
    link = links(gallery, "angelico", **alone).loc["roses"]
    assert link["score"] == pytest.approx(0.9 * rarity(6) + 0.9 * 0.8 * 0.25 * rarity(2))
    assert "rose" not in link["shared"]
    assert link["reasons"].endswith("texts join its rose to this work's lily.")
    back = links(gallery, "roses", **alone).loc["dominic", "score"]
    assert back == pytest.approx(0.9 * rarity(6) + 0.8 * 0.25 * 0.8 * rarity(3))


def test_kinship_a_catalogues_word_or_a_scene_alone_makes_no_link(gallery):
    assert set(links(gallery, "angelico").index) == {"eyck", "dominic", "roses", "jerome-1", "augustine"}


@pytest.mark.parametrize(
    ("artwork", "by", "expected", "reasons"),
    [
        ("angelico", "scene", ["no-symbol", "eyck"], "Both show the scene Annunciation."),
        ("jerome-2", "figure", ["jerome-3", "jerome-1", "augustine"], "Both depict Saint Jerome."),
        ("angelico", "pose", ["dominic"], "Both probably show someone kneeling."),
    ],
)
def test_links_by_one_kind_need_no_symbol(gallery, artwork, by, expected, reasons):
    found = links(gallery, artwork, by)
    assert (list(found.index), found["reasons"].iloc[0]) == (expected, reasons)


def test_the_limit_holds_from_call_to_call(gallery):
    sizes = [len(related(gallery.graph, gallery.vocabulary, "angelico", limit=limit)) for limit in (1, 3, 2)]
    assert sizes == [1, 3, 2]


@pytest.mark.parametrize(("options", "cause"), [({"by": "colour"}, "choose one of"), ({"limit": 0}, "limit")])
def test_wrong_options_are_named(gallery, options, cause):
    with pytest.raises(UsageError, match=cause):
        related(gallery.graph, gallery.vocabulary, "angelico", **options)


@given(number=st.integers(0, 59))
def test_every_default_link_cites_a_symbol_seen_in_both(synthetic, vocabulary, number):
    store, graph = synthetic
    artwork = f"work-{number:06}"
    found = related(graph, vocabulary, artwork, limit=5)
    assert len(found) == 5
    assert found["score"].is_monotonic_decreasing
    for other, shared in zip(found["artwork"], found["shared"], strict=True):
        assert other != artwork
        assert symbols(store, artwork) & symbols(store, other) & set(shared)


def symbols(store, artwork):
    return {c.concept for c in get_claims(store, artwork) if c.kind == Kind.SYMBOL and c.asserted}


def by_shortlist(store, knowledge, artwork, by, limit):
    claims = postings(store)
    with closing(Workbench(store, knowledge, claims.rarity)) as bench:
        return quickly_related(bench, claims, knowledge.vocabulary, artwork, by, limit)


@pytest.mark.parametrize("by", BY)
def test_a_shortlist_gives_the_links_of_a_full_scan(gallery, by):
    for id_ in gallery.store.column("SELECT id FROM artwork"):
        expected = related(gallery.graph, gallery.vocabulary, id_, by, 2).to_numpy().tolist()
        assert by_shortlist(gallery.store, gallery.knowledge, id_, by, 2).to_numpy().tolist() == expected


@pytest.mark.parametrize("by", BY)
def test_a_shortlist_is_exact_among_many_candidates(synthetic, knowledge, by):
    store, graph = synthetic
    works = [f"work-{number:06}" for number in range(5)]
    expected = [related(graph, knowledge.vocabulary, id_, by, 5).to_numpy().tolist() for id_ in works]
    assert max(map(len, expected)) == 5
    assert [by_shortlist(store, knowledge, id_, by, 5).to_numpy().tolist() for id_ in works] == expected


def test_a_path_takes_the_rarest_shared_symbol(gallery):
    assert chain(gallery, "angelico", "dominic") == [["angelico", ""], ["dominic", "dove"]]


def test_a_path_crosses_other_works(gallery):
    found = path(gallery.graph, gallery.vocabulary, "only-roses", "jerome-3")
    assert found[["step", "artwork", "symbol"]].to_numpy().tolist() == [
        [0, "only-roses", ""],
        [1, "roses", "rose"],
        [2, "jerome-1", "halo"],
        [3, "jerome-3", "skull"],
    ]
    assert found.loc[3, ["file", "reasons"]].tolist() == ["jerome-3.jpg", "Shares skull with the work before."]


@pytest.mark.parametrize(("start", "end"), [("angelico", "fish"), ("no-symbol", "eyck"), ("eyck", "no-symbol")])
def test_works_that_nothing_joins_have_no_path(gallery, start, end):
    assert chain(gallery, start, end) == []


def test_the_path_from_a_work_to_itself_is_that_work(gallery):
    assert chain(gallery, "fish", "fish") == [["fish", ""]]


@given(start=st.integers(0, 59), end=st.integers(0, 59))
def test_each_step_of_a_path_is_true(synthetic, vocabulary, start, end):
    store, graph = synthetic
    found = path(graph, vocabulary, f"work-{start:06}", f"work-{end:06}")
    works = list(found["artwork"])
    assert (works[0], works[-1]) == (f"work-{start:06}", f"work-{end:06}")
    for (one, other), symbol in zip(pairwise(works), found["symbol"][1:], strict=True):
        assert symbol in symbols(store, one) & symbols(store, other)
