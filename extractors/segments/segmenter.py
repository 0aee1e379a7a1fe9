"""Cuts the figures out of a picture, and gives each its outline, its place in the reading order and a grade."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import expit

from emile.extractors.concept_prompts import embed_plain
from emile.extractors.detector import Detector, token_detector
from emile.extractors.detr import Detr
from emile.extractors.encoding.encoder import encoder_called
from emile.extractors.outlines import mask_box, mask_outline
from emile.extractors.segments.cutting import GAP, SURE, Cut, Cutting, Proposal, Verdict
from emile.extractors.segments.figures import (
    cut_out,
    embed_cut_outs,
    figures_of,
    on_white,
    with_figures,
)
from emile.extractors.segments.page import Page
from emile.extractors.segments.reading_order import reading_order
from emile.extractors.segments.sam import NAME, Sam
from emile.extractors.segments.wholeness import grade, pieces
from emile.extractors.sight import Sight
from emile.extractors.weight_files import DEFAULT_ENCODER, WeightFolders
from emile.ontology.regions import SEGMENT, Region
from emile.ontology.settings import Order
from emile.ontology.values import Box, Channel, Observation, Reading
from emile.ontology.vocabulary import PERSON, Vocabulary

RULES = 1  # raise it when a change of code alters the figures
PROMPTS = ("one_figure", "several_figures", "not_a_figure")
WHOLE_PROMPTS = ("one_picture", "loose_figures")
MASS = 0.15  # of the page
SCALE = 100
CLOSER = tuple(Box(x, y, x + 0.6, y + 0.6) for x, y in product((0, 0.4), repeat=2))  # for small figures
TILE_EDGE = 0.04
SAME_PERSON_IOU = 0.5
LIFELIKE = 0.25  # people for each thing on the page
DETR_DOUBT = 4  # its confidence to this power is about as often right as the token detector's


class Segmenter:
    """It finds figures with the default encoder, for which its detector was trained, whichever the library has."""

    extractor = SEGMENT

    def __init__(self, vocabulary: Vocabulary, order: Order | None = None) -> None:
        self._vocabulary, self._order = vocabulary, order or vocabulary.settings["order"]
        self._cutter = f"{NAME}+{RULES}"
        self.model = f"{self._cutter}+{self._order}"

    def add(self, image: Image.Image, reading: Reading) -> Reading:
        """Figures that are already cut out are only put in order. Where none is found, the reading stays as it is."""
        page, figures, embeddings = Page.of(image), figures_of(reading.observations), reading.people
        if not (figures and figures[0].model.startswith(f"{self._cutter}+")):
            figures = self._cut(image, page)
            if not figures:
                return reading
            embeddings = embed_cut_outs([cut_out(image, figure) for figure in figures], reading.picture.encoder)
        order = reading_order([figure.box for figure in figures if figure.box], self._order, page.rules)
        numbered = [self._numbered(figures[index], number) for number, index in enumerate(order)]
        return with_figures(reading, numbered, embeddings[order], self._vocabulary)

    def _numbered(self, figure: Observation, number: int) -> Observation:
        region = replace(Region.from_json(figure.detail), order=number + 1)
        return replace(figure, model=self.model, person=number, detail=region.to_json())

    def _cut(self, image: Image.Image, page: Page) -> list[Observation]:
        people, things = self._detected(image, Box(0, 0, 1, 1)), page.things
        lifelike = [Proposal(c**DETR_DOUBT, box) for name, c, box in self._detr.detect(image) if name == PERSON.id]
        # DETR sees nobody in a codex. Where it does see people, a plain wall or a deep shadow is no page's ground.
        peopled = sum(person.confidence >= SURE for person in lifelike) >= LIFELIKE * things.max()
        if peopled or self._is_one_picture(image, things):
            things = np.zeros_like(things)
            people += lifelike
            people += [person for part in CLOSER for person in self._detected(image, part)]
            if not people:
                return []
        cuts = Cutting(image, self._sam, lambda mask: self._judge(image, mask)).figures(things, list(_agreed(people)))
        cuts = [cut for cut in cuts if cut.mask.any()]
        return [figure for cut in cuts if (figure := self._figure(cut, [o.mask for o in cuts if o is not cut]))]

    def _is_one_picture(self, image: Image.Image, things: np.ndarray) -> bool:
        """By its shape alone, a gabled altarpiece on white could be a knot of figures on a page."""
        if (things == 1).mean() < MASS:
            return False
        embedding = embed_cut_outs([image], DEFAULT_ENCODER)[0]
        one, loose = (embed_plain(self._vocabulary, name, DEFAULT_ENCODER) @ embedding for name in WHOLE_PROMPTS)
        return bool(one.max() > loose.max())

    def _figure(self, cut: Cut, others: Sequence[np.ndarray]) -> Observation | None:
        box, (height, width) = mask_box(cut.mask), cut.mask.shape
        left, top, right, bottom = box.pixels((width, height))
        # Traced within its own box, since an outline is simplified by a share of the mask's size.
        outline = tuple(
            tuple(
                (round((left + x * (right - left)) / width, 4), round((top + y * (bottom - top)) / height, 4))
                for x, y in ring
            )
            for ring in mask_outline(cut.mask[top:bottom, left:right])
        )
        detail = Region(outline, grade=grade(cut.mask, others)).to_json()
        confidence = round(cut.confidence, 4)
        figure = Observation(PERSON.id, Channel.SEEN, SEGMENT, self.model, confidence, box, None, True, detail)
        return figure if outline else None

    def _detected(self, image: Image.Image, part: Box) -> list[Proposal]:
        """The people in a part of the picture, but for those whom its edges cut."""
        crop, encoder = image.crop(part.pixels(image.size)), encoder_called(DEFAULT_ENCODER)
        corners, found = np.reshape(part.xyxy, (2, 2)), []
        for seen in self._detector.observe(Sight(crop, encoder, encoder.encode([crop])[0])):
            if seen.concept == PERSON.id and seen.box:
                edges = np.reshape(seen.box.xyxy, (2, 2))
                if not ((abs(edges - [[0], [1]]) < TILE_EDGE) & (corners != [[0], [1]])).any():
                    xyxy = (corners[0] + edges * (corners[1] - corners[0])).ravel()
                    found.append(Proposal(seen.confidence, Box.clipped(*xyxy)))
        return found

    def _judge(self, image: Image.Image, mask: np.ndarray) -> Verdict:
        left, top, right, bottom = corners = mask_box(mask).pixels(image.size)
        embedding = embed_cut_outs([_restored(image.crop(corners), mask[top:bottom, left:right])], DEFAULT_ENCODER)[0]
        one, several, none = (SCALE * float((prompts @ embedding).max()) for prompts in self._prompts)
        return Verdict(float(expit(max(one, several) - none)), several > one)

    @cached_property
    def _prompts(self) -> list[np.ndarray]:
        return [embed_plain(self._vocabulary, name, DEFAULT_ENCODER) for name in PROMPTS]

    @cached_property
    def _detector(self) -> Detector:
        file = WeightFolders().find("detector")
        assert file
        return token_detector(file, file.version, self._vocabulary)

    @cached_property
    def _detr(self) -> Detr:
        return Detr()

    @cached_property
    def _sam(self) -> Sam:
        return Sam()


def _restored(image: Image.Image, mask: np.ndarray) -> Image.Image:
    """On white, with the gaps between its pieces painted in: across a gap, one figure looks like two."""
    alone, shape = on_white(image, Image.fromarray(mask)), mask.astype(np.uint8)
    if pieces(mask) < 2:
        return alone
    side = 2 * round(GAP * mask.sum() ** 0.5 / 2) + 1
    gaps = cv2.morphologyEx(shape, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8), borderValue=0) > shape
    nearest = ndimage.distance_transform_edt(cv2.erode(shape, None, iterations=2) == 0, None, False, True)
    pixels = np.array(alone)
    pixels[gaps] = pixels[tuple(nearest)][gaps]
    return Image.fromarray(pixels)


def _agreed(people: Sequence[Proposal]) -> Iterator[Proposal]:
    """One proposal for each person, the surest first. Boxes of one person add to each other's confidence."""
    groups: list[list[Proposal]] = []
    for person in sorted(people, key=lambda one: -one.confidence):
        if group := next((g for g in groups if g[0].box.iou(person.box) >= SAME_PERSON_IOU), None):
            group.append(person)
        else:
            groups.append([person])
    merged = []
    for group in groups:
        weights = np.array([one.confidence for one in group])
        box = Box.clipped(*np.average([one.box.xyxy for one in group], 0, weights))
        merged.append(Proposal(float(1 - np.prod(1 - weights)), box))
    return iter(sorted(merged, key=lambda one: -one.confidence))
