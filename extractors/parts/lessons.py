"""From labelled pictures to what the network learns from, and is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt

from emile.extractors.parts.sketchify import TEST_STYLES, TRAINING_STYLES, cropped, sketchify
from emile.extractors.parts.subjects import Subject
from emile.extractors.parts.views import View
from emile.extractors.sketches.lines import Tracing, trace
from emile.loaders.part_sets import UNKNOWN, Labelled, read_mask
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError


@dataclass(frozen=True)
class Sheet:
    """A labelled picture, read."""

    image: Image.Image
    mask: np.ndarray
    tracing: Tracing

    @classmethod
    def read(cls, labelled: Labelled) -> Self:
        image = decode(labelled.path).image
        sheet = cls(image, read_mask(labelled, image.size), trace(image))
        if not sheet.labelled.any():
            raise InputError(labelled.mask, "labels no part")
        if sheet.tracing.blank and sheet.tracing.drawn:
            raise InputError(labelled.path, "shows no lines")
        return sheet

    @property
    def labelled(self) -> np.ndarray:
        return (self.mask > 0) & (self.mask != UNKNOWN)

    @property
    def filled(self) -> bool:
        """Whether the mask covers areas, rather than the strokes alone."""
        if not self.tracing.drawn:
            return True
        away = cv2.distanceTransform((~self.tracing.lines).astype(np.uint8), cv2.DIST_L2, 3)
        far = cv2.resize(away, self.mask.shape[::-1])[self.labelled] > 0.02 * max(away.shape)
        return bool(far.mean() > 0.1)

    def lessons(
        self, subject: Subject, count: int, patches: int, rng: np.random.Generator
    ) -> Iterator[tuple[View, np.ndarray]]:
        """Varied views, each with its cells' part numbers. The first is the plain one."""
        for number in range(count):
            varied, lines, mask = rng if number else None, self.tracing.lines, self.mask
            if subject.sketchified:
                photograph = np.asarray(self.image)
                photograph, mask = cropped(photograph, mask, varied) if varied else (photograph, mask)
                lines = sketchify(photograph, mask, TRAINING_STYLES[number % len(TRAINING_STYLES)], varied)
            if lines.any():
                view = View.of(lines, patches, varied, mirror=subject.mirrors and number % 2 == 1)
                yield view, view.to_cells(mask) if subject.filled else _stroke_cells(view, mask)

    def tests(self, sketchified: bool) -> Iterator[tuple[str, Tracing]]:
        """Drawings by the name of their style. One made from a photograph is traced as a user's file would be."""
        if not sketchified:
            yield "as drawn", self.tracing
            return
        for name, style in TEST_STYLES.items():
            yield name, trace(Image.fromarray(~sketchify(np.asarray(self.image), self.mask, style, None)))


def _stroke_cells(view: View, mask: np.ndarray) -> np.ndarray:
    """Each cell that a line crosses has the label of the nearest stroke, if one is close."""
    away, (rows, columns) = distance_transform_edt(mask == 0, return_indices=True)
    cells = view.to_cells(np.where(away <= 0.03 * max(mask.shape), mask[rows, columns], 0))
    return np.where(view.inked & (cells > 0), cells, UNKNOWN).astype(np.uint8)
