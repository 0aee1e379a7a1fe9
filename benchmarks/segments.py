"""How well `emile segment` cuts out figures: python -m benchmarks.segments DATA [--tuning] [--sheet FILE]

Pages are composed from DATA/mixtec/images. Paintings are those of DATA/paintings with three or more boxed people.
The rules were chosen on the `--tuning` pages and paintings; the others are for reporting.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageOps
from scipy.optimize import linear_sum_assignment

from benchmarks.pages import KINDS, compose, cut_outs
from emile.extractors.segments.figures import figures_of
from emile.extractors.segments.segmenter import Segmenter
from emile.extractors.weight_files import DEFAULT_ENCODER
from emile.ontology.regions import Region
from emile.ontology.settings import Order
from emile.ontology.values import Box, Effort, Observation, Picture, Reading
from emile.ontology.vocabulary import Vocabulary

PEOPLE = ("person", "saint", "mary", "christ", "baby", "angel")
COLOURS = {"whole": "lime", "partial": "blue", "fragment": "magenta"}
SHEET_PX, SHEET_COLUMNS = 500, 4


def segmented(segmenter: Segmenter, image: Image.Image) -> list[Observation]:
    picture = Picture("", *image.size, DEFAULT_ENCODER, Effort.FAST, "")
    return figures_of(segmenter.add(image, Reading(picture, (), np.zeros(0), np.zeros(0))).observations)


def matched(truth: Sequence[Box], figures: Sequence[Observation]) -> list[tuple[int, int]]:
    """Pairs of a true and a found figure whose boxes overlap by half, each used once."""
    overlaps = np.array([[box.iou(f.box) for f in figures if f.box] for box in truth]).reshape(len(truth), -1)
    return [(t, f) for t, f in zip(*linear_sum_assignment(overlaps < 0.5), strict=True) if overlaps[t, f] >= 0.5]


def drawn(image: Image.Image, figures: Sequence[Observation]) -> Image.Image:
    small = ImageOps.contain(image, (SHEET_PX, SHEET_PX))
    draw = ImageDraw.Draw(small)
    for figure in figures:
        region = Region.from_json(figure.detail)
        for ring in region.outline:
            draw.polygon([(x * small.width, y * small.height) for x, y in ring], None, COLOURS[region.grade], 2)
        corner = figure.box.pixels(small.size)[:2] if figure.box else (0, 0)
        draw.text(corner, str(region.order), "black", font_size=18, stroke_width=2, stroke_fill="white")
    return small


def mask_overlap(truth: np.ndarray, figure: Observation) -> float:
    sheet = Image.new("1", truth.shape[::-1])
    for ring in Region.from_json(figure.detail).outline:
        ImageDraw.Draw(sheet).polygon([(x * sheet.width, y * sheet.height) for x, y in ring], 1)
    return float((truth & np.asarray(sheet)).sum() / (truth | np.asarray(sheet)).sum())


def pages(data: Path, seeds: range, sheet: list[Image.Image]) -> Iterator[dict[str, object]]:
    sources, vocabulary = cut_outs(data / "mixtec" / "images"), Vocabulary.load(base="mixtec")
    segmenters, grades = {order: Segmenter(vocabulary, order) for order in Order}, Counter[tuple[str, str]]()
    for kind in KINDS:
        for seed in seeds:
            page, start = compose(sources, kind, seed), time.process_time()
            figures = segmented(segmenters[page.order], page.image)
            seconds, pairs = time.process_time() - start, matched([one.box for one in page.figures], figures)
            graded = [(page.figures[t].grade, Region.from_json(figures[f].detail).grade) for t, f in pairs]
            grades.update(graded)
            sheet.append(drawn(page.image, figures))
            yield {
                "set": kind, "true": len(page.figures), "found": len(figures), "right": len(pairs), "cpu_s": seconds,
                "mask_iou": sum(mask_overlap(page.figures[t].mask, figures[f]) for t, f in pairs),
                "grade": sum(true == given for true, given in graded),
                "in_order": all(one[1] < other[1] for one, other in combinations(pairs, 2)),
            }  # fmt: skip
    print("True grades (rows) and given ones:", pd.Series(grades).unstack(fill_value=0), sep="\n")


def paintings(data: Path, split: str, most: int, sheet: list[Image.Image]) -> Iterator[dict[str, object]]:
    boxes, segmenter = pd.read_csv(data / "paintings" / "boxes.csv"), Segmenter(Vocabulary.load())
    boxes = boxes[boxes["label"].isin(PEOPLE) & boxes["file"].str.startswith(split)]
    for source, of_source in boxes.groupby("label_source"):
        for file, its in [(file, its) for file, its in of_source.groupby("file") if len(its) >= 3][:most]:
            image, start = Image.open(data / "paintings" / str(file)).convert("RGB"), time.process_time()
            figures = segmented(segmenter, image)
            right = len(matched([Box.clipped(*xyxy) for xyxy in its[["x0", "y0", "x1", "y1"]].to_numpy()], figures))
            sheet.append(drawn(image, figures))
            seconds = time.process_time() - start
            yield {"set": source, "true": len(its), "found": len(figures), "right": right, "cpu_s": seconds}


def summary(rows: Sequence[dict[str, object]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).assign(pictures=1)
    sums = pd.concat([table, table.assign(set="all")]).groupby("set", sort=False).sum()
    shares = {"recall": sums["right"] / sums["true"], "precision": sums["right"] / sums["found"]}
    shares |= {name: sums[name] / sums["right"] for name in ("mask_iou", "grade") if name in sums}
    shares |= {name: sums[name] / sums["pictures"] for name in ("in_order", "cpu_s") if name in sums}
    return sums[["pictures", "true"]].assign(**shares).round(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--only", choices=["pages", "paintings"])
    parser.add_argument("--pages", type=int, default=2, help="of each kind")
    parser.add_argument("--paintings", type=int, default=10, help="the most of each source")
    parser.add_argument("--sheet", type=Path, help="a picture of all the outlines, to look at")
    given = parser.parse_args()
    sheet: list[Image.Image] = []
    if given.only != "paintings":
        first = 1 if given.tuning else 102
        print(summary(list(pages(given.data, range(first, first + given.pages), sheet))).to_string())
    if given.only != "pages":
        split = "train" if given.tuning else "val"
        print(summary(list(paintings(given.data, split, given.paintings, sheet))).to_string())
    if given.sheet:
        whole = Image.new("RGB", (SHEET_PX * SHEET_COLUMNS, SHEET_PX * -(-len(sheet) // SHEET_COLUMNS)))
        for number, small in enumerate(sheet):
            whole.paste(small, (number % SHEET_COLUMNS * SHEET_PX, number // SHEET_COLUMNS * SHEET_PX))
        whole.save(given.sheet)


if __name__ == "__main__":
    main()
