"""Lays a sketch over pictures' line maps: at every place and size on the coarse ones, then bent to fit the fine."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emile.extractors.sketches.line_maps import (
    COARSE,
    DIRECTIONS,
    FINE,
    STEPS,
    LineMaps,
    contrasted,
    fitted,
    sketch_energy,
)
from emile.extractors.sketches.lines import extent
from emile.ontology.values import Box

SIDES = (18, 16, 14, 12, 10, 9, 8, 7, 6, 5)  # the sketch's longer side, in coarse cells
STRETCHES = (0.62, 0.72, 0.85, 1.18, 1.39, 1.61)  # a pad is seldom the shape of the picture
TRIES = 5  # placements that are bent to fit
BLOCK, SLIP = 4, 3  # in fine cells: what moves as one, and how far
COARSE_SHARE = 0.3  # of the score
SMALL_BONUS = 0.12  # a large sketch has more blocks to bend, and so fits a wrong picture better than a small one
BLOCKS = FINE // BLOCK
_BLUR = cv2.GaussianBlur(np.eye(BLOCKS, dtype=np.float32), (1, 7), 1)
_NEIGHBOURS = np.kron(_BLUR, _BLUR)  # a blur over the grid of blocks, as a matrix
_SLIP_KEEPS = 1 - 0.01 * (np.mgrid[-SLIP : SLIP + 1, -SLIP : SLIP + 1] ** 2).sum(axis=0).ravel()


class Placement(NamedTuple):
    """In coarse cells."""

    left: int
    top: int
    width: int
    height: int

    def box(self, size_wh: tuple[int, int]) -> Box:
        left, top, width, height = (cells * COARSE / FINE for cells in fitted(size_wh, FINE))
        x, y = self.left - left, self.top - top
        return Box.clipped(x / width, y / height, (x + self.width) / width, (y + self.height) / height)


class Sketch:
    """Its fits are roughly the cosine between the placed sketch and the whole of a picture's map."""

    def __init__(self, lines: np.ndarray) -> None:
        left, top, width, height = extent(lines)
        margin = max(width, height) // 30 + 1
        self._energy = sketch_energy(np.pad(lines[top : top + height, left : left + width], margin))
        self._stamp = cache(self._make_stamp)
        self._placements = _placements(self._energy.shape[1] / self._energy.shape[0])
        self._coarse = np.stack([self._laid(placement, COARSE).ravel() for placement in self._placements], axis=1)

    def glance(self, coarse: np.ndarray) -> np.ndarray:
        """The best fit in each of many pictures' coarse maps."""
        return (coarse.reshape(len(coarse), -1).astype(np.float32) @ self._coarse).max(axis=1)

    def fit(self, maps: LineMaps) -> tuple[float, Placement]:
        """Each block of the sketch slips to where it, with its neighbours, fits best."""
        glances = maps.coarse.ravel().astype(np.float32) @ self._coarse
        tried = np.argsort(-glances, kind="stable")[:TRIES]
        padded = np.pad(maps.fine.astype(np.float32), ((SLIP, SLIP), (SLIP, SLIP), (0, 0)))
        slipped = _by_block(sliding_window_view(padded, maps.fine.shape)[:, :, 0])
        laid = _by_block(np.stack([self._laid(self._placements[number], FINE) for number in tried])[None])
        fits = (laid @ slipped.swapaxes(2, 3)).reshape(BLOCKS**2, -1)
        bent = ((_NEIGHBOURS @ fits).reshape(BLOCKS**2, len(tried), -1) * _SLIP_KEEPS).max(axis=2)
        scores = (1 - COARSE_SHARE) * bent.sum(axis=0) + COARSE_SHARE * glances[tried]
        return float(np.clip(scores.max(), 0, 1)), self._placements[tried[scores.argmax()]]

    def _laid(self, placement: Placement, cells: int) -> np.ndarray:
        left, top, width, height = (value * cells // COARSE for value in placement)
        return self._stamp(width, height, cells)[cells - top : 2 * cells - top, cells - left : 2 * cells - left]

    def _make_stamp(self, width: int, height: int, cells: int) -> np.ndarray:
        """The sketch at a size, with a whole square of margin on every side."""
        rim = cells // COARSE  # of bare paper, which is part of the motif
        stamp = np.sqrt(cv2.resize(self._energy, (width, height), interpolation=cv2.INTER_AREA))
        stamp = contrasted(np.pad(stamp, ((rim, rim), (rim, rim), (0, 0))), cells)
        stamp /= (np.linalg.norm(stamp) + 1e-9) * STEPS * cells * DIRECTIONS**0.5
        if cells == FINE:
            stamp *= (cells**2 / (width * height)) ** SMALL_BONUS
        return np.pad(stamp, ((cells - rim,) * 2, (cells - rim,) * 2, (0, 0)))


def _by_block(maps: np.ndarray) -> np.ndarray:
    """From a grid of fine maps, for each block a matrix with a row for each map."""
    split = maps.reshape(*maps.shape[:2], BLOCKS, BLOCK, BLOCKS, BLOCK * DIRECTIONS)
    return split.transpose(2, 4, 0, 1, 3, 5).reshape(BLOCKS, BLOCKS, -1, BLOCK * BLOCK * DIRECTIONS)


def _placements(shape: float) -> list[Placement]:
    """`shape` is the sketch's width over its height. A stretched sketch is tried only as the whole picture."""

    def size(side: int, shape: float) -> tuple[int, int]:
        return max(round(side * min(shape, 1)), 2), max(round(side / max(shape, 1)), 2)

    def starts(length: int, reach: int) -> range:
        """No further than `reach` from the middle. What fills the square may hang over it by a cell."""
        room, over = COARSE - length, length >= COARSE
        first, last = max(min(room, 0) - over, room // 2 - reach), min(max(room, 0) + over, (room + 1) // 2 + reach)
        return range(first, last + 1)

    sizes = [(*size(side, shape), COARSE) for side in SIDES]
    sizes += [(*size(side, shape * stretch), 1) for side in (COARSE, COARSE - 2) for stretch in STRETCHES]
    return sorted({Placement(x, y, w, h) for w, h, reach in sizes for x in starts(w, reach) for y in starts(h, reach)})
