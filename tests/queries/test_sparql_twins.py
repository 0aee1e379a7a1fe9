"""The `.rq` files against their `.cypher` twins."""

import shutil
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from rdflib.plugins.sparql import prepareQuery

from emile.kg import artworks
from emile.kg.cypher_index import CypherIndex
from emile.kg.store import Store
from emile.ontology.prefixes import PREFIXES
from emile.ontology.values import Artwork, Channel, Kind, Observation
from emile.queries import linking, scoring
from emile.queries.concluding import conclude
from emile.queries.sparql import Sparql

ODD = 'x" } $kind \\u0022 <é> 100%'
FAST = "work-000002"
WORKS = ["work-000000", "work-000001", "work-000002", "work-000003", "work-000017", ODD]


@pytest.fixture(scope="module")
def engines(synthetic_folder, knowledge, tmp_path_factory):
    with closing(Store(shutil.copytree(synthetic_folder, tmp_path_factory.mktemp("twins") / "library"))) as store:
        with store.writing():  # a work of two pictures, whose catalogue names a symbol and one saint twice
            artworks.put_entry(store, artworks.Entry(Artwork(ODD), False, False))
            artworks.put_views(store, ODD, [artworks.get_views(store, id_)[0] for id_ in WORKS[1:3]])
            fast = artworks.get_views(store, FAST)[0].picture  # which is also one of the two
            store.sql.execute("UPDATE picture SET effort = 'fast' WHERE id = ?", (fast,))
            said = Observation("peter", Channel.CATALOGUE, "title", "names", 1.0)
            artworks.put_statements(store, {ODD: [said, replace(said, confidence=0.5), replace(said, concept="pear")]})
            artworks.put_claims(store, conclude(store, knowledge, [ODD]), knowledge.version)
        with closing(CypherIndex(store)) as index:
            yield index.engine(knowledge), Sparql(store, knowledge)


def ordered(terms):
    return terms.sort_values(["target", "reason", "cue"], ignore_index=True)


@pytest.mark.parametrize(
    ("kind", "reasons"),
    [
        (Kind.SCENE, {"classifier", "cue", "participant", "missing", "catalogue"}),
        (Kind.FIGURE, {"classifier", "attribute", "near", "missing", "catalogue", "scene"}),
    ],
)
def test_both_languages_give_the_same_terms(engines, kind, reasons):
    cypher, sparql = engines
    of_all = scoring.terms(cypher, kind)  # the form that ingest runs, for which Ladybug makes another plan
    for work in WORKS:
        found = sparql.terms(kind, work)
        for wanted in (scoring.terms(cypher, kind, work), of_all[of_all["artwork"] == work]):
            pd.testing.assert_frame_equal(ordered(found), ordered(wanted), atol=1e-9, rtol=0)
        reasons = reasons - set(found["reason"])
    assert not reasons, "these works do not reach every part of the query"


@pytest.mark.parametrize("kind", [Kind.SCENE, Kind.FIGURE])
def test_nothing_is_missed_in_a_picture_that_was_not_searched(engines, kind):
    def missing(work):
        return set(scoring.terms(engines[0], kind, work).query("reason == 'missing'")["target"])

    assert missing(FAST) == set() != missing(ODD) <= missing(WORKS[1])


@pytest.mark.parametrize("work", WORKS)
@pytest.mark.parametrize("limit", [5, 100])
def test_both_languages_give_the_same_links(engines, vocabulary, work, limit):
    cypher, sparql = engines
    found = sparql.related(work, limit)
    assert len(found) >= 5
    wanted = linking.related(cypher, vocabulary, work, limit=limit)[["artwork", "score"]]
    pd.testing.assert_frame_equal(found, wanted, atol=2e-6, rtol=0)


def test_an_unknown_work_has_no_rows(engines):
    assert engines[1].terms(Kind.SCENE, "nothing").empty
    assert engines[1].related("nothing").empty


def test_the_texts_are_standard_sparql(engines):
    for text in (engines[1].terms_text(Kind.SCENE, ODD), engines[1].related_text(ODD)):
        assert prepareQuery(text, initNs=PREFIXES).algebra.name == "SelectQuery"
