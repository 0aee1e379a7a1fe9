"""What the distances between training pictures say: which are duplicates, and how far off a picture is a stranger."""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from emile.extractors.facets.heads import Gate, distance, familiarity

# Distances are 1 minus the cosine of two embeddings.
DUPLICATE = (0.05, 0.8), (0.1, 0.95)  # either: at most this distance, with thumbnails at least this correlated
EXAMPLES_A_CLASS = 64
NARROW, BROAD = 0.18, 0.26  # the usual distance within a class: pictures of one thing; pictures of one sort
NARROW_REACH, BROAD_REACH = (0.12, 0.19), 0.5
_ROWS_AT_ONCE, _SIDE = 256, 12


def duplicates(embeddings: np.ndarray, picture: Callable[[int], Image.Image]) -> list[tuple[int, int]]:
    """Each picture that has duplicates, with the first of them and the last: enough to join them all.

    Embeddings alone would take all the figures of a codex for copies, so near pictures are compared as thumbnails.
    """
    count, links = len(embeddings), []
    thumbnails, made = np.zeros((count, _SIDE, _SIDE), np.float32), np.zeros(count, bool)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        distances = 1 - embeddings[rows] @ embeddings.T
        np.fill_diagonal(distances[:, start:], np.inf)
        near = distances <= max(reach for reach, _ in DUPLICATE)
        wanted = near.any(0)
        wanted[rows] |= near.any(1)
        for n in np.flatnonzero(wanted & ~made):
            thumbnails[n], made[n] = _thumbnail(picture(n)), True
        own = thumbnails[rows]
        plain, mirrored = (np.tensordot(side, thumbnails, ((1, 2), (1, 2))) for side in (own, own[..., ::-1]))
        same = np.any([(distances <= reach) & (np.maximum(plain, mirrored) >= least) for reach, least in DUPLICATE], 0)
        links += [(start + n, other) for n in np.flatnonzero(same.any(1)) for other in np.flatnonzero(same[n])[[0, -1]]]
    return links


def _thumbnail(image: Image.Image) -> np.ndarray:
    grey = np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32)
    return (grey - grey.mean()) / max(grey.std() * _SIDE, 1e-6)


def joined(groups: Sequence[str], links: Sequence[tuple[int, int]]) -> np.ndarray:
    """A number for each item's group. Groups that a link joins have the same."""
    first: dict[str, int] = {}
    pairs = np.array([*links, *((n, first.setdefault(group, n)) for n, group in enumerate(groups))])
    return connected_components(coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(groups),) * 2), False)[1]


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
        self.strict = bool(leniency < 0.5)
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
