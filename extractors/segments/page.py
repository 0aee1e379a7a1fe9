"""What can be told of a page without a model: its bare ground, its ruled lines, and the separate things on it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
from PIL import Image

# Distances between colours are in CIELAB, and lengths are shares of the page's longer side.
NEAR_GROUND, PAINTED = 14, 13
LEAST_GROUND = 0.25  # of the page
LIGHT = 40  # a darker ground is more often a painting's shadow
FAINT, MOST_FAINT = 7, 0.45  # paint on a bare ground has sharp edges
PLATE, SOLID = 0.2, 0.9  # a thing of this share of the page, that fills this much of its hull, is a picture on a mount
STAINS = 0.04  # the ground changes no faster than this
THICKEST_RULE, SHORTEST_RULE, GAP_IN_RULE, SLANT = 0.013, 0.25, 0.02, 0.06
SMALLEST_THING = 0.035  # the side of a square of its area


class Rule(NamedTuple):
    upright: bool
    place: float  # of its middle, as a share of the page's width if it is upright, or else of its height


@dataclass(frozen=True)
class Page:
    things: np.ndarray  # each pixel's thing, numbered from 1, the largest first; 0 everywhere if no ground is bare
    rules: tuple[Rule, ...]

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        pixels, side = np.asarray(image), max(image.size)
        colours = cv2.cvtColor(cv2.GaussianBlur(pixels, (3, 3), 0).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        bare = np.linalg.norm(colours - _commonest(colours), axis=2) < NEAR_GROUND
        painting = cls(np.zeros(bare.shape, np.int32), ())
        if bare.mean() < LEAST_GROUND or colours[bare][:, 0].mean() < LIGHT:
            return painting
        distance = np.linalg.norm(colours - _local_ground(colours, bare), axis=2)
        painted = (distance > PAINTED).astype(np.uint8)
        if (distance > FAINT).sum() > (1 + MOST_FAINT) * painted.sum():
            return painting
        rules, ruled = _rules(painted)
        painted = cv2.morphologyEx(painted & ~ruled, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        _, labels, counts, _ = cv2.connectedComponentsWithStats(painted)
        areas = counts[1:, cv2.CC_STAT_AREA]
        large = np.argsort(-areas, kind="stable")[: (areas >= (SMALLEST_THING * side) ** 2).sum()]
        numbers = np.zeros(len(counts), np.int32)
        numbers[large + 1] = np.arange(1, len(large) + 1)
        things = numbers[labels]
        if not len(large) or _is_plate(things == 1):
            return painting
        return cls(things, rules)


def _is_plate(thing: np.ndarray) -> bool:
    hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(thing.astype(np.uint8))))
    return bool(thing.mean() > PLATE and thing.sum() > SOLID * hull)


def _commonest(colours: np.ndarray) -> np.ndarray:
    sample = colours[::4, ::4].reshape(-1, 3)
    _, cell, counts = np.unique((sample / 10).round(), axis=0, return_inverse=True, return_counts=True)
    return np.median(sample[cell.ravel() == counts.argmax()], axis=0)


def _local_ground(colours: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """The mean of the bare ground near each pixel, so that stains and uneven light are not taken for paint."""
    reach = (2 * round(2 * STAINS * max(bare.shape)) + 1,) * 2
    weights = cv2.blur(bare.astype(np.float32), reach)[..., None]
    return (cv2.blur(colours * bare[..., None], reach) + 1e-3 * colours[bare].mean(0)) / (weights + 1e-3)


def _rules(painted: np.ndarray) -> tuple[tuple[Rule, ...], np.ndarray]:
    """The long thin straight lines, and their pixels."""
    (height, width), side = painted.shape, max(painted.shape)
    thick = 2 * round(THICKEST_RULE * side / 2) + 1
    square, rules, ruled = np.ones((thick, thick), np.uint8), [], np.zeros_like(painted)
    # A figure's outlines are thin too, but have paint close beside them.
    crowded = cv2.morphologyEx(cv2.morphologyEx(painted, cv2.MORPH_CLOSE, square[:5, :5]), cv2.MORPH_OPEN, square)
    thin, length = painted & (1 - crowded), max(round(SHORTEST_RULE * min(height, width)), 40)
    lines = cv2.HoughLinesP(thin, 1, np.pi / 720, length * 3 // 4, None, length, GAP_IN_RULE * side)
    for x0, y0, x1, y1 in [] if lines is None else lines.reshape(-1, 4).tolist():
        across, down = abs(x1 - x0), abs(y1 - y0)
        if min(across, down) <= SLANT * max(across, down):
            rules.append(Rule(True, (x0 + x1) / 2 / width) if down > across else Rule(False, (y0 + y1) / 2 / height))
            reach = np.array([x1 - x0, y1 - y0]) * length // max(across, down)  # it may go on behind a figure
            cv2.line(ruled, np.subtract((x0, y0), reach).tolist(), np.add((x1, y1), reach).tolist(), 1, thick)
    return tuple(rules), ruled & thin
