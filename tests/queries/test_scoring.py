"""Scoring, concluding and explaining on artworks whose evidence is given by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.explanation import explain
from emile.kg.artworks import put_claims
from emile.kg.workbench import workbench
from emile.ontology.knowledge import Knowledge, Weights
from emile.ontology.values import Box, Channel, Effort, Kind, Observation, Picture, Reading
from emile.queries.concluding import conclude
from emile.queries.scoring import probabilities
from emile.training.scratch import scratch_store

LEFT, RIGHT = Box(0, 0, 0.4, 1), Box(0.6, 0, 1, 1)
GAINS = {
    "prior": -5.8,
    "classifier": 1,
    "catalogue": 12,
    "attribute": 4,
    "cue": 2,
    "near": 2,
    "person": 1,
    "missing": 0.2,
    "scene": 6,
}


@pytest.fixture(scope="module")
def plain(vocabulary):
    """Round weights, so that the expected results don't move when the shipped ones are trained again."""

    def made(**changed):
        gains = {f"{kind} {reason}": gain for kind in ("figure", "scene") for reason, gain in (GAINS | changed).items()}
        return Knowledge(vocabulary, Weights(gains, {}, {"figure": 0.7, "scene": 0.7}), "plain")

    return made


def whole(concept, confidence):
    return Observation(concept, Channel.WHOLE, "classifier", "m", confidence)


def seen(concept, person=None, box=LEFT):
    return Observation(concept, Channel.SEEN, "regions", "m", 0.9, box, person, True)


def alike(concept, person, box):
    return Observation(concept, Channel.PERSON, "classifier", "m", 0.6, box, person)


def read(knowledge, *observations, title=(), effort=Effort.STANDARD):
    reading = Reading(Picture("a", 9, 9, "e", effort, ""), observations, np.ones(2), np.ones((2, 2)))
    statements = [Observation(id_, Channel.CATALOGUE, "title", "m", 1 / len(title), detail="words") for id_ in title]
    with scratch_store([reading], {"a": statements}) as store:
        with store.writing():
            put_claims(store, conclude(store, knowledge, ["a"]), knowledge.version)
        with workbench(store, knowledge, ["a"], claims=True) as graph:
            return explain(store, knowledge, "a", graph)


def claims(reading):
    return {claim.concept: claim for claim in reading.concluded}


def test_with_no_evidence_nothing_is_claimed(plain):
    assert read(plain()).concluded == []


def test_symbols_overturn_the_classifier_and_are_the_reasons(plain):
    reading = read(plain(), whole("anthony_abbot", 0.5), whole("jerome", 0.3), seen("lion"), seen("cardinal_hat"))
    assert [claim.concept for claim in reading.of_kind(Kind.FIGURE) if claim.asserted] == ["jerome"]
    pro, contra = reading.reasons("jerome")
    assert "it shows a lion (90%), an attribute of Saint Jerome" in [term.sentence for term in pro]
    assert {term.reason for term in reading.explainer.terms("anthony_abbot")} >= {"classifier", "missing"}
    assert not [term for term in contra if term.cue == "lion"]


def test_the_terms_add_up_to_the_stored_confidence(plain):
    reading = read(
        plain(), whole("nativity", 0.6), whole("virgin_mary", 0.4), whole("peter", 0.1), seen("ox"), seen("keys")
    )
    log_odds = reading.terms.groupby("concept")["value"].sum()
    for claim in reading.of_kind(Kind.FIGURE):
        assert claim.confidence == pytest.approx(1 / (1 + math.exp(-log_odds[claim.concept])), abs=1e-5)


def test_the_two_births_are_told_apart_by_their_setting(plain):
    both = whole("nativity", 0.45), whole("birth_of_the_virgin", 0.45)
    for cues, scene in ((("stable", "ox"), "nativity"), (("bedchamber", "bed"), "birth_of_the_virgin")):
        reading = read(plain(), *both, *map(seen, cues))
        first, second = reading.of_kind(Kind.SCENE)[:2]
        assert (first.concept, first.asserted, second.asserted) == (scene, True, False)
        assert reading.label(cues[0]) in reading.explainer.difference(first.concept, second.concept)


def test_a_scene_implies_its_people_and_its_broader_scenes(plain):
    found = claims(read(plain(), whole("annunciation", 0.99), whole("gabriel", 0.05), whole("virgin_mary", 0.05)))
    assert found["gabriel"].asserted
    assert found["virgin_mary"].asserted
    assert all(
        found[above].confidence >= found["annunciation"].confidence
        for above in plain().vocabulary.ancestors("annunciation")
    )


def test_an_attribute_counts_more_on_the_right_person_whose_box_takes_the_name(plain):
    evidence = whole("peter", 0.3), alike("peter", 1, RIGHT)
    near, far = (claims(read(plain(), *evidence, seen("keys", person)))["peter"] for person in (1, 0))
    assert near.confidence > far.confidence
    assert near.box == RIGHT


def test_the_conclusion_from_pixels_is_kept_beside_the_catalogues(plain):
    found = claims(read(plain(), whole("jerome", 0.9), whole("paul", 0.01), title=["paul"]))
    assert (found["paul"].asserted, found["paul"].source) == (True, "catalogue")
    assert found["paul"].pixels_confidence < 0.02
    assert found["jerome"].source == "pixels"


def test_a_bare_saint_john_leaves_the_choice_to_the_picture(knowledge):
    johns = "john_the_baptist", "john_the_evangelist"
    for likely, other in (johns, johns[::-1]):
        found = claims(read(knowledge, whole(likely, 0.8), whole(other, 0.01), title=johns))
        assert (found[likely].asserted, found[other].asserted) == (True, False)


def test_nothing_is_missing_from_a_picture_that_was_not_searched(plain):
    assert "missing" not in set(read(plain(), whole("jerome", 0.5), effort=Effort.FAST).terms["reason"])


def test_text_edges_say_when_they_confirm_dispute_or_overturn(plain):
    texts = plain(attribute=0, missing=0, text=2)

    def verdict(*observations):
        return " ".join(read(texts, *observations, seen("lion")).explainer.text_verdict())

    assert "confirm the classifier's Saint Jerome, whom they link with a lion" in verdict(whole("jerome", 0.9))
    assert "dispute the classifier's Saint Cecilia" in verdict(whole("cecilia", 0.2), whole("jerome", 0.001))
    assert "overturned the first choice, Saint Cecilia, for Saint Jerome" in verdict(
        whole("cecilia", 0.3), whole("jerome", 0.25)
    )


@given(st.lists(st.floats(-500, 500), min_size=1, max_size=8))
def test_scenes_compete_and_figures_do_not(values):
    found = pd.DataFrame(
        {
            "artwork": "a",
            "target": list(map(str, range(len(values)))),
            "prior": -1.0,
            "value": values,
            "pixels_value": 0.0,
        }
    )
    scenes, figures = (probabilities(found, kind)["confidence"] for kind in (Kind.SCENE, Kind.FIGURE))
    assert 0 <= scenes.sum() <= 1 + 1e-9
    assert (scenes <= figures + 1e-12).all()
    assert figures[0] == probabilities(found[:1], Kind.FIGURE)["confidence"][0]


@pytest.mark.parametrize(
    ("figure", "symbol", "words"),
    [("peter", "keys", "shows keys"), ("luke", "ox", "shows an ox"), ("george", "armour", "shows armour")],
)
def test_a_symbol_takes_the_article_that_it_needs(plain, figure, symbol, words):
    reading = read(plain(dress=2), whole(figure, 0.5), seen(symbol))
    assert any(words in term.sentence for term in reading.explainer.terms(figure))
