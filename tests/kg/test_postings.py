import shutil
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emile.kg import postings as module
from emile.kg.artworks import Entry, put_claims, put_entry, remove
from emile.kg.postings import FILE_NAME, SOURCES, postings
from emile.kg.store import Store
from emile.ontology.values import Artwork, Claim, Kind

CLAIMS = st.dictionaries(
    st.sampled_from(["lily", "dove", "genre.still_life"]),
    st.tuples(st.integers(0, 10**6), st.booleans(), st.sampled_from(SOURCES)),
)
WORKS = st.tuples(st.sampled_from(["", "Giotto", "Dürer"]), st.none() | st.integers(-500, 2000), CLAIMS)
EDITS = st.lists(st.tuples(st.sampled_from(["a", 'b"', "ü/1", "7"]), st.none() | WORKS), max_size=8)


def edit(store, id_, work):
    with store.writing():
        if work is None:
            return remove(store, [id_])
        artist, year, claims = work
        put_entry(store, Entry(Artwork(id_, artist=artist, earliest=year, latest=year), False, False))
        made = [Claim(c, Kind.SYMBOL, n / 1e6, 0, sure, source) for c, (n, sure, source) in claims.items()]
        put_claims(store, {id_: made}, "any")


def assert_same(found, store):
    claims = [
        (found.ids[work], concept, confidence, asserted, SOURCES[source])
        for concept in found.claims
        for work, confidence, asserted, source in zip(*found.of(concept), strict=True)
    ]
    assert sorted(claims) == sorted(store.rows("SELECT artwork, concept, confidence, asserted, source FROM claim"))
    works = {
        found.ids[n]: (found.artists[found.artist[n]], None if np.isnan(found.latest[n]) else found.latest[n])
        for n in np.flatnonzero(found.alive)
    }
    assert works == {id_: tuple(cells) for id_, *cells in store.rows("SELECT id, artist, latest FROM artwork")}
    assert found.counts() == dict(store.rows("SELECT concept, count(*) FROM claim WHERE asserted GROUP BY 1"))


@settings(max_examples=25)
@given(edits=EDITS, laid_over=st.integers(0, 3))
def test_they_follow_any_edits_from_memory_and_from_the_file(tmp_path_factory, edits, laid_over):
    with closing(Store(tmp_path_factory.mktemp("edited"), create=True)) as store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "MOST_LAID_OVER", laid_over)
        known = postings(store)
        for id_, work in edits:
            edit(store, id_, work)
            known = postings(store, known)
            assert_same(known, store)
            assert_same(postings(store), store)
        assert postings(store, known) is known


@pytest.mark.parametrize("damage", [b"", b"not an index"])
def test_a_damaged_file_is_made_again(store, monkeypatch, damage):
    monkeypatch.setattr(module, "MOST_LAID_OVER", 0)
    postings(store)
    (store.folder / "index" / FILE_NAME).write_bytes(damage)
    assert_same(postings(store), store)
    assert (store.folder / "index" / FILE_NAME).stat().st_size > len(damage)


def test_the_file_of_a_copy_that_went_another_way_is_not_trusted(store, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MOST_LAID_OVER", 0)
    with closing(Store(shutil.copytree(store.folder, tmp_path / "copy"))) as copy:
        edit(copy, "work-000001", None)
        postings(copy)
    edit(store, "work-000002", None)
    shutil.copytree(tmp_path / "copy" / "index", store.folder / "index", dirs_exist_ok=True)
    assert_same(postings(store), store)


def test_the_best_come_first_and_ties_go_by_id(store):
    found = postings(store)
    scores = np.zeros(len(found.ids))
    scores[[found.numbers[f"work-{n:06}"] for n in (9, 3, 5, 7)]] = 1, 1, 2, 1
    assert [found.ids[number][-1] for number in found.best(scores, 3)] == ["5", "3", "7"]
    assert len(found.best(scores, 10)) == 4
