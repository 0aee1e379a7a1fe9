"""Heads, gates and splits, on made-up embeddings whose structure is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from benchmarks.stand_ins import paint
from emile.extractors.concept_prompts import pack_facets
from emile.extractors.facets.heads import Facet, Facets
from emile.extractors.prompts import unit
from emile.extractors.training.facet_head import Recipe, Targets, choose_recipe
from emile.extractors.training.fitting import FOLDS, folds
from emile.extractors.training.likeness import Gatekeeper, duplicates, joined
from emile.extractors.weight_files import DEFAULT_ENCODER
from emile.ontology.errors import InputError
from emile.ontology.values import Box, Channel, Effort, Observation, Picture, Reading
from emile.ontology.vocabulary import Vocabulary

WIDTH = 64
CENTRES = unit(np.random.default_rng(0).normal(size=(6, WIDTH)) + 0.9).astype(np.float32)


def around(classes, noise, seed=1):
    scatter = np.random.default_rng(seed).normal(size=(len(classes), WIDTH)) * noise / WIDTH**0.5
    return unit(CENTRES[classes] + scatter).astype(np.float32)


def one_hot(classes):
    return np.eye(max(classes) + 1, dtype=bool)[classes]


def learned(classes, noise, strict=None):
    vectors, targets = around(classes, noise), Targets(one_hot(classes), False)
    recipe, _ = choose_recipe(vectors[:, None], targets, folds(range(len(classes)), targets.truth))
    gate = Gatekeeper(vectors, targets.truth, np.arange(len(classes)), strict).gate
    ids = tuple(f"f.c{n}" for n in range(max(classes) + 1))
    return Facet("f", ids, np.arange(len(ids)), recipe.fit(vectors[:, None], targets), gate, 0.6, False, "e", "m")


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), min_size=1, max_size=60))
def test_no_group_is_on_both_sides_and_a_class_of_lone_pictures_is_spread(examples):
    groups, classes = map(list, zip(*examples, strict=True))
    assert len(set(zip(groups, folds(groups, one_hot(classes)), strict=True))) == len(set(groups))
    fold = folds(range(len(classes)), one_hot(classes))
    for class_ in set(classes):
        assert np.ptp(np.bincount(fold[np.array(classes) == class_], minlength=FOLDS)) <= 1


def test_a_duplicate_joins_the_groups_of_its_copies_but_a_mere_likeness_does_not(tmp_path):
    pictures = [Image.open(paint(tmp_path / f"{n}.png", n)) for n in range(6)]
    pictures[5] = ImageOps.mirror(pictures[0]).resize((40, 30))
    groups = joined(list("aabcdd"), duplicates(around([0] * 6, 0.1), pictures.__getitem__))
    assert (len(set(groups[[0, 1, 4, 5]])), len(set(groups))) == (1, 3)


def test_pictures_with_no_near_neighbour_are_not_opened():
    assert duplicates(around(np.arange(300) % 6, 1.0), [].__getitem__) == []


@pytest.mark.parametrize("each", [2, 10])
def test_classes_of_one_thing_each_leave_a_stranger_unknown(each):
    facet = learned(np.repeat([0, 1, 2], each), 0.33)
    known, strangers = facet.confidences(around([0, 1, 2] * 10, 0.33, 2)), facet.confidences(around([3, 4, 5], 0.33))
    assert (known.argmax(1) == [0, 1, 2] * 10).all() and (known.max(1) >= facet.threshold).mean() >= 0.9
    assert strangers.max() <= 0.02
    candidates = facet.observations([None], strangers[:1])
    assert [o.asserted for o in candidates] == [False] * 3 and candidates[0].confidence > candidates[1].confidence


def test_the_gate_allows_for_an_embedding_of_the_other_effort():
    facet, rough = learned(np.repeat([0, 1, 2], 10), 0.33), around([0, 1, 2] * 10, 0.55, 2)
    plain, allowing = ((facet.confidences(rough, fast=fast).max(1) > 0.6).mean() for fast in (False, True))
    assert plain < 0.5 < allowing and facet.confidences(around([3, 4, 5], 0.33), fast=True).max() <= 0.02


def test_broad_classes_answer_for_pictures_farther_off_than_any_of_training():
    classes, farther = np.repeat([0, 1, 2], 30), around([0, 1, 2] * 10, 1.1, 2)
    assert (learned(classes, 0.7).confidences(farther).max(1) > 0.6).mean() >= 0.9
    assert (learned(classes, 0.7, strict=True).confidences(farther).max(1) > 0.6).mean() <= 0.3


def test_labels_that_mean_nothing_give_no_confidence():
    vectors, targets = around([0] * 100, 1.0), Targets(one_hot(np.arange(100) % 4), False)
    _, chances = choose_recipe(vectors[:, None], targets, folds(range(100), targets.truth))
    assert chances.max() < 0.6


def test_a_rare_class_counts_as_much_as_a_common_one():
    classes = [0] * 200 + [1] * 10
    head = Recipe(0.3).fit(around(classes, 2.5)[:, None], Targets(one_hot(classes), False))
    assert (head.chances(around([1] * 100, 2.5, 2)[:, None]).argmax(1) == 1).mean() > 0.6


@pytest.mark.parametrize(("order", "used"), [([0, 1, 2], True), ([1, 2, 0], False)])
def test_prompts_are_used_only_where_they_help(order, used):
    classes = np.repeat([0, 1, 2], 8)
    targets = Targets(one_hot(classes), False)
    recipe, _ = choose_recipe(around(classes, 2.0)[:, None], targets, folds(range(24), targets.truth), CENTRES[order])
    assert (recipe.prompts is not None) == used


def test_the_second_stage_learns_which_views_to_trust():
    """The last view misleads, which the mean of the views cannot know."""
    classes = np.arange(300) % 2
    views = np.stack([around(classes, 0.5, 1), around(classes, 0.5, 2), around(1 - classes, 0.5, 3)], axis=1)
    targets = Targets(one_hot(classes), False)
    recipe, chances = choose_recipe(views, targets, folds(range(300), targets.truth))
    head = recipe.fit(views, targets)
    assert (chances.argmax(1) == classes).mean() > 0.95
    assert head.chances(views)[targets.truth].mean() >= replace(head, second=None).chances(views)[targets.truth].mean()


def reading(whole, people, extractor, encoder="e"):
    persons = [
        Observation("person", Channel.SEEN, extractor, "m", 0.9, Box(n / 4, 0, n / 4 + 0.2, 1), n, True)
        for n in range(len(people))
    ]
    return Reading(Picture("p", 1, 1, encoder, Effort.STANDARD, ""), tuple(persons), whole, people)


@pytest.mark.parametrize(
    ("whole", "people", "extractor", "said"),
    [
        (0, [], "yolo", [("f.c0", None)]),
        (0, [4], "yolo", [("f.c0", None)]),
        (4, [1, 5, 0], "yolo", [("f.c1", 0), ("f.c0", 2)]),
        (0, [1], "yolo", [("f.c1", 0)]),
        (0, [4], "segment", []),
        (0, [1], "segment", [("f.c1", 0)]),
    ],
)
def test_a_facet_of_figures_classes_each_person_or_a_picture_that_is_one(whole, people, extractor, said):
    facet = replace(learned(np.repeat([0, 1], 10), 0.33), figures=True)
    found = facet.observe(reading(CENTRES[whole], CENTRES[people], extractor))
    assert [(o.concept, o.person) for o in found if o.asserted] == said
    assert all((o.box is None) == (o.person is None) for o in found)


def test_a_lenient_facet_of_figures_says_nothing_of_a_picture_with_nobody_in_it():
    facet, [vector] = learned(np.repeat([0, 1], 30), 0.7), around([0], 0.9, 2)
    for figures in (False, True):
        assert replace(facet, figures=figures).observe(reading(vector, CENTRES[:0], ""))[0].asserted != figures


def test_applying_the_facets_again_changes_nothing(vocabulary):
    facets, vector = Facets(vocabulary, [], DEFAULT_ENCODER), unit(np.ones(768, np.float32))
    once = facets.again(reading(vector, np.zeros((0, 768)), "yolo", DEFAULT_ENCODER))
    assert len(once.observations) >= 3 and facets.again(once).observations == once.observations


@pytest.mark.parametrize("table", ["treshold = 0.5", "threshold = 'high'", "figures = 'no'", "prompts = 3"])
def test_a_wrong_facet_table_is_named(tmp_path, table):
    (tmp_path / "pack.toml").write_text(f"[facets.genre]\n{table}\n")
    with pytest.raises(InputError, match=r"\[facets.genre\] is wrong"):
        pack_facets(Vocabulary.load(tmp_path, "urn:x:"))
