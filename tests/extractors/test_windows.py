import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.extractors.encoding.windows import box_around, box_masks, spot_at
from emile.ontology.values import Box


@given(st.sampled_from([14, 16, 24]), st.floats(0, 1), st.floats(0, 1), st.integers(0, 1000))
def test_the_box_round_a_peak_holds_the_peak_and_little_else(grid, x, y, seed):
    values = np.random.default_rng(seed).random((grid - 1) ** 2)
    values[spot := spot_at(x, y, grid)] = 10
    box = box_around(values, spot, grid)
    assert abs(box.centre[0] - x) <= 1.01 / grid
    assert abs(box.centre[1] - y) <= 1.01 / grid
    assert box.area < (3 / grid) ** 2


def test_a_box_follows_one_connected_region():
    values = np.zeros((13, 13))
    values[1:4, 1:7], values[10:12, 10:12] = 5, 5
    box = box_around(values.ravel(), spot_at(0.2, 0.2, 14), 14)
    assert box.xyxy == pytest.approx((1.5 / 14, 1.5 / 14, 7.5 / 14, 4.5 / 14), abs=0.5 / 14)


def test_a_child_in_front_is_mostly_left_out_of_the_mother():
    mother, child = box_masks([Box(0, 0, 1, 1), Box(0.5, 0.5, 1, 1)], 2)
    assert mother == pytest.approx([1, 1, 1, 0.1])
    assert child == pytest.approx([0, 0, 0, 1])
