"""Rebuilds all that ships in the package: `python -m emile.training.builtin DATA [STEP...]`, or `make weights`.

DATA holds `paintings/`, `texts/` and `sketches/`. docs/models.md says what each step learns from.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from emile.cli.bar import Bar
from emile.extractors import training
from emile.extractors.concept_prompts import all_prompts, classifier_prompts
from emile.extractors.prompts import embed_texts, prompt_key
from emile.extractors.weight_files import DEFAULT_ENCODER, LARGER_ENCODER, SHIPPED, WeightFile, shipped_path
from emile.ontology.settings import BUILT_IN
from emile.ontology.vocabulary import Vocabulary
from emile.shelf import Shelf
from emile.training.head import whole_picture_head
from emile.training.trainer import Trainer
from emile.training.tuning import channels, student

RESEARCH_ONLY = ("ArtDL", "PeopleArt")  # sources that the shipped weights may not learn from
BOXED = ("Roboflow",)  # pictures whose boxes are kept for measuring the detector
LABELS = Path(training.__file__).with_name("labels")


def ship(encoder: str, name: str, file: WeightFile) -> Path:
    path = shipped_path(encoder, name)
    assert path
    file.write(path)
    return path


def prompts(encoder: str, texts: list[str]) -> WeightFile:
    return WeightFile({"vectors": embed_texts(texts, encoder)}, {"keys": [prompt_key(text) for text in texts]})


def every_packs_prompts() -> list[str]:
    packs = sorted(path.parent.name for path in BUILT_IN.glob("*/pack.toml"))
    return list(dict.fromkeys(text for pack in packs for text in all_prompts(Vocabulary.load(base=pack))))


def rebuild(data: Path, chosen: list[str]) -> None:
    paintings, bar, usual, larger = data / "paintings", Bar(), DEFAULT_ENCODER, LARGER_ENCODER
    table, people = paintings / "train.csv", data / "sketches" / "pascal_person_parts"
    steps: dict[str, Callable[[Trainer], object]] = {
        "channels": lambda _: ship(usual, "channels", channels(usual, table, RESEARCH_ONLY, bar)),
        "prompts": lambda _: [
            ship(usual, "prompts", prompts(usual, every_packs_prompts())),
            ship(larger, "prompts", prompts(larger, classifier_prompts(Vocabulary.load()))),
        ],
        "text": lambda train: len(train.text(data / "texts", name="books")),
        "symbols": lambda train: train.symbols(LABELS / "symbols.csv", paintings),
        "detector": lambda train: train.detector(table, without=RESEARCH_ONLY + BOXED),
        "poses": lambda train: train.poses(LABELS / "poses.csv", paintings),
        "head": lambda train: train.head(table, without=RESEARCH_ONLY),
        "student": lambda _: ship(usual, "student", student(table, RESEARCH_ONLY, bar)),
        "larger": lambda _: [
            ship(larger, "channels", channels(larger, table, RESEARCH_ONLY, bar)),
            ship(larger, "classifier", whole_picture_head(table, larger, RESEARCH_ONLY, bar)),
        ],
        "people": lambda train: train.parts(
            people, "", SHIPPED / "people.safetensors", names=LABELS / "people_parts.csv"
        ),
    }
    for step in chosen or steps:
        with TemporaryDirectory() as empty, bar:
            print(step, steps[step](Trainer(Shelf(Path(empty)), bar, builtin=True)), sep="\n")


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]), sys.argv[2:])
