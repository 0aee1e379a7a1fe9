import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.kg.fragments import fragment_box, percent_fragment
from emile.ontology.values import Box

spans = st.lists(st.floats(0, 1), min_size=2, max_size=2, unique=True).map(sorted)


def test_a_box_is_left_top_width_and_height():
    assert percent_fragment(Box(0.1, 0.25, 0.3, 1.0)) == "xywh=percent:10,25,20,75"


@given(spans, spans)
def test_a_fragment_gives_the_very_same_box_back(xs, ys):
    box = Box(xs[0], ys[0], xs[1], ys[1])
    assert fragment_box(percent_fragment(box)) == box


@pytest.mark.parametrize("text", ["", "xywh=1,2,3,4", "xywh=percent:1,2,3", "xywh=percent:90,0,20,5"])
def test_what_is_no_box_is_refused(text):
    with pytest.raises(ValueError, match=r"not a box|leaves the picture"):
        fragment_box(text)
