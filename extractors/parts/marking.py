"""Scores a parts model on labelled drawings, and chooses its settings on those that were held out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emile.extractors.parts.course import Advance, Skip, read_sheets
from emile.extractors.parts.model import Parsing, PartsModel, Settings
from emile.extractors.parts.subjects import Subject
from emile.extractors.sketches.lines import Tracing
from emile.extractors.training.fitting import threshold_for
from emile.loaders.part_sets import UNKNOWN, Labelled

WEIGHTS = (0.1, 0.3, 1.0)  # of the correction
FAMILIAR_SHARE, PRECISION, OVERLAP = 0.97, 0.9, 0.5


@dataclass(frozen=True)
class Answer:
    """What a model made of one labelled drawing, before the correction."""

    style: str
    subject: Subject  # the true one
    mask: np.ndarray
    tracing: Tracing
    parsing: Parsing

    def counts(self, parsing: Parsing) -> np.ndarray:
        """Pixels by true part number and by the number given. The last column is for another category's parts."""
        own, size = list(self.subject.parts), len(self.subject.parts) + 1
        shared = parsing.subject.group == self.subject.group  # a dog's head is no less a head for being called a cat's
        numbers = np.array([0, *(own.index(p) + 1 if shared and p in own else size for p in parsing.subject.parts)])
        scored = (self.mask != UNKNOWN) & (self.subject.filled | (self.mask > 0))
        pairs = self.mask[scored].astype(int) * (size + 1) + numbers[parsing.mask(self.mask.shape)[scored]]
        return np.bincount(pairs, minlength=size * (size + 1)).reshape(size, size + 1)


def answers(
    model: PartsModel, pictures: Sequence[Labelled], task: str, advance: Advance, skip: Skip
) -> Iterator[Answer]:
    subjects = {subject.key: subject for subject in model.subjects}
    for done, (labelled, sheet) in enumerate(read_sheets(pictures, skip)):
        advance(task, done, len(pictures))
        subject = subjects[labelled.category.key]
        for style, tracing in sheet.tests(subject.sketchified):
            if not tracing.blank:
                yield Answer(style, subject, sheet.mask, tracing, model.labelled(tracing, model.backbone.remembered))
    advance(task, len(pictures), len(pictures))


def accuracy(counts: np.ndarray) -> float:
    return float(np.trace(counts) / max(counts.sum(), 1))


def overlaps(counts: np.ndarray) -> np.ndarray:
    """The intersection over union of each part number; NaN for one that is neither there nor given."""
    right = np.diag(counts)
    union = counts.sum(axis=1) + counts.sum(axis=0)[:-1] - right
    return right / np.where(union > 0, union, np.nan)


def chosen_settings(model: PartsModel, held: Sequence[Answer]) -> Settings:
    """The correction is on only if its gain in right pixels is more than two standard errors."""
    plain = np.array([accuracy(answer.counts(answer.parsing)) for answer in held])
    gains = {w: [accuracy(a.counts(model.corrected(a.parsing, w))) for a in held] - plain for w in WEIGHTS}
    best = max(gains, key=lambda weight: gains[weight].mean())
    weight = best if gains[best].mean() > 2 * gains[best].std() / len(held) ** 0.5 and len(held) > 1 else 0.0
    confidences, right = [], []
    for answer in held:
        parsing = model.corrected(answer.parsing, weight)
        overlap = overlaps(answer.counts(parsing))
        for number, confidence in parsing.part_confidences().items():
            confidences.append(confidence)
            right.append(parsing.subject == answer.subject and overlap[number] >= OVERLAP)
    strangest = float(np.quantile([answer.parsing.strangeness for answer in held], FAMILIAR_SHARE))
    threshold = threshold_for(np.array(confidences), np.array(right), PRECISION)
    return replace(model.settings, correction=weight, tried_correction=best, strangest=strangest, threshold=threshold)
