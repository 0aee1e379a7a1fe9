"""The four jobs of docs/facets.md, measured through the Python API.

    python -m benchmarks.facets DATA virgin_mary genre mixtec landmarks

A figure's id is the job of telling that figure from all others. `larger:` before it does that job, and the ten
genres, with the larger encoder. It takes minutes, as do `resnet`, `vit` and `five-crop`.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from emile import Library
from emile.extractors.training.fine_tune_options import FineTune
from emile.extractors.weight_files import LARGER_ENCODER

Figures = Iterator[tuple[str, object]]
DRAWS, HELD_OUT_PLACES, FEW_PICTURES = 10, 4, 20
# What the paintings' own `genre` column allows. It is empty for religious works.
GENRES_ALLOWED = {
    "": {"religious_painting"}, "portrait": {"portrait"}, "genre": {"genre_painting"}, "landscape": {"landscape"},
    "still_life": {"still_life"}, "mythology": {"history", "nude_painting"},
    "mother_and_child": {"portrait", "genre_painting"},
}  # fmt: skip


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self._data, self._scratch, self._numbers = data.resolve(), scratch, count()
        self.library = Library(scratch / "library")

    def labels(self, name: str) -> pd.DataFrame:
        table = pd.read_csv(self._data / name, keep_default_na=False)
        return table.assign(file=[str((self._data / name).parent / file) for file in table["file"]])

    def train(self, name: str, labels: pd.DataFrame, **options: Any) -> pd.DataFrame:
        return self.library.train.classifier(name, self._written(labels), **options).set_index("class")

    def evaluate(self, name: str, labels: pd.DataFrame, **options: Any) -> pd.DataFrame:
        return self.library.facets.evaluate(name, self._written(labels), **options).set_index("class")

    def _written(self, labels: pd.DataFrame) -> Path:
        labels.to_csv(path := self._scratch / f"{next(self._numbers)}.csv", index=False)
        return path


def accuracy(scores: pd.DataFrame) -> float:
    return float(scores.loc["(all)", "recall"])


def asserted(scores: pd.DataFrame) -> str:
    return "precision {:.3f}, recall {:.3f}".format(*scores.loc["(all)", ["asserted_precision", "asserted_recall"]])


def figure_or_other(bench: Bench, figure: str) -> Figures:
    train, val = (
        table.assign(subject=[figure if figure in its.split(";") else "other" for its in table["figures"]])
        for table in (bench.labels(f"paintings/{split}.csv").query("figures != ''") for split in ("train", "val"))
    )
    yield "train, by artist: balanced accuracy", bench.train("subject", train).loc["(mean)", "recall"]
    scores = bench.evaluate("subject", val)
    yield f"val, {len(val)} works: balanced accuracy", scores.loc["(mean)", "recall"]
    yield "val: asserted", asserted(scores)


def genre(bench: Bench) -> Figures:
    ten, five = (bench.labels(f"genres/{name}/labels.csv") for name in ("wikiart", "five_genres"))
    val = bench.labels("paintings/val.csv")
    for name, labels in (("ten", ten), ("five", five)):
        scores, closed = (bench.evaluate("genre", labels, closed=closed) for closed in (False, True))
        yield f"prompts, {name}: accuracy; among the set's own classes", f"{accuracy(scores)}; {accuracy(closed)}"
        yield f"prompts, {name}: asserted", asserted(scores)
    for name, works in (("religious", val[val["religious"] == 1]), ("secular", val[val["religious"] == 0])):
        right = said = 0
        for kind, its in works.groupby("genre"):
            hits = _assertions(bench, "genre", its, GENRES_ALLOWED[str(kind)])
            right, said = right + hits[0], said + hits[1]
        yield f"prompts, {len(works)} {name} works of val: asserted; of those, right", f"{said}; {right}"
    yield "prompts, photographs of landmarks: asserted", _answered(bench, "genre", bench.labels("landmarks/labels.csv"))
    for facet, name, labels in (("style", "ten styles", ten), ("genre", "five", five), ("genre", "ten", ten)):
        scores = bench.train(facet, labels)
        yield f"head, {name}: accuracy", accuracy(scores)
        yield f"head, {name}: asserted", asserted(scores)
    yield "head of the ten, on the older paintings of val: asserted", _answered(bench, "genre", val)


def larger_encoder(bench: Bench, figure: str) -> Figures:
    """The two jobs that are hardest, with `--encoder`."""
    bench.train = partial(bench.train, encoder=LARGER_ENCODER)  # type: ignore[method-assign]
    yield "head, ten genres: accuracy", accuracy(bench.train("genre", bench.labels("genres/wikiart/labels.csv")))
    yield from figure_or_other(bench, figure)


def _answered(bench: Bench, facet: str, pictures: pd.DataFrame) -> float:
    """The share of pictures for which anything is asserted."""
    scores = bench.evaluate(facet, pictures[["file"]].assign(label="unknown"))
    return round(1 - float(scores.loc["unknown", "recall"]), 3)


def _assertions(bench: Bench, facet: str, pictures: pd.DataFrame, allowed: set[str]) -> tuple[int, int]:
    """How many pictures have an allowed class asserted, and how many any."""
    right = sum(
        bench.evaluate(facet, pictures[["file"]].assign(label=key)).loc[key, "asserted_recall"] for key in allowed
    )
    return round(right * len(pictures)), round(_answered(bench, facet, pictures) * len(pictures))


def mixtec(bench: Bench) -> Figures:
    figures, masked = bench.labels("mixtec/labels.csv"), bench.labels("mixtec/occluded.csv")
    bench.library = Library(bench.library.folder.with_name("codex"), pack="mixtec")
    for facet in ("gender", "standing"):
        yield f"{facet}, prompts alone: right of 8", round(accuracy(bench.evaluate(facet, figures)) * len(figures))
    right: dict[str, list[float]] = {"none": [], "one": [], "both": [], "standing": []}
    for number, file in figures["file"].items():
        for facet in ("gender", "standing"):
            bench.train(facet, figures.drop(number))
        versions = masked[[str(file).endswith(original) for original in masked["original"]]]
        both = versions["hidden"] == "both"
        for case, facet, tested in (
            ("standing", "standing", figures.loc[[number]]), ("none", "gender", figures.loc[[number]]),
            ("one", "gender", versions[~both]), ("both", "gender", versions[both]),
        ):  # fmt: skip
            right[case] += [accuracy(bench.evaluate(facet, tested))] * len(tested)
    for case, hits in right.items():
        name = case if case == "standing" else f"gender, cues masked: {case}"
        yield f"leave one figure out, {name}", f"{round(sum(hits))} of {len(hits)}"


def landmarks(bench: Bench) -> Figures:
    labels = bench.labels("landmarks/labels.csv").rename(columns={"landmark": "place"})
    for pictures in (10, 2):
        rows = []
        for seed in range(DRAWS):
            rng = np.random.default_rng(seed)
            taught = labels.groupby("place").sample(pictures, random_state=rng)
            bench.train("place", taught)
            scores = bench.evaluate("place", labels.drop(taught.index))
            unknown = rng.choice(labels["place"].unique(), HELD_OUT_PLACES, replace=False)
            bench.train("place", taught[~taught["place"].isin(unknown)])
            unnamed = 1 - _answered(bench, "place", labels[labels["place"].isin(unknown)])
            rows.append((accuracy(scores), scores.loc["(all)", "asserted_recall"], unnamed))
        for name, draws in zip(
            ("accuracy", "asserted rightly", "held-out places unknown"), np.array(rows).T, strict=True
        ):
            yield f"{pictures} pictures a class, {name}: mean; worst draw", f"{draws.mean():.3f}; {draws.min():.3f}"
        yield (
            f"{pictures} a class, paintings of val: asserted",
            _answered(bench, "place", bench.labels("paintings/val.csv")),
        )


def small_job(bench: Bench, **options: Any) -> Figures:
    """Twenty pictures of each of the five genres to learn from, and twenty others to test on."""
    drawn = bench.labels("genres/five_genres/labels.csv").groupby("genre").sample(2 * FEW_PICTURES, random_state=0)
    taught, tested = drawn[::2], drawn[1::2]
    for name, how in (("the default head", {}), ("this", options)):
        bench.train("genre", taught, **how)
        yield f"{name}: accuracy on {len(tested)}", accuracy(bench.evaluate("genre", tested))
    yield "card", "\n" + bench.library.facets.papers("genre")[0].read_text("utf-8")


JOBS: dict[str, Callable[[Bench], Figures]] = {
    "genre": genre,
    "mixtec": mixtec,
    "landmarks": landmarks,
    "resnet": partial(small_job, fine_tune=FineTune(epochs=8)),
    "vit": partial(small_job, fine_tune=FineTune("google/vit-base-patch16-224", epochs=3)),
    "five-crop": partial(small_job, five_crop=True),
}


def main(data: Path, names: list[str]) -> None:
    for name in names:
        figure = name.removeprefix("larger:")
        job = JOBS.get(name, partial(figure_or_other if figure == name else larger_encoder, figure=figure))
        with TemporaryDirectory() as scratch:
            for what, figure in job(Bench(data, Path(scratch))):
                print(f"{name}: {what}: {figure}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
