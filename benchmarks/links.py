"""Measures how often a work's top five links share its scene or a saint, and fits the weights of the blend.

    emile ingest ../shared/paintings/val --library val --pixels-only
    python -m benchmarks.links val ../shared/paintings/val.csv
    python -m benchmarks.links train ../shared/paintings/train.csv --tune

The labels have the columns file, figures (joined by ;), scene and religious. The scorer that comes with them says which
scenes count as one, and which two figures are too common to count.
"""

import argparse
import json
import random
import runpy
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePath
from statistics import mean
from typing import NamedTuple

import pandas as pd

from emile.kg.cypher_index import CypherIndex
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.queries.files import FOLDER
from emile.queries.linking import blend, related
from emile.queries.similar import by_look

TOP = 5
# The upper ends are bounded so that symbols keep a say in the order.
CHOICES = {
    "scene": (4.0, 8.0, 16.0, 32.0, 64.0),
    "figure": (1.0, 2.0, 4.0, 8.0, 16.0, 32.0),
    "backdrop": (0.25, 0.5, 1.0),
    "kindred": (0.15, 0.25, 0.5),
    "least": (0.02, 0.05, 0.1),
}
LEAST_GAIN = 0.003  # a smaller one is noise
Ranker = Callable[[str], pd.DataFrame]


class Labels(NamedTuple):
    """By artwork id."""

    subjects: dict[str, set[str]]  # the scene and the saints
    religious: list[str]

    def are_partners(self, one: str, other: str) -> bool:
        return one != other and not self.subjects[one].isdisjoint(self.subjects.get(other, ()))

    def with_enough_partners(self) -> list[str]:
        return [one for one in self.subjects if sum(self.are_partners(one, other) for other in self.subjects) >= TOP]


def read_labels(store: Store, table: Path, scorer: Path) -> Labels:
    rules = runpy.run_path(str(scorer))
    ids = dict(store.rows("SELECT file.name, artwork FROM file JOIN artwork_picture USING (picture)"))
    labels = Labels({}, [])
    for row in pd.read_csv(table, dtype=str, keep_default_na=False).to_dict("records"):
        if (id_ := ids.get(PurePath(row["file"]).name)) is None:
            raise SystemExit(f"{table}: {row['file']} is not in the library {store.folder}")
        labels.subjects[id_] = {rules["merged"](row["scene"]), *row["figures"].split(";")} - {"", *rules["HOLY_PAIR"]}
        if row["religious"] == "1":
            labels.religious.append(id_)
    return labels


def precision(rank: Ranker, labels: Labels, artworks: Sequence[str]) -> float:
    """A missing link counts as a wrong one."""
    return mean(sum(labels.are_partners(id_, other) for other in rank(id_)["artwork"]) / TOP for id_ in artworks)


def tune(score: Callable[[Mapping[str, float]], float]) -> dict[str, float]:
    """Change one weight at a time until no change helps."""
    best = dict(blend())
    tried = {tuple(best.values()): (top := score(best))}
    while True:
        before = best
        for name, choices in CHOICES.items():
            for weights in [best | {name: choice} for choice in choices]:
                if (key := tuple(weights.values())) not in tried:
                    tried[key] = score(weights)
                    print(f"{tried[key]:.3f} {weights}", flush=True)
                if tried[key] > top + LEAST_GAIN:
                    best, top = weights, tried[key]
        if best == before:
            return best


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--scorer", type=Path, help="tools/score.py beside the labels' folder, unless given")
    parser.add_argument("--tune", nargs="?", type=Path, const=FOLDER / "linking.json", help="write fitted weights here")
    parser.add_argument("--sample", type=int, default=200, help="how many works to fit on")
    options, knowledge = parser.parse_args(arguments), Knowledge.load()
    with closing(Store(options.library)) as store, closing(CypherIndex(store)) as index:
        if store.value("SELECT count(*) FROM artwork WHERE NOT pixels_only"):
            raise SystemExit(
                f"{store.folder} was not ingested with --pixels-only, so titles would give the labels away"
            )
        scorer = options.scorer or options.labels.resolve().parents[1] / "tools" / "score.py"
        labels, graph = read_labels(store, options.labels, scorer), index.engine(knowledge)
        if not (asked := labels.with_enough_partners()):
            raise SystemExit(f"{options.labels}: no work shares a scene or a saint with {TOP} others")

        def ranker(weights: Mapping[str, float]) -> Ranker:
            return lambda id_: related(graph, knowledge.vocabulary, id_, limit=TOP, weights=weights)

        weights = blend()
        if options.tune:
            sample = random.Random(0).sample(asked, min(options.sample, len(asked)))
            weights = tune(lambda tried: precision(ranker(tried), labels, sample))
            made_by = f"python -m benchmarks.links LIBRARY {options.labels.name} --tune --sample {options.sample}"
            options.tune.write_text(json.dumps({"made_by": made_by, "weights": weights}, indent=1) + "\n", "utf-8")
        figures = {
            "works_with_five_partners": len(asked),
            "top_five_sharing_a_subject": precision(ranker(weights), labels, asked),
            "by_symbols_alone": precision(ranker({**weights, "scene": 0.0, "figure": 0.0}), labels, asked),
            "by_look": precision(lambda id_: by_look(store, id_, TOP), labels, asked),
            "religious_works_with_five_links": mean(len(ranker(weights)(id_)) == TOP for id_ in labels.religious),
        }
    print(json.dumps({name: round(figure, 3) for name, figure in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
