"""What the distances between training pictures say: which are duplicates, and how far off a picture is a stranger."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from emile.extractors.facets import Gate, distance, familiarity

# Distances are 1 minus the cosine of two embeddings.
DUPLICATE, DUPLICATE_SHARE, TYPICAL_RANK = 0.05, 0.4, 10
EXAMPLES_A_CLASS = 64
NARROW, BROAD = 0.18, 0.26  # the usual distance within a class: pictures of one thing; pictures of one sort
NARROW_REACH, BROAD_REACH = (0.12, 0.19), 0.5
_ROWS_AT_ONCE = 512


def with_duplicates(embeddings: np.ndarray, groups: Sequence[str]) -> tuple[np.ndarray, int]:
    """Numbers for the groups, joined where they share a duplicate, and how many pictures have a duplicate.

    An empty group is the picture's own. Where all pictures look alike, a duplicate has to be that much closer.
    """
    count = len(embeddings)
    sample = np.sort(1 - embeddings[:: count // _ROWS_AT_ONCE + 1] @ embeddings.T)
    limit = min(DUPLICATE, DUPLICATE_SHARE * float(np.median(sample[:, min(TYPICAL_RANK, count - 1)])))
    links = []
    for start in range(0, count, _ROWS_AT_ONCE):  # each picture to its first duplicate and its last, or to itself
        near = 1 - embeddings[start : start + _ROWS_AT_ONCE] @ embeddings.T <= limit
        np.fill_diagonal(near[:, start:], True)
        links += [(start + n, other) for n, row in enumerate(near) for other in np.flatnonzero(row)[[0, -1]]]
    copied = len({one for one, other in links if one != other})
    first: dict[str, int] = {}
    links += [(n, first.setdefault(group, n)) for n, group in enumerate(groups) if group]
    graph = coo_array((np.ones(len(links)), tuple(np.array(links).T)), shape=(count, count))
    return connected_components(graph, directed=False)[1], copied


class Gatekeeper:
    """Makes a gate, and says what it would make of each training picture had that picture's group been left out."""

    def __init__(self, embeddings: np.ndarray, truth: np.ndarray, groups: np.ndarray, strict: bool | None) -> None:
        """By default the gate is strict where each class shows one thing, and lenient where it is a sort of picture."""
        self._embeddings, self._groups = embeddings, groups
        self._kept = [
            its[np.linspace(0, len(its) - 1, min(len(its), EXAMPLES_A_CLASS)).astype(int)]
            for its in map(np.flatnonzero, truth.T)
        ]
        rows = [row for n, c in np.argwhere(truth) if len(row := self._cosines(n, c))]
        nearest = np.array([distance(row) for row in rows] or [NARROW_REACH[1]])
        breadth = float(np.median([1 - np.median(row) for row in rows] or [0]))
        usual, far = np.percentile(nearest, [80, 90])
        narrow = max(np.clip(1.5 * usual, *NARROW_REACH), far)
        broad = max(1.5 * far, BROAD_REACH)
        leniency = np.interp(breadth, (NARROW, BROAD), (0, 1)) if strict is None else float(not strict)
        self.strict = leniency < 0.5
        classes = np.repeat(np.arange(len(self._kept)), [len(its) for its in self._kept])
        self.gate = Gate(embeddings[np.concatenate(self._kept)], classes, float(narrow + leniency * (broad - narrow)))

    def gated(self, chances: np.ndarray) -> np.ndarray:
        """Held-out chances, as the confidences that the facet would report."""
        rows = [self._cosines(n, c) for n, c in enumerate(np.nan_to_num(chances).argmax(1))]
        distances = np.array([distance(row) if len(row) else 0 for row in rows])
        return chances * familiarity(distances, self.gate.reach)[:, None]

    def _cosines(self, example: int, class_: int) -> np.ndarray:
        kept = self._kept[class_]
        return self._embeddings[kept[self._groups[kept] != self._groups[example]]] @ self._embeddings[example]
