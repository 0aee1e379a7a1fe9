"""Labelled pictures with their embeddings: from the library where it has them, then the cache, then the encoder."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emile.extractors.facets.heads import is_fast
from emile.extractors.prompts import unit
from emile.extractors.weight_files import WeightFile
from emile.kg.artworks import get_views, resolve
from emile.kg.pictures import get_picture, get_reading, picture_path
from emile.loaders.class_labels import Example, Labelled, TableShape, read_labelled
from emile.loaders.pictures import picture_id
from emile.ontology.errors import InputError, UsageError
from emile.ontology.folders import cache_folder
from emile.ontology.tables import column_key
from emile.ontology.values import Box, Reading
from emile.ontology.vocabulary import PERSON
from emile.progress import Progress
from emile.shelf import Shelf
from emile.training.pictures import with_images

if TYPE_CHECKING:
    from PIL import Image

    from emile.extractors.encoding.encoder import Encoder

MAX_CLASSES, MAX_LABEL = 1000, 200
SAME_PERSON = 0.6  # the overlap from which a labelled box is a person whom the library has
OFTEN = 0.05  # the share of pictures under two classes from which that is meant, and no slip


@dataclass(frozen=True)
class Item:
    """A picture, or a figure in one, with all its labels."""

    example: Example
    picture: str
    keys: frozenset[str]


@dataclass(frozen=True)
class Items:
    """Each picture or figure once."""

    items: list[Item]
    labels: dict[str, str]  # of each class, by key
    several: bool


def labelled_files(shelf: Shelf, labels: Path, name: str, shape: TableShape) -> Labelled:
    return read_labelled(labels, name, shape, partial(library_file, shelf))


def library_file(shelf: Shelf, artwork: str) -> Path | None:
    """The chief picture of the work that goes by this id or file name, if it is at hand."""
    try:
        views = get_views(shelf.store, resolve(shelf.store, artwork)) if shelf.exists else []
    except UsageError:
        return None
    return picture_path(shelf.store, views[0].picture) if views else None


def stored_reading(shelf: Shelf, picture: str, encoder: str) -> Reading | None:
    known = get_picture(shelf.store, picture) if shelf.exists else None
    return get_reading(shelf.store, picture) if known and known.encoder == encoder else None


def gathered(labelled: Labelled, several: bool | None, progress: Progress) -> Items:
    """Unless `several` says, a picture has several labels if a cell lists them, or if many pictures are given two."""
    for problem in labelled.problems:
        progress.skip(problem)
    if labelled.unlabelled:
        progress.note(f"Left out, as they have no label: {labelled.unlabelled:,}.")
    labels, copies = _class_labels(labelled), defaultdict(list)
    for example in labelled.examples:
        try:
            copies[picture_id(example.path), example.box].append(example)
        except InputError as error:
            progress.skip(error)
    items = [
        Item(its[0], picture, frozenset(column_key(label) for example in its for label in example.labels))
        for (picture, _), its in copies.items()
    ]
    doubled = [its for item, its in zip(items, copies.values(), strict=True) if len(item.keys) > 1]
    if several is None:
        meant = sum(len({example.context for example in its}) == 1 for its in doubled)
        several = meant > max(OFTEN * len(items), 1) or any(len(e.labels) > 1 for e in labelled.examples)
    if doubled and not several:
        first = " and ".join(example.place for example in doubled[0][:2])
        progress.note(f"Left out, as they have two classes: {len(doubled):,}, such as {first}. --several keeps them.")
        items = [item for item in items if len(item.keys) == 1]
    return Items(items, labels, several)


def marks(items: Sequence[Item]) -> np.ndarray:
    """Numbers by which a facet knows the pictures that it was trained on."""
    return np.array([int(item.picture[:15], 16) for item in items], np.int64)


def _class_labels(labelled: Labelled) -> dict[str, str]:
    """Spellings that differ only in case, spaces or light punctuation are one class, labelled as first written."""

    def signs(label: str) -> str:
        return re.sub(r"[\w\s.,'’\"()]|(?<=\w)-(?=\w)", "", label)

    labels: dict[str, str] = {}
    for example in labelled.examples:
        for label in example.labels:
            if not (key := column_key(label)) or len(label) > MAX_LABEL:
                cause = f"a class's name needs a letter or digit, and at most {MAX_LABEL} characters: {label[:50]!r}"
                raise InputError(example.place, cause)
            if signs(labels.setdefault(key, label)) != signs(label):
                raise InputError(
                    example.place, f"{label!r} and {labels[key]!r} would both have the id {key}; rename one"
                )
    if len(labels) > MAX_CLASSES:
        raise InputError(labelled.source, f"{len(labels):,} classes are over the limit of {MAX_CLASSES:,}")
    return {key: " ".join(label.replace("_", " ").split()) for key, label in labels.items()}


class Embedder:
    def __init__(self, shelf: Shelf, encoder: str, progress: Progress) -> None:
        self._shelf, self._name, self._progress = shelf, encoder, progress
        self.fast: set[Item] = set()  # those whose embeddings a fast ingest made

    def embed(self, items: Sequence[Item]) -> tuple[list[Item], np.ndarray]:
        """The items that could be read, and a unit vector for each."""
        vectors = {item: vector for item in items if (vector := self._known(item)) is not None}
        waiting: dict[Path, list[Item]] = defaultdict(list)
        for item in items:
            if item not in vectors:
                waiting[item.example.path].append(item)
        for image, its in with_images(list(waiting.items()), "Encoding", self._progress):
            for item, vector in zip(its, self._encoded(image, [item.example.box for item in its]), strict=True):
                WeightFile({"vectors": vector[None]}, {}).write(self.cached(item.picture, item.example.box))
                vectors[item] = vector.astype(np.float16).astype(np.float32)
        if not (read := [item for item in items if item in vectors]):
            raise InputError("the labels", "none of their pictures could be read")
        return read, unit(np.stack([vectors[item] for item in read]))

    def cached(self, picture: str, box: Box | None) -> Path:
        return self._folder / f"{hashlib.sha256(f'{picture}{box and box.xyxy}'.encode()).hexdigest()[:32]}.safetensors"

    def _known(self, item: Item) -> np.ndarray | None:
        box, path = item.example.box, self.cached(item.picture, item.example.box)
        if reading := stored_reading(self._shelf, item.picture, self._name):
            if box is None and not (is_fast(reading) and path.exists()):
                self.fast.update([item] * is_fast(reading))
                return reading.embedding
            people = [
                (o.box.iou(box), o.person) for o in reading.observations if o.concept == PERSON.id and o.box and box
            ]
            overlap, person = max(people, default=(0, None))
            if overlap >= SAME_PERSON:
                return reading.people[person]
        return WeightFile.read(path).arrays["vectors"][0] if path.exists() else None

    def _encoded(self, image: "Image.Image", boxes: Sequence[Box | None]) -> list[np.ndarray]:
        """A box is pooled from the whole picture's tokens, as ingest pools the people that it finds."""
        import torch

        from emile.extractors.encoding.windows import box_masks

        [encoding], figures = self._encoder.encode([image]), [box for box in boxes if box]
        vectors = {None: encoding.embedding} | dict.fromkeys(figures, encoding.embedding)
        if figures:
            masks = torch.from_numpy(box_masks(figures, self._encoder.grid)).to(encoding.tokens)
            vectors |= dict(zip(figures, self._encoder.pool(encoding.tokens, masks), strict=True))
        return [vectors[box].cpu().numpy() for box in boxes]

    @cached_property
    def _folder(self) -> Path:
        return cache_folder("embeddings", self._name)

    @cached_property
    def _encoder(self) -> "Encoder":
        from emile.extractors.encoding.encoder import encoder_called

        return encoder_called(self._name)
