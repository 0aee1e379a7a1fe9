import numpy as np
import pytest

from emile.kg.artworks import Entry, get_views, put_entry, put_views
from emile.ontology.errors import UsageError
from emile.ontology.values import Artwork
from emile.queries import similar
from emile.queries.similar import by_look, nearest


def test_another_encoders_pictures_are_not_compared(gallery):
    found = nearest(gallery.store, "another", np.ones(5), 3)
    assert (list(found.columns), len(found)) == (["artwork", "file", "title", "score"], 0)


def test_the_score_is_the_cosine(gallery):
    found = nearest(gallery.store, "flat", np.array([0.0, 5.0]), 2)
    assert found[["artwork", "file", "title"]].to_numpy().tolist() == [
        ["fish", "fish.jpg", "Still Life"],
        ["augustine", "augustine.jpg", "Saint Augustine"],
    ]
    assert list(found["score"]) == pytest.approx([np.sin(1.21), np.sin(1.0)], abs=1e-3)


@pytest.mark.parametrize(("among", "expected"), [([], []), (["angelico", "roses", "eyck"], ["roses", "eyck"])])
def test_only_the_works_asked_for_are_ranked(gallery, monkeypatch, among, expected):
    monkeypatch.setattr(similar, "PICTURES_PER_READ", 2)
    assert list(nearest(gallery.store, "flat", np.array([0.0, 1.0]), 2, among)["artwork"]) == expected


def test_a_work_is_not_its_own_look_alike(gallery):
    assert list(by_look(gallery.store, "jerome-2", 2)["artwork"]) == ["jerome-1", "jerome-3"]


def test_a_work_with_two_pictures_comes_once(store):
    with store.writing():
        put_views(store, "work-000001", get_views(store, "work-000001") + get_views(store, "work-000002"))
    found = by_look(store, "work-000002", 100)
    assert (len(found), found["artwork"].is_unique, found["artwork"][0]) == (59, True, "work-000001")


def test_a_work_without_a_picture_has_no_look(store):
    with store.writing():
        put_entry(store, Entry(Artwork("lost"), False, False))
    with pytest.raises(UsageError, match="lost has no picture"):
        by_look(store, "lost")
