"""Adds a drawing's category and parts to what an ingest read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from emile.extractors.model_files import ModelHeader
from emile.extractors.outlines import mask_box, mask_outline
from emile.extractors.parts.pieces import touching
from emile.extractors.sketches.lines import SIDE_PX, Tracing, resized, trace
from emile.ontology.regions import PARTS, Region
from emile.ontology.values import Channel, Observation, Reading

if TYPE_CHECKING:
    from emile.extractors.parts.model import Parsing, PartsModel

SURE_ROUTE = 0.8
DOUBT = 0.45  # of its confidence, what a picture unlike the training drawings keeps: under any threshold
BAND_PX = 5  # the width of the band that stands for a stroke
SMALLEST = 0.002  # of all that is labelled; less is no part


class PartFinder:
    extractor = PARTS

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._header = path, ModelHeader.read(path)
        self.model = f"{name}+{self._header.digest}"

    def add(self, image: Image.Image, reading: Reading) -> Reading:
        others = (observation for observation in reading.observations if observation.extractor != PARTS)
        return replace(reading, observations=(*others, *self.observe(image)))

    def observe(self, image: Image.Image) -> Iterator[Observation]:
        """The category comes first. Even a blank page gets one, with no confidence, which marks it as done."""
        tracing = trace(image)
        if tracing.blank:
            yield Observation(self._header.concepts[0].id, Channel.SEEN, PARTS, self.model, 0.0)
            return
        parsing, settings = self._parts.parse(tracing), self._parts.settings
        familiar = tracing.drawn and parsing.strangeness <= settings.strangest
        trust, ids = 1.0 if familiar else DOUBT, parsing.subject.part_ids
        mask = _part_mask(parsing, tracing)
        sizes = np.bincount(mask.ravel(), minlength=len(ids) + 1)
        found = {n: c for n, c in parsing.part_confidences().items() if sizes[n] > SMALLEST * sizes[1:].sum()}
        # With one category the router has no choice, so the parts must vouch for it.
        confidence = trust * (parsing.confidence if len(self._parts.subjects) > 1 else max(found.values(), default=0))
        sure = confidence >= SURE_ROUTE
        box = mask_box(mask > 0) if found else None
        yield Observation(parsing.subject.id, Channel.SEEN, PARTS, self.model, round(confidence, 4), box, asserted=sure)
        beside = touching(mask, len(ids))
        for number, own in found.items():
            touches = tuple(ids[other - 1] for other in found if beside[number - 1, other - 1])
            yield Observation(
                ids[number - 1], Channel.SEEN, PARTS, self.model, round(trust * own, 4), mask_box(mask == number),
                asserted=sure and own >= settings.threshold,
                detail=Region(mask_outline(mask == number), touches).to_json(),
            )  # fmt: skip

    @cached_property
    def _parts(self) -> "PartsModel":
        from emile.extractors.parts.model import PartsModel

        return PartsModel.read(self._path)


def _part_mask(parsing: "Parsing", tracing: Tracing) -> np.ndarray:
    lines = resized(tracing.lines.astype(np.float32), SIDE_PX) > 0
    mask = parsing.mask(lines.shape)
    if parsing.subject.filled:
        return mask
    framed = parsing.view.to_picture(np.ones(parsing.view.cells, np.float32), lines.shape, 0.0) > 0.5
    return mask * cv2.dilate((lines & framed).astype(np.uint8), np.ones((BAND_PX, BAND_PX), np.uint8))
