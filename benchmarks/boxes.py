"""Boxes on the pictures of `train` and `val` that have labelled ones, against DETR's people in the same run.

python -m benchmarks.boxes ../shared [EFFORT]
"""

import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from emile import Library
from emile.cli.bar import Bar
from emile.extractors.detr import Detr
from emile.loaders.pictures import decode

CORNERS = ["x0", "y0", "x1", "y1"]


def main(data: Path, effort: str) -> None:
    scorer, paintings = runpy.run_path(str(data / "tools" / "score.py")), data / "paintings"
    boxes = pd.read_csv(paintings / "boxes.csv")
    people = sorted(set(boxes.query("label_source == 'People-Art'")["file"]))
    files = sorted({*people, *boxes.loc[boxes["label"].isin(scorer["SYMBOL_BOXES"]), "file"]})
    with TemporaryDirectory() as folder, Bar() as bar, Library(folder, progress=bar) as library:
        library.ingest(*(paintings / file for file in files), pixels_only=True, effort=effort)
        ours = library.claims()
    detr = Detr()
    found = [
        (file, name, name, p, *box.xyxy)
        for file in people
        for name, p, box in detr.detect(decode(paintings / file).image)
    ]
    theirs = pd.DataFrame(found, columns=["file", "kind", "concept", "confidence", *CORNERS])
    for name, claims in ((f"Emile, {effort}", ours), ("DETR", theirs)):
        rows = claims.sort_values("confidence", ascending=False, kind="stable").astype(object).fillna("").astype(str)
        print(name, scorer["score_boxes"](rows.to_dict("records")))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "standard")
