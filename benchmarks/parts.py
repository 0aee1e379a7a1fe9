"""What routing and the correction each add, on the test pictures of a part-labelled set.

python -m benchmarks.parts DATA/sketches/spg MODEL.safetensors

MODEL is what `emile train parts` made of that set. For the rows without routing, one head is trained here on all
the categories' parts at once, in the same way.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from emile.cli.bar import Bar
from emile.extractors.parts.marking import answers
from emile.extractors.parts.model import PartsModel
from emile.loaders.part_sets import UNKNOWN, Category, Labelled, read_part_set
from emile.training.parts import fit_parts, scores


def as_one_category(pictures: Sequence[Labelled]) -> list[Labelled]:
    categories = {one.category.key: one.category for one in pictures}
    parts = {f"{key}_{part}": part for key, category in categories.items() for part in category.parts}
    merged = {}
    for key, category in categories.items():
        moved = {n: list(parts).index(f"{key}_{part}") + 1 for n, part in enumerate(category.parts, 1)}
        numbers = {value: (moved | {0: 0, UNKNOWN: UNKNOWN})[number] for value, number in category.numbers.items()}
        merged[key] = Category("any", "any", "any", parts, numbers)
    return [one._replace(category=merged[one.category.key]) for one in pictures]


def main(data: Path, path: Path) -> None:
    pictures, model, tables = read_part_set(data), PartsModel.read(path), {}
    with Bar() as bar:
        routed = list(answers(model, [one for one in pictures if one.is_test], "Testing", bar.advance, bar.skip))
        tables["routed"] = scores(model, routed, "test")
        told = (
            replace(a, parsing=model.labelled(a.tracing, model.backbone.remembered, model.subjects.index(a.subject)))
            if a.parsing.subject != a.subject
            else a
            for a in routed
        )
        tables["told the category"] = scores(model, told, "test")
        merged = as_one_category(pictures)
        single, _ = fit_parts([one for one in merged if not one.is_test], None, 0, bar)
        tests = answers(single, [one for one in merged if one.is_test], "Testing", bar.advance, bar.skip)
        tables["one head"] = scores(single, tests, "test")
    table = pd.concat(tables, names=["model"]).reset_index(0)
    print(table[table["category"].isin(["all", "any"])].to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
