from types import SimpleNamespace

import pytest

from emile.extractors.layout import Layout
from emile.ontology.values import Box, Channel, Observation

CROSS = Observation("crucifix", Channel.SEEN, "regions", "", 0.9, Box(0.3, 0.05, 0.7, 0.6))


def laid_out(vocabulary, centres, *symbols):
    people = [
        Observation("person", Channel.SEEN, "yolo", "", 0.8, Box(x - 0.05, 0.5, x + 0.05, 0.95), number)
        for number, x in enumerate(centres)
    ]
    sight = SimpleNamespace(people=people, observations=[*people, *symbols])
    return {o.concept: o.person for o in Layout(vocabulary).observe(sight)}


@pytest.mark.parametrize(
    ("count", "layout"), [(0, "no_people"), (1, "one_person"), (3, "three_people"), (7, "small_group"), (8, "crowd")]
)
def test_people_are_counted(vocabulary, count, layout):
    assert list(laid_out(vocabulary, [0.5] * count)) == [layout]


def test_the_nearest_on_each_side_of_the_cross_are_placed(vocabulary):
    assert laid_out(vocabulary, [0.1, 0.8, 0.25, 0.5], CROSS) == {
        "small_group": None, "left_of_cross": 2, "right_of_cross": 1, "people_on_both_sides_of_cross": None,
    }  # fmt: skip


def test_one_side_is_not_both(vocabulary):
    assert set(laid_out(vocabulary, [0.2], CROSS)) == {"one_person", "left_of_cross"}
