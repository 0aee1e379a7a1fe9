"""`emile train detector`."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from emile.extractors.encoding.encoder import encoder_called
from emile.extractors.region_namer import RegionNamer
from emile.extractors.training.cache import TrainingCache
from emile.extractors.training.detector import Example, Label, average_precisions, examples_of, fit_detector, teach
from emile.extractors.weight_files import WeightFile
from emile.loaders.formats import PICTURE_SUFFIXES
from emile.loaders.labels import Boxed, label_rows, read_yolo
from emile.ontology.errors import InputError, UsageError
from emile.ontology.vocabulary import PERSON
from emile.progress import Progress
from emile.shelf import Shelf
from emile.training.pictures import with_images

HELD_OUT = 0.1  # of the pictures, where the data has no split of its own
COMMON = 30  # boxes that the teachers must find of a symbol for it to become a class
LEARNED = 0.1  # held-out AP50

Part = list[tuple[Path, list[Label] | None]]  # None where the teachers are to label it


def train_detector(
    shelf: Shelf, data: Path, epochs: int, seed: int, without: Sequence[str], progress: Progress
) -> tuple[WeightFile, pd.DataFrame]:
    """`data` is a YOLO `data.yaml`; or a folder, or a table with a `file` column, of pictures for the teachers."""
    vocabulary, folders = shelf.knowledge.vocabulary, shelf.weight_folders()
    taught = data.suffix.lower() not in {".yaml", ".yml"}
    train, held = _unlabelled(data, without) if taught else _labelled(data, progress)
    if not held:
        random.Random(seed).shuffle(train)
        count = round(HELD_OUT * len(train))
        held, train = train[:count], train[count:]
    cache = TrainingCache(encoder_called(folders.encoder))
    namer = RegionNamer(vocabulary, folders)

    def examples(part: Part, augment: bool) -> list[Example]:
        return [
            example
            for image, labels in with_images(part, "Encoding", progress)
            for example in examples_of(
                image, teach(image, cache, namer, vocabulary) if labels is None else labels, cache, augment
            )
        ]

    def epochs_counted(numbers: range) -> Iterator[int]:
        for number in numbers:
            progress.advance("Training", number, epochs)
            yield number
        progress.advance("Training", epochs, epochs)

    training, testing = examples(train, augment=True), examples(held, augment=False)
    boxes = Counter(name for example in training[::2] for name, _ in example.labels)
    not_things = vocabulary.families.backdrop  # the region namer keeps these, since they have no outline of their own
    classes = [
        name for name, count in boxes.most_common()
        if not taught or name == PERSON.id or (count >= COMMON and vocabulary[name].group not in not_things)
    ]  # fmt: skip
    if not classes:
        raise InputError(data, "there is no box to learn from")
    network, file = fit_detector(training, classes, folders.encoder, epochs, seed, epochs_counted)
    precisions = average_precisions(network, testing, classes)
    # Teachers err: DETR sees dogs in drapery. What the head could not learn from them, it does not report.
    unlearned = [name for name in classes if taught and name != PERSON.id and precisions.get(name, 0) < LEARNED]
    notes = {"pictures": len(training) // 2, "held_out_ap50": precisions, "unlearned": unlearned}
    file = replace(file, notes={**file.notes, **notes})
    return file, pd.DataFrame(
        [(c, boxes[c], precisions.get(c)) for c in classes], columns=["class", "boxes", "held_out_ap50"]
    )


def _unlabelled(data: Path, without: Sequence[str]) -> tuple[Part, Part]:
    if not data.exists():
        raise UsageError(f"{data}: no such file or folder")
    if data.is_dir():
        return [(p, None) for p in sorted(data.rglob("[!.]*")) if p.suffix.lower() in PICTURE_SUFFIXES], []
    return [(row.path, None) for row in label_rows(data, set(), without=without)], []


def _labelled(data: Path, progress: Progress) -> tuple[Part, Part]:
    train, val = read_yolo(data)
    for problem in (*train, *val):
        if isinstance(problem, InputError):
            progress.skip(problem)
    trained = {one.path.resolve() for one in train if isinstance(one, Boxed)}
    held = [one for one in val if isinstance(one, Boxed) and one.path.resolve() not in trained]
    return [(one.path, one.boxes) for one in train if isinstance(one, Boxed)], [(one.path, one.boxes) for one in held]
