"""Grades how whole a cut-out figure is, from the shapes alone."""

from collections.abc import Sequence

import cv2
import numpy as np

WHOLE, PARTIAL, FRAGMENT = "whole", "partial", "fragment"
EDGE_PX = 3
# How much of the figure's breadth meets the picture's edge; a foot or a plume that only touches it meets less.
CUT = 0.4
LEFT = 0.55  # of the area of the page's usual figure, under which a cut one is a fragment
COVERED, MOSTLY_COVERED = 0.05, 0.6  # the neighbours' area within its hull, as a share of its own
MET = 0.2  # the length of its border with its neighbours, as a share of the side of a square of its area
PIECE = 0.1  # of its area


def grade(mask: np.ndarray, others: Sequence[np.ndarray]) -> str:
    """Partial if it is cut by the edge, overlapped or in pieces; a fragment if much of it must be missing."""
    cut, covered, count = _cut(mask) >= CUT, _covered(mask, others), pieces(mask)
    uncut = [other.sum() for other in others if _cut(other) < CUT] if cut else []
    if (uncut and mask.sum() < LEFT * np.median(uncut)) or covered >= MOSTLY_COVERED or count > 2:
        return FRAGMENT
    return PARTIAL if cut or covered >= COVERED or count > 1 else WHOLE


def _cut(mask: np.ndarray) -> float:
    """The longest meeting with an edge, as a share of the figure's greatest breadth along that edge.

    Feet stand on the lower edge of a picture that is cropped close, so only an unbroken stretch counts there.
    """
    ends = np.flatnonzero(np.diff(mask[-EDGE_PX:].any(0), prepend=False, append=False))
    below = (ends[1::2] - ends[::2]).max(initial=0) / mask.sum(1).max()
    return max(below, *(side[:EDGE_PX].any(0).sum() / side.sum(1).max() for side in (mask, mask.T, mask.T[::-1])))


def _covered(mask: np.ndarray, others: Sequence[np.ndarray]) -> float:
    """One who stands in front bites into the outline of one behind, and not the other way round."""
    near = cv2.dilate(mask.astype(np.uint8), None, iterations=2) > 0
    bites = [
        bite
        for other in others
        if (near & other).sum() / 2 >= MET * mask.sum() ** 0.5 and (bite := _bite(mask, other)) > _bite(other, mask)
    ]
    return sum(bites) / mask.sum()


def _bite(mask: np.ndarray, other: np.ndarray) -> int:
    hull = cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8)))
    return int(cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull, 1)[other].sum())


def pieces(mask: np.ndarray) -> int:
    areas = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return int((areas >= PIECE * areas.sum()).sum())
