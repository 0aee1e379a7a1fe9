"""What each extractor adds to the classifier, on `val` from pixels alone.

    emile ingest ../shared/paintings/val --library scratch --pixels-only
    python -m benchmarks.recognition scratch ../shared

For each row the scoring weights are fitted again on `train` with only that evidence. The library's observations are
then scored with them, and the claims go to `tools/score.py`.
"""

import runpy
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from emile.cli.bar import Bar
from emile.extractors.weight_files import WeightFolders
from emile.kg.artworks import View, put_claims, put_views
from emile.kg.exports import export
from emile.kg.pictures import get_reading
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Channel, Observation, Reading
from emile.ontology.vocabulary import Vocabulary
from emile.queries.concluding import conclude
from emile.training.builtin import RESEARCH_ONLY
from emile.training.head import Work, fit_edges, out_of_fold, read_works
from emile.training.scratch import scratch_store

Keep = Callable[[Observation], bool]
SHOWN = [
    "ten_saints_accuracy", "ten_saints_macro_f1", "any_saint_top1", "any_saint_top3", "marian_scenes_accuracy",
    "marian_scenes_macro_f1", "any_scene_top1",
]  # fmt: skip


def _with(*extractors: str) -> Keep:
    """The names of people count as the detector's, since they need its boxes."""
    return lambda o: (
        o.channel == Channel.WHOLE or ("yolo" if o.channel == Channel.PERSON else o.extractor) in extractors
    )


# The observations that each row keeps, and the reasons of terms that it leaves out.
ROWS: dict[str, tuple[Keep, set[str]]] = {
    "classifier alone": (_with(), {"scene", "missing", "text"}),
    "+ the scene's people": (_with(), {"missing", "text"}),
    "+ region namer": (_with("regions"), {"text"}),
    "+ CAM crops": (_with("regions", "cam"), {"text"}),
    "+ YOLO, counts, names of people": (_with("regions", "cam", "yolo", "layout"), {"text"}),
    "+ pose": (lambda _: True, {"text"}),
    "+ text edges (all)": (lambda _: True, set()),
    "objects and poses alone": (lambda o: o.channel == Channel.SEEN, set()),
}


def measure(works: list[Work], val: dict[str, Reading], data: Path, keep: Keep, without: set[str]) -> dict[str, float]:
    def kept(reading: Reading) -> Reading:
        return replace(reading, observations=tuple(filter(keep, reading.observations)))

    vocabulary = Vocabulary.load()
    training = [replace(work, title="", reading=kept(work.reading)) for work in works]
    knowledge = Knowledge(vocabulary, fit_edges(training, vocabulary, lambda reason: reason not in without).weights, "")
    with scratch_store([kept(reading) for reading in val.values()], {}) as store, TemporaryDirectory() as folder:
        with store.writing():
            for name, reading in val.items():
                put_views(store, reading.picture.id, [View(reading.picture.id, name, name)])
            put_claims(store, conclude(store, knowledge, [reading.picture.id for reading in val.values()]), "")
        with Path(folder, "claims.csv").open("wb") as claims:
            export(store, knowledge, "csv", claims)
        scores = runpy.run_path(str(data / "tools" / "score.py"))["score"](claims.name, data / "paintings" / "val.csv")
    return {name: scores[name] for name in SHOWN}


def main(library: Path, data: Path) -> None:
    vocabulary, store = Vocabulary.load(), Store(library)
    val = {name: get_reading(store, id_) for name, id_ in store.rows("SELECT name, picture FROM file")}
    with Bar() as bar:
        works = read_works(data / "paintings" / "train.csv", RESEARCH_ONLY, vocabulary, WeightFolders(), bar)
        works = out_of_fold(works, vocabulary, WeightFolders(), bar)
    print(pd.DataFrame({name: measure(works, val, data, *row) for name, row in ROWS.items()}).T.to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
