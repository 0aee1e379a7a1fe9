import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.doodles import doodle
from emile.extractors.parts.correction import Anatomy
from emile.extractors.parts.pieces import Pieces, touching

SAIL, HULL, MAST = 1, 2, 3


def boat(seed):
    return doodle("boat", seed, filled=True)[::3, ::3]


@pytest.fixture(scope="module")
def anatomy():
    return Anatomy.fit(map(boat, range(40)), 3)


def mistaken(chance):
    """A boat whose sail the network takes for a hull, with this chance."""
    truth = boat(99)
    chances = np.eye(4)[truth].transpose(2, 0, 1)
    chances[SAIL, truth == SAIL], chances[HULL, truth == SAIL] = 1 - chance, chance
    return truth, chances


def test_an_unusual_labelling_has_more_energy(anatomy):
    swapped = np.array([0, HULL, SAIL, MAST])[boat(99)]
    assert anatomy.energy(Pieces.of(swapped)[0]) > anatomy.energy(Pieces.of(boat(99))[0]) + 5


def test_a_doubtful_piece_is_relabelled(anatomy):
    truth, chances = mistaken(0.55)
    corrected = anatomy.corrected(chances, chances.argmax(axis=0), 1.0)
    assert np.array_equal(corrected.argmax(axis=0), truth)
    assert np.allclose(corrected.sum(axis=0), 1)


def test_a_sure_piece_stands(anatomy):
    _, chances = mistaken(0.95)
    assert np.array_equal(anatomy.corrected(chances, chances.argmax(axis=0), 100.0), chances)


def test_parts_touch_across_a_small_gap_and_not_round_the_edge():
    assert touching(np.array([[1, 0, 2, 0, 0, 3]]), 3).tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


@given(arrays(np.int64, (7, 9), elements=st.integers(0, 3)), st.integers(0, 99))
def test_any_labelling_has_an_energy_and_correcting_it_keeps_the_chances(anatomy, cells, seed):
    pieces, _ = Pieces.of(cells)
    merged = pieces.relabelled(pieces.parts)
    assert merged.moments[:, 0].sum() == (cells > 0).sum()
    assert np.isfinite(anatomy.energy(merged))
    chances = np.random.default_rng(seed).dirichlet(np.ones(4), cells.shape).transpose(2, 0, 1)
    chances = (chances + np.eye(4)[cells].transpose(2, 0, 1)) / 2
    assert np.array_equal(np.sort(anatomy.corrected(chances, cells, 1.0), axis=0), np.sort(chances, axis=0))
