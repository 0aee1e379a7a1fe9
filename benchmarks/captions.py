"""BLEU and chrF of the captions against the works' titles, from pixels alone.

    emile ingest DATA/paintings/val --library scratch --pixels-only
    python -m benchmarks.captions scratch DATA/paintings/val.csv [--sample FILE]

`--sample` also writes 50 captions, drawn with a fixed seed, to be judged against their pictures.
"""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from sacrebleu.metrics import BLEU, CHRF

from emile import Library
from emile.ontology.names import fold
from emile.ontology.values import Kind
from emile.ontology.vocabulary import Vocabulary

SAMPLE, SEED = 50, 0
CONSTANT = "The Virgin and Child."  # the commonest subject, as what a caption must beat


def plain(texts: Iterable[str]) -> list[str]:
    """Many titles come from file names, with no capitals, accents or punctuation."""
    return [" ".join(re.findall(r"\w+", fold(text))) for text in texts]


def scores(works: pd.DataFrame) -> pd.DataFrame:
    titles = [plain(works["title"])]
    texts = {"alt text": works["alt"], "wall label": works["label"], f"always “{CONSTANT}”": [CONSTANT] * len(works)}
    rows = [
        (name, len(works), *(metric.corpus_score(plain(its), titles).score for metric in (BLEU(), CHRF())))
        for name, its in texts.items()
    ]
    return pd.DataFrame(rows, columns=["text", "works", "BLEU", "chrF"]).round(1)


def naming(works: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    """How often a named scene or figure is the labels' own. They name only whom a title names or a scene implies."""
    rows = [
        (vocabulary[id_].kind.value, how, id_ in {work["scene"], *work["figures"].split(";")})
        for work in works.to_dict("records")
        for how in ("stated", "hedged")
        for id_ in work[how]
        if vocabulary[id_].kind in {Kind.FIGURE, Kind.SCENE} and id_ not in vocabulary.groupings
    ]
    found = pd.DataFrame(rows, columns=["kind", "how", "right"])
    return found.groupby(["kind", "how"])["right"].agg(["size", "mean"]).round(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--sample", type=Path)
    given = parser.parse_args()
    labels = pd.read_csv(given.labels, dtype=str, keep_default_na=False)
    with Library(given.library) as library:
        works = labels.assign(file=[Path(file).name for file in labels["file"]]).merge(library.caption(), on="file")
        print(f"Share that the labels confirm\n{naming(works, library.vocabulary)}\n")
    titled = works[works["title"] != ""]
    foreign = titled["label_source"].str.contains("Portuguese")
    for name, some in (("All titles", titled), ("Without the Portuguese ones", titled[~foreign])):
        print(f"{name}\n{scores(some).to_string(index=False)}\n")
    if given.sample:
        sample = works.sort_values("file").sample(SAMPLE, random_state=SEED)
        sample[["file", "title", "alt", "label"]].to_csv(given.sample, index=False)


if __name__ == "__main__":
    main()
