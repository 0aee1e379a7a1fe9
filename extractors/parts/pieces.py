"""A labelling as a graph: its connected pieces, their shapes, and which of them touch."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components
from skimage.measure import label

REACH = ((0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0))  # in cells; strokes that meet seldom quite touch


def touching(numbers: np.ndarray, count: int) -> np.ndarray:
    """Which of the numbers from 1 to `count` lie side by side in a map."""
    found, padded = np.zeros((count + 1, count + 1), bool), np.pad(numbers, 2)
    for shift in REACH:
        found[padded, np.roll(padded, shift, (0, 1))] = True
    return (found | found.T)[1:, 1:] & ~np.eye(count, dtype=bool)


@dataclass(frozen=True)
class Pieces:
    parts: np.ndarray  # each one's part number
    moments: np.ndarray  # the sums of 1, x, y, xx, xy and yy over its cells, which add when pieces merge
    touch: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray) -> tuple[Self, np.ndarray]:
        """Also a map of the pieces, numbered from 1."""
        places, count = label(cells, connectivity=2, return_num=True)
        y, x = np.nonzero(places)
        owners, parts = places[y, x] - 1, np.zeros(count, int)
        parts[owners] = cells[y, x]
        terms = np.ones(len(x)), x, y, x * x, x * y, y * y
        moments = np.stack([np.bincount(owners, term, count) for term in terms], axis=1)
        return cls(parts, moments, touching(places, count)), places

    def relabelled(self, parts: np.ndarray) -> "Pieces":
        """Pieces of one part that touch become one, and those that became background are gone."""
        _, owners = connected_components(self.touch & (parts[:, None] == parts), directed=False)
        kept, firsts = np.unique(owners[parts > 0], return_index=True)
        members = kept[:, None] == owners
        touch = members @ self.touch @ members.T & ~np.eye(len(members), dtype=bool)
        return Pieces(parts[parts > 0][firsts], members @ self.moments, touch)

    def shapes(self) -> np.ndarray:
        """For each piece the log of its share of the area, its roundness, and its centre within the whole."""
        centres, _, roundness = _ellipses(self.moments)
        centre, spread, _ = _ellipses(self.moments.sum(axis=0, keepdims=True))
        areas = self.moments[:, 0]
        return np.column_stack([np.log(areas / areas.sum()), roundness, (centres - centre) / np.sqrt(spread)])

    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For pieces that touch: the lower part number, the higher, and their offset and log ratio of areas."""
        first, second = np.nonzero(self.touch & (self.parts[:, None] < self.parts))
        centres, spreads, _ = _ellipses(self.moments)
        offsets = (centres[second] - centres[first]) / np.sqrt(spreads[first] + spreads[second])[:, None]
        ratios = np.log(self.moments[second, 0] / self.moments[first, 0])
        return self.parts[first], self.parts[second], np.column_stack([offsets, ratios])


def _ellipses(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Centres, mean squared radii, and the short axis over the long one."""
    x, y, xx, xy, yy = (moments[:, 1:] / moments[:, :1]).T
    across, down = xx - x * x + 1 / 12, yy - y * y + 1 / 12  # a cell has a spread of its own
    spread, lean = across + down, np.hypot(across - down, 2 * (xy - x * y))
    return np.column_stack([x, y]), spread, np.sqrt(np.maximum(spread - lean, 0) / (spread + lean))
