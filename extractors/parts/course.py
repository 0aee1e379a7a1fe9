"""A labelled set made ready for training: what each category is like, the lessons, and the drawings held out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from emile.extractors.parts.backbone import Backbone
from emile.extractors.parts.lessons import Sheet
from emile.extractors.parts.subjects import Subject
from emile.loaders.part_sets import Labelled
from emile.ontology.errors import InputError

FEWEST = 5  # pictures of a category
HELD_ONE_IN = 8
VOTERS = 15  # the pictures that tell whether a category's are photographs, and whether its masks are filled
LESSONS, FEWEST_VIEWS, MOST_VIEWS = 2000, 2, 6
PATCHES_FILLED, PATCHES_STROKES = 320, 196

Advance = Callable[[str, int, int], None]
Skip = Callable[[InputError], None]


class Lesson(NamedTuple):
    subject: int
    features: Path
    lines: np.ndarray  # bytes, two along a cell's side
    cells: np.ndarray  # part numbers


@dataclass(frozen=True)
class Course:
    subjects: list[Subject]
    lessons: list[Lesson]
    held: list[Labelled]  # from `train`, and not learned from
    patches: int

    @classmethod
    def of(cls, pictures: Sequence[Labelled], backbone: Backbone, seed: int, advance: Advance, skip: Skip) -> Self:
        by_category: dict[str, list[Labelled]] = defaultdict(list)
        for labelled in pictures:
            by_category[labelled.category.key].append(labelled)
        subjects = [_subject(its, skip) for its in by_category.values()]
        patches = PATCHES_FILLED if any(subject.filled for subject in subjects) else PATCHES_STROKES
        views = int(np.clip(round(LESSONS * HELD_ONE_IN / (HELD_ONE_IN - 1) / len(pictures)), FEWEST_VIEWS, MOST_VIEWS))
        lessons, held, done = [], [], 0
        for number, (subject, its) in enumerate(zip(subjects, by_category.values(), strict=True)):
            order = np.random.default_rng(seed).permutation(len(its))
            for place, (labelled, sheet) in enumerate(read_sheets([its[n] for n in order], skip)):
                advance("Reading drawings", done + place, len(pictures))
                if place % HELD_ONE_IN == 0:
                    held.append(labelled)
                    continue
                for view, cells in sheet.lessons(subject, views, patches, np.random.default_rng([seed, place])):
                    lessons.append(Lesson(number, backbone.cached(view), view.fine(), cells))
            done += len(its)
        advance("Reading drawings", done, done)
        return cls(subjects, lessons, held, patches)


def read_sheets(pictures: Sequence[Labelled], skip: Skip) -> Iterator[tuple[Labelled, Sheet]]:
    for labelled in pictures:
        try:
            sheet = Sheet.read(labelled)
        except InputError as error:
            skip(error)
        else:
            yield labelled, sheet


def _subject(pictures: Sequence[Labelled], skip: Skip) -> Subject:
    category, errors = pictures[0].category, list[InputError]()
    sheets = [sheet for _, sheet in islice(read_sheets(pictures, errors.append), VOTERS)]
    if len(sheets) < FEWEST:
        for error in errors:
            skip(error)
        cause = f"a category needs {FEWEST} labelled pictures to train on, and {category.label} has {len(sheets)}"
        raise InputError(pictures[0].path.parent, cause)
    sketchified = np.mean([not sheet.tracing.drawn for sheet in sheets]) > 0.5
    filled = sketchified or np.mean([sheet.filled for sheet in sheets]) > 0.5
    return Subject(category.key, category.label, category.group, dict(category.parts), bool(filled), bool(sketchified))
