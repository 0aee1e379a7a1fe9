"""What routing and the correction each add, on the test pictures of a part-labelled set.

python -m benchmarks.parts DATA/sketches/spg MODEL.safetensors

MODEL is what `emile train parts` made of that set. For the rows without routing, one head is trained here on all
the categories' parts at once, from the same lessons and for as long.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from emile.cli.bar import Bar
from emile.extractors.parts.backbone import Backbone
from emile.extractors.parts.course import Course
from emile.extractors.parts.marking import Answer, answers
from emile.extractors.parts.model import PartsModel
from emile.loaders.part_sets import UNKNOWN, Labelled, read_part_set
from emile.training.parts import fit_parts, scores

ANY = "all"


def as_one_category(course: Course, tests: Sequence[Labelled]) -> tuple[Course, list[Labelled]]:
    parts = {id_: id_ for subject in course.subjects for id_ in subject.part_ids}
    renumbering = {}
    for subject in course.subjects:
        renumbering[subject.key] = table = np.full(UNKNOWN + 1, UNKNOWN, np.uint8)
        table[: len(subject.parts) + 1] = [0, *(list(parts).index(id_) + 1 for id_ in subject.part_ids)]

    def merged(one: Labelled) -> Labelled:
        numbers = {value: int(renumbering[one.category.key][n]) for value, n in one.category.numbers.items()}
        return one._replace(category=replace(one.category, key=ANY, parts=parts, numbers=numbers))

    lessons = [
        lesson._replace(subject=0, cells=renumbering[course.subjects[lesson.subject].key][lesson.cells])
        for lesson in course.lessons
    ]
    subject = replace(course.subjects[0], key=ANY, parts=parts)
    return Course([subject], lessons, list(map(merged, course.held)), course.patches), list(map(merged, tests))


def told_the_category(model: PartsModel, given: Sequence[Answer]) -> Iterator[Answer]:
    for answer in given:
        number = model.subjects.index(answer.subject)
        yield replace(answer, parsing=model.labelled(answer.tracing, model.backbone.remembered, number))


def main(data: Path, path: Path) -> None:
    pictures, backbone = read_part_set(data), Backbone()
    tests = [one for one in pictures if one.is_test]
    with Bar() as bar:
        course = Course.of([one for one in pictures if not one.is_test], backbone, 0, bar.advance, bar.skip)
        course, merged = as_one_category(course, tests)
        single, _ = fit_parts(course, backbone, None, 0, bar)
        tables = {"one head": scores(single, answers(single, merged, "Testing", bar.advance, bar.skip), "test")}
        model = PartsModel.read(path)
        routed = list(answers(model, tests, "Testing", bar.advance, bar.skip))
        tables["routed"] = scores(model, routed, "test")
        tables["told the category"] = scores(model, told_the_category(model, routed), "test")
    table = pd.concat(tables, names=["model"]).reset_index(0)
    print(table[table["category"] == ANY].to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
