"""Trains word2vec on runs of concepts, and reads from it how strongly one concept calls up another."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
from gensim.models import Word2Vec
from scipy.special import expit

# Tuned on Iconclass's attribute lists.
MODELS = 3
EPOCHS = 12
WINDOW = 10  # in concepts, which is most often the whole run
NOISE_EXPONENT = 0.5  # the scores divide by a concept's frequency to this power
HUB_SHARE = 0.3  # of its mean score, taken from a symbol that is near every figure
MIN_TOKENS = 20_000  # a smaller corpus is repeated, or its vectors would barely leave their random start


@dataclass(frozen=True)
class Similarities:
    """Between 0 and 1, from one concept to another. The scale is the same for every concept."""

    index: dict[str, int]
    matrix: np.ndarray

    def between(self, source: str, target: str) -> float:
        """0 where the corpus lacks either."""
        if source not in self.index or target not in self.index:
            return 0.0
        return float(self.matrix[self.index[source], self.index[target]])


def train(runs: Sequence[list[str]], symbols: Container[str], seed: int) -> Similarities:
    """Input against output vectors: two input vectors say that concepts are alike, not that they go together."""
    ids = sorted({id_ for run in runs for id_ in run})
    if not ids:
        return Similarities({}, np.zeros((0, 0)))
    runs = list(runs) * (MIN_TOKENS // sum(map(len, runs)) + 1)
    random = np.random.default_rng(abs(seed))
    scores = np.zeros((len(ids), len(ids)))
    for _ in range(MODELS):
        model = Word2Vec(
            [runs[number] for number in random.permutation(len(runs))],
            sg=1,
            window=WINDOW,
            epochs=EPOCHS,
            ns_exponent=NOISE_EXPONENT,
            min_count=1,
            sample=0,
            workers=1,  # more would race, and the seed would not repeat the run
            seed=int(random.integers(2**31)),
        )
        rows = [model.wv.key_to_index[id_] for id_ in ids]
        scores += model.wv.vectors[rows] @ model.syn1neg[rows].T / MODELS
    subjects = [row for row, id_ in enumerate(ids) if id_ not in symbols]
    scores -= HUB_SHARE * scores[subjects or slice(None)].mean(axis=0)
    return Similarities({id_: row for row, id_ in enumerate(ids)}, expit(scores))
