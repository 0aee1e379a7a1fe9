import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from emile.training.scores import MOST_DRAWN, Scores


def test_rates_worked_by_hand():
    truth = np.eye(4, dtype=bool)[[0, 0, 0, 1, 2, 3, 3]]
    confidences = np.array(
        [[0.9, 0.1, 0, 0], [0.6, 0.4, 0, 0], [0.1, 0.9, 0, 0], [0, 1, 0, 0], [0.5, 0.2, 0.3, 0], [0.02, 0, 0, 0],
         [0, 0.9, 0, 0]]
    )  # fmt: skip
    scores = Scores.of(["a", "b", "c", "unknown"], truth, confidences, 0.8, several=False)
    table = scores.table.set_index("class")
    assert table.loc["a"].tolist() == [3, 0.667, 0.667, 0.667, 1, 0.333]
    assert table.loc["b"].tolist() == [1, 0.333, 1, 0.5, 0.333, 1]
    assert table["recall"][["unknown", "(mean)", "(all)"]].tolist() == [0.5, 0.556, 0.6]
    assert scores.warnings() == ["Never predicted: c."]
    assert scores.confusion().loc["unknown"].tolist() == [0, 1, 0, 1]


@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.integers(2, 6), st.booleans())
def test_the_table_and_the_matrix_agree(seed, count, classes, several):
    rng = np.random.default_rng(seed)
    truth = np.eye(classes, dtype=bool)[rng.integers(classes, size=count)] | (
        rng.random((count, classes)) < several / 3
    )
    scores = Scores.of(list("abcdef"[:classes]), truth, rng.random((count, classes)), 0.7, several)
    matrix = scores.confusion()
    hits = sum(matrix.loc[key, key] for key in scores.keys if key in matrix.index)
    assert scores.table["recall"].iloc[-1] == pytest.approx(hits / truth.sum(), abs=1e-3)
    assert several or matrix.to_numpy().sum() == count


def test_many_classes_make_a_picture_of_bounded_size(tmp_path):
    keys, truth = [f"c{n}" for n in range(300)], np.eye(300, dtype=bool)
    Scores.of(keys, truth, np.roll(truth, 1, 1) * 1.0, 0.5, several=False).draw(tmp_path / "a.png", r"$\nothing$")
    assert max(Image.open(tmp_path / "a.png").size) < 60 * MOST_DRAWN
