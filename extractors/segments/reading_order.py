"""Puts the figures of a page in the order in which they are read."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from emile.extractors.segments.page import Rule
from emile.ontology.settings import Order
from emile.ontology.values import Box

SAME_RULE = 0.05  # of the page
SAME_BAND = 0.5  # the share of the smaller figure's extent that lies level with the band


def reading_order(boxes: Sequence[Box], order: Order, rules: Sequence[Rule] = ()) -> list[int]:
    """The indexes of the boxes, first read first. An order that winds follows the page's ruled lines."""
    if not boxes:
        return []
    winds, columns = order.startswith(("boustrophedon", "winding")), "columns" in order
    edges = np.array([box.xyxy for box in boxes]).reshape(-1, 2, 2)  # (boxes, start and end, x and y)
    centres = edges.mean(1)
    dividers = [_dividers(rules if winds else (), centres[:, axis], upright=axis == 0) for axis in (0, 1)]
    across = 0 if columns or len(dividers[0]) > len(dividers[1]) else 1  # the axis on which the bands follow each other
    backward = (order.endswith("right"), "bottom" in order)
    bands = np.searchsorted(dividers[across], centres[:, across]) if dividers[across] else _bands(edges[..., across])
    bands = bands.max() - bands if backward[across] else bands
    turned = backward[1 - across] ^ (winds & (bands % 2 == 1))
    along = np.where(turned, -1, 1) * centres[:, 1 - across]
    return np.lexsort((centres[:, across], along, bands)).tolist()


def _dividers(rules: Sequence[Rule], centres: np.ndarray, upright: bool) -> list[float]:
    """Where lines run between figures; a frame round them all divides nothing."""
    places = sorted(rule.place for rule in rules if rule.upright == upright)
    apart = [place for before, place in pairwise([-1.0, *places]) if place - before > SAME_RULE]
    return [place for place in apart if centres.min() < place < centres.max()]


def _bands(spans: np.ndarray) -> np.ndarray:
    """The number of each span's band. The largest figures set the bands, and the others join the one they fit best."""
    founders: list[np.ndarray] = []
    joined = np.zeros(len(spans), int)
    for index in np.argsort(spans[:, 0] - spans[:, 1], kind="stable"):
        start, end = spans[index]
        level = [(min(end, last) - max(start, first)) / (end - start) for first, last in founders]
        if max(level, default=0) < SAME_BAND:
            founders.append(spans[index])
            level.append(1.0)
        joined[index] = np.argmax(level)
    return np.argsort(np.argsort([span.mean() for span in founders], kind="stable"))[joined]
