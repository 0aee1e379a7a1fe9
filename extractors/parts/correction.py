"""Scores a labelling by how usual its parts are, and relabels doubtful pieces where that lowers the energy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from emile.extractors.parts.pieces import Pieces

COMPONENTS, SAMPLES_PER_COMPONENT = 3, 15
MOST_PIECES = 5  # of one part; more count as this many
STRANGEST = 3.0  # no one piece or pair is worth more, in log-odds
DOUBTFUL, PLAUSIBLE = 0.85, 0.05  # a piece's mean chance for its part, and for another that it might be
MOST_DOUBTFUL = 20


@dataclass(frozen=True)
class Anatomy:
    """What is usual in a category. Arrays are indexed by part number, and at 0 hold the mixture of all parts.

    A mixture has a row for each Gaussian: its log weight, its means, and its log deviations.
    """

    shapes: np.ndarray  # mixtures over `Pieces.shapes`
    pairs: np.ndarray  # mixtures over `Pieces.pairs`
    adjacency: np.ndarray  # the chance that two parts touch when both are there
    counts: np.ndarray  # the chance of each number of pieces

    @classmethod
    def fit(cls, labellings: Iterable[np.ndarray], parts: int) -> Self:
        graphs = [pieces for pieces, _ in map(Pieces.of, labellings) if len(pieces.parts)]
        numbers, shapes = np.concatenate([g.parts for g in graphs]), np.concatenate([g.shapes() for g in graphs])
        first, second, pairs = (np.concatenate(column) for column in zip(*(g.pairs() for g in graphs), strict=True))
        span = range(parts + 1)
        any_shape, any_pair = _mixture(shapes, np.zeros((COMPONENTS, 9))), _mixture(pairs, np.zeros((COMPONENTS, 7)))
        counts, touch = (np.array(c) for c in zip(*(_census(graph, parts + 1) for graph in graphs), strict=True))
        present = (counts > 0).astype(float)
        return cls(
            np.array([_mixture(shapes[numbers == a], any_shape) for a in span]),
            np.array([[_mixture(pairs[(first == a) & (second == b)], any_pair) for b in span] for a in span]),
            (touch.sum(axis=0) + 1) / (present.T @ present + 2),
            (np.eye(MOST_PIECES + 1)[counts].sum(axis=0) + 1) / (len(graphs) + MOST_PIECES + 1),
        )

    def energy(self, pieces: Pieces) -> float:
        """Shapes and pairs count against those of any part, so that having fewer pieces is no gain in itself."""
        counts, touch = _census(pieces, len(self.counts))
        both = np.triu(np.outer(counts, counts) > 0, 1)
        odds = np.log(self.counts[np.arange(len(counts)), counts]).sum()
        odds += np.log(np.clip(np.where(touch, self.adjacency, 1 - self.adjacency)[both], 1e-3, 1)).sum()
        if len(pieces.parts):
            first, second, pairs = pieces.pairs()
            odds += _log_ratio(pieces.shapes(), self.shapes[pieces.parts], self.shapes[0])
            odds += _log_ratio(pairs, self.pairs[first, second], self.pairs[0, 0])
        return -float(odds)

    def corrected(self, chances: np.ndarray, cells: np.ndarray, weight: float) -> np.ndarray:
        """The chances, with those of the old and the new part exchanged in each piece that is relabelled.

        The energy is the network's surprise at a hundred average cells, plus `weight` times this model's.
        """
        pieces, places = Pieces.of(cells)
        if not (count := len(pieces.parts)):
            return chances

        def summed(planes: np.ndarray) -> np.ndarray:
            return np.stack([np.bincount(places.ravel(), plane.ravel(), count + 1)[1:] for plane in planes], axis=1)

        means = summed(chances) / pieces.moments[:, :1]
        surprise = summed(-np.log(chances + 1e-6)) * 100 / pieces.moments[:, 0].sum()

        def total(parts: np.ndarray) -> float:
            return surprise[np.arange(count), parts].sum() + weight * self.energy(pieces.relabelled(parts))

        parts, sureness = pieces.parts, means[np.arange(count), pieces.parts]
        least, chances = total(parts), chances.copy()
        for piece in np.argsort(sureness)[: min((sureness < DOUBTFUL).sum(), MOST_DOUBTFUL)]:
            old = pieces.parts[piece]
            for new in np.setdiff1d(np.flatnonzero(means[piece] >= PLAUSIBLE), old):
                trial = np.where(np.arange(count) == piece, new, parts)
                if (energy := total(trial)) < least:
                    least, parts = energy, trial
            here, new = places == piece + 1, parts[piece]
            chances[old, here], chances[new, here] = chances[new, here], chances[old, here]
        return chances


def _census(pieces: Pieces, size: int) -> tuple[np.ndarray, np.ndarray]:
    """How many pieces each part has, and which parts touch."""
    members = np.arange(size)[:, None] == pieces.parts
    return np.minimum(members.sum(axis=1), MOST_PIECES), members @ pieces.touch @ members.T


def _mixture(samples: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    from sklearn.mixture import GaussianMixture

    if not (count := min(len(np.unique(samples, axis=0)) // SAMPLES_PER_COMPONENT, COMPONENTS)):
        return otherwise
    fitted = GaussianMixture(count, covariance_type="diag", reg_covar=0.01, tol=0.01, random_state=0).fit(samples)
    rows = np.column_stack([np.log(fitted.weights_), fitted.means_, np.log(fitted.covariances_) / 2])
    unused = np.zeros((COMPONENTS - count, rows.shape[1]))
    unused[:, 0] = -100
    return np.vstack([rows, unused])


def _log_ratio(samples: np.ndarray, own: np.ndarray, common: np.ndarray) -> float:
    def log_density(mixtures: np.ndarray) -> np.ndarray:
        means, deviations = np.split(mixtures[..., 1:], 2, axis=-1)
        exponents = -(((samples[:, None] - means) / np.exp(deviations)) ** 2) / 2 - deviations
        return np.logaddexp.reduce(mixtures[..., 0] + exponents.sum(axis=-1), axis=-1)

    return float(np.clip(log_density(own) - log_density(common), -STRANGEST, STRANGEST).sum())
