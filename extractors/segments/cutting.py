"""Finds the mask of each figure in one picture.

On a page with a bare ground, each separate thing is judged by the encoder and, if it is several, cut apart along
SAM's edges. Elsewhere, detectors propose people and SAM outlines them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from emile.extractors.outlines import mask_box
from emile.extractors.segments.page import SMALLEST_THING
from emile.extractors.segments.sam import Masks, Sam
from emile.ontology.values import Box

MOST_JUDGED = 200  # things of one page, the largest first; each takes a pass of the encoder
SURE = 0.4  # of a detector
SAME_SHAPE = 0.8  # overlap from which SAM's mask is the thing's own
LEAST_SHARE, LEAST_OF_SEVERAL = 0.08, 0.15  # of a thing, on each side of a cut
LARGEST = 1 / 8  # of the page; a larger thing may lose as small a part as one of this size
PEAKS = 6
NARROW_JOIN = 0.9  # the length of a cut, as a share of the side of a square of the smaller part's area
SURELY_NOT, SIGN, PLAINLY = 0.08, 0.3, 0.8  # chances of being a figure
GAP, FACING = 0.25, 0.6  # the widest gap within a figure and its least length, as shares of a piece's size
BEYOND = 0.2  # how far a person may reach out of a detector's box, as a share of it
CRUMB = 0.04  # of a figure's area
TAKEN = 0.5  # the share of a mask that may lie in figures already found
CHILD, BELOW_HEAD = 0.45, 0.1  # of the area and of the height of the figure that holds it


class Verdict(NamedTuple):
    figure: float  # the chance that it is one figure or more
    several: bool


class Proposal(NamedTuple):
    confidence: float
    box: Box


@dataclass(frozen=True)
class Cut:
    mask: np.ndarray
    confidence: float


class Cutting:
    def __init__(self, image: Image.Image, sam: Sam, judge: Callable[[np.ndarray], Verdict]) -> None:
        self._size_wh, self._sam, self._judge = image.size, sam, judge
        self._embedding = sam.embed(image)
        self._smallest = (SMALLEST_THING * max(image.size)) ** 2
        self._found: list[Cut] = []

    def figures(self, things: np.ndarray, people: Sequence[Proposal]) -> list[Cut]:
        outlined = self._outlined(people)
        if on_page := bool(things.any()):
            self._from_things(things, [cut.mask for cut in outlined])
        for cut in outlined:
            self._add_person(cut, on_page)
        return self._found

    def _outlined(self, people: Sequence[Proposal]) -> list[Cut]:
        if not people:
            return []
        answers, cuts = self._sam.in_boxes(self._embedding, [person.box for person in people]), []
        for person, logits, quality in zip(people, answers.logits, answers.quality, strict=True):
            left, top, right, bottom = person.box.grown(BEYOND).pixels(self._size_wh)
            near = np.zeros(self._size_wh[::-1], bool)
            near[top:bottom, left:right] = True
            masks = [_together(_without_crumbs(self._mask(one) & near)) for one in logits]
            fits = [mask_box(mask).iou(person.box) if mask.any() else 0 for mask in masks]
            if (mask := masks[np.argmax(quality + fits)]).sum() >= self._smallest / 2:
                cuts.append(Cut(mask, person.confidence))
        return cuts

    def _add_person(self, cut: Cut, on_page: bool) -> None:
        """The surer of two keeps what both claim, but a child is cut out of the arms that hold it."""
        area = cut.mask.sum()
        rivals = [other for other in self._found if on_page or not _is_held(cut, other)]
        free = cut.mask & ~np.any([other.mask for other in rivals], axis=0)
        if free.sum() < (1 - TAKEN) * area or not (free := _without_crumbs(free)).any():
            return
        needed = PLAINLY if cut.confidence < SURE else 0.5 if on_page else SIGN
        if self._judge(free).figure < needed:
            return
        self._found = [Cut(other.mask & ~free, other.confidence) for other in self._found]
        self._found.append(Cut(free, cut.confidence))

    def _from_things(self, things: np.ndarray, people: Sequence[np.ndarray]) -> None:
        things, budget = _mended(things), MOST_JUDGED
        for number in np.unique(things)[1:]:
            waiting = [things == number]
            while waiting and budget:
                budget -= 1
                thing = waiting.pop()
                mask = self._completed(thing, (things > 0) & ~thing)
                verdict = self._judge(mask)
                if parts := self._parts(thing, verdict, people):
                    waiting += parts
                elif verdict.figure >= 0.5:
                    self._found.append(Cut(mask, verdict.figure))

    def _completed(self, thing: np.ndarray, others: np.ndarray) -> np.ndarray:
        """SAM knows the parts of a figure that are as pale as the ground, and the paint knows its finest edges."""
        masks = list(self._masks(self._sam.in_boxes(self._embedding, [mask_box(thing)])))
        best = max(masks, key=lambda mask: _iou(mask, thing))
        if _iou(best, thing) < SAME_SHAPE / 2:
            return thing
        return _without_crumbs(thing | (best & ~others))

    def _parts(self, thing: np.ndarray, verdict: Verdict, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The two sides of the best cut, if the thing is several figures, or one joined to something else."""
        several = verdict.several and verdict.figure >= SURELY_NOT
        share = LEAST_OF_SEVERAL if several else LEAST_SHARE
        least = max(self._smallest, share * min(thing.sum(), thing.size * LARGEST))
        if thing.sum() < 2 * least:
            return []
        window = ndimage.find_objects(thing.astype(np.uint8))[0]
        masks = [*people, *self._at_thickest(thing), *(self._at_ends(thing) if several else ())]
        sides = [pair for mask in masks if (pair := _sides(thing[window], mask[window], least))]
        if not several:
            sides = [pair for pair in sides if _border(*pair) <= NARROW_JOIN * pair[1].sum() ** 0.5]
        if not sides:
            return []
        larger, smaller = np.zeros((2, *thing.shape), bool)
        larger[window], smaller[window] = min(sides, key=lambda pair: (_border(*pair) + 1) / pair[1].sum())
        if not several:  # what is cut off must be no figure, and what is left more like one than before
            worse, better = sorted(self._judge(side).figure for side in (smaller, larger))
            if worse >= SIGN or better <= verdict.figure:
                return []
        return [smaller, larger]

    def _at_thickest(self, thing: np.ndarray) -> Iterator[np.ndarray]:
        depth, points = cv2.distanceTransform(_closed(thing), cv2.DIST_L2, 3), []
        for _ in range(PEAKS):
            _, deepest, _, (x, y) = cv2.minMaxLoc(depth)
            if deepest:
                points.append((x / thing.shape[1], y / thing.shape[0]))
                cv2.circle(depth, (x, y), int(2 * deepest) + 1, 0, -1)
        return self._masks(self._sam.at_points(self._embedding, points))

    def _at_ends(self, thing: np.ndarray) -> Iterator[np.ndarray]:
        left, top, right, bottom = mask_box(thing).pixels(self._size_wh)
        places = np.indices(thing.shape)[int(right - left > bottom - top)]
        middles = np.quantile(places[thing], (0.35, 0.5, 0.65))
        ends = [end for at in middles for end in (thing & (places <= at), thing & (places >= at))]
        return self._masks(self._sam.in_boxes(self._embedding, [mask_box(end) for end in ends]))

    def _masks(self, answers: Masks) -> Iterator[np.ndarray]:
        return (self._mask(logits) for three in answers.logits for logits in three)

    def _mask(self, logits: np.ndarray) -> np.ndarray:
        return cv2.resize(logits, self._size_wh) > 0


def _is_held(child: Cut, holder: Cut) -> bool:
    """A small mask at the very top of a figure is only its head."""
    if child.confidence < SURE or child.mask.sum() > CHILD * holder.mask.sum():
        return False
    around = mask_box(holder.mask)
    return mask_box(child.mask).y0 > around.y0 + BELOW_HEAD * (around.y1 - around.y0)


def _mended(things: np.ndarray) -> np.ndarray:
    """Pieces that face each other across a narrow gap become one thing, since pale paint or damage parts figures."""
    things = things.copy()
    for number in range(things.max(), 1, -1):  # the smallest first
        piece = things == number
        size = piece.sum() ** 0.5
        away = cv2.distanceTransform((~piece).astype(np.uint8), cv2.DIST_L2, 3)
        facing = np.bincount(things[abs(away - GAP * size) <= 0.5], minlength=number)[1:number]
        if facing.max() >= FACING * size:
            things[piece] = facing.argmax() + 1
    return things


def _sides(thing: np.ndarray, mask: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray] | None:
    """The thing cut along the mask's edge, the larger side first. Slivers that the mask missed stay on its side."""
    area, rest = thing.sum(), thing & ~mask
    if not least <= rest.sum() <= area - least:
        return None
    cores = cv2.morphologyEx(rest.astype(np.uint8), cv2.MORPH_OPEN, None, iterations=2)
    one = thing & ~(rest & _large(cv2.dilate(cores, None, iterations=3) & rest, least / 2))
    one &= _large(_closed(one), least / 2)
    if not least <= one.sum() <= area - least:
        return None
    return (one, thing & ~one) if one.sum() > area / 2 else (thing & ~one, one)


def _iou(one: np.ndarray, other: np.ndarray) -> float:
    return np.count_nonzero(one & other) / np.count_nonzero(one | other)


def _border(one: np.ndarray, other: np.ndarray) -> int:
    return np.count_nonzero(cv2.dilate(one.astype(np.uint8), None) & other)


def _closed(mask: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, None, iterations=2)


def _large(mask: np.ndarray, least: float) -> np.ndarray:
    """The pieces of at least this area."""
    _, labels, counts, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return np.append(False, counts[1:, cv2.CC_STAT_AREA] >= least)[labels]


def _together(mask: np.ndarray) -> np.ndarray:
    """Without the pieces that lie far from the main one, as a patch of a like colour may."""
    away = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)
    _, groups = cv2.connectedComponents((away <= GAP * mask.sum() ** 0.5 / 2).astype(np.uint8))
    return mask & (groups == np.bincount(groups[mask], minlength=1).argmax())


def _without_crumbs(mask: np.ndarray) -> np.ndarray:
    return _large(mask, CRUMB * mask.sum())
