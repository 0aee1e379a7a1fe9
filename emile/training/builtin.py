"""Rebuilds all that ships in the package: `python -m emile.training.builtin DATA [STEP...]`, or `make weights`.

DATA holds `paintings/`, `texts/` and `sketches/`. docs/models.md says what each step learns from.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from emile.cli.bar import Bar
from emile.extractors import training
from emile.extractors.concept_prompts import all_prompts
from emile.extractors.prompts import SHIPPED_PROMPTS, embed_texts, prompt_key
from emile.extractors.weight_files import DEFAULT_ENCODER, SHIPPED, WeightFile
from emile.ontology.settings import BUILT_IN
from emile.ontology.vocabulary import Vocabulary
from emile.shelf import Shelf
from emile.training.trainer import Trainer
from emile.training.tuning import write_channels, write_student

RESEARCH_ONLY = ("ArtDL", "PeopleArt")  # sources that the shipped weights may not learn from
BOXED = ("Roboflow",)  # pictures whose boxes are kept for measuring the detector
LABELS = Path(training.__file__).with_name("labels")


def write_prompts() -> str:
    packs = sorted(path.parent.name for path in BUILT_IN.glob("*/pack.toml"))
    texts = list(dict.fromkeys(text for pack in packs for text in all_prompts(Vocabulary.load(base=pack))))
    vectors = embed_texts(texts, DEFAULT_ENCODER)
    WeightFile({"vectors": vectors}, {"keys": [prompt_key(text) for text in texts]}).write(SHIPPED_PROMPTS)
    return f"{len(texts)} prompts"


def rebuild(data: Path, chosen: list[str]) -> None:
    paintings, bar = data / "paintings", Bar()
    steps: dict[str, Callable[[Trainer], object]] = {
        "channels": lambda _: write_channels(paintings / "train.csv", RESEARCH_ONLY, bar),
        "prompts": lambda _: write_prompts(),
        "text": lambda train: len(train.text(data / "texts", name="books")),
        "symbols": lambda train: train.symbols(LABELS / "symbols.csv", paintings),
        "detector": lambda train: train.detector(paintings / "train.csv", without=RESEARCH_ONLY + BOXED),
        "poses": lambda train: train.poses(LABELS / "poses.csv", paintings),
        "head": lambda train: train.head(paintings / "train.csv", without=RESEARCH_ONLY),
        "student": lambda _: write_student(paintings / "train.csv", RESEARCH_ONLY, bar),
        "people": lambda train: train.parts(
            data / "sketches" / "pascal_person_parts", output=SHIPPED / "people.safetensors",
            names=LABELS / "people_parts.csv",
        ),
    }  # fmt: skip
    for step in chosen or steps:
        with TemporaryDirectory() as empty, bar:
            print(step, steps[step](Trainer(Shelf(Path(empty)), bar, builtin=True)), sep="\n")


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]), sys.argv[2:])
