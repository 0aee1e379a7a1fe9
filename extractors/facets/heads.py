"""Facets, from stored embeddings alone: a trained head's classes, or a pack's prompts. It needs no torch."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from emile.extractors.concept_prompts import PackFacet, pack_facets
from emile.extractors.model_files import ModelHeader, model_files
from emile.extractors.prompts import embed_texts
from emile.extractors.weight_files import WeightFile
from emile.ontology.errors import InputError
from emile.ontology.regions import SEGMENT
from emile.ontology.tables import column_key
from emile.ontology.values import Channel, Effort, Kind, Observation, Reading
from emile.ontology.vocabulary import PERSON, Vocabulary

FACET, FINE_TUNED = "facet", "fine_tuned"  # the extractors: from embeddings, and from pixels
UNKNOWN = "unknown"  # the key of a class that is learned and never reported
ALWAYS_KEPT, MOST_KEPT, WORTH_KEEPING = 3, 6, 0.01  # of the classes that are not asserted
PROMPT_SCALE = 100.0
NEIGHBOURS = 3
ACROSS_EFFORTS = 0.06  # how much farther apart two pictures seem when only one had the fast effort
CUT_OUT_REACH = 0.22
STRANGEST = 0.02  # the least familiarity, so that the classes of a strange picture still have an order

Subjects = Sequence[Observation | None]  # people, or None for the whole picture


@dataclass(frozen=True)
class Head:
    """A linear classifier of one view of a picture, or of several views with a second stage that joins them."""

    weights: np.ndarray  # (rows, width + 1), with the bias last
    several: bool = False
    second: np.ndarray | None = None  # (rows, views * rows)

    def first_stage(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights[:, :-1].T + self.weights[:, -1]

    def joined(self, logits: np.ndarray) -> np.ndarray:
        """From (examples, views, rows) to (examples, rows)."""
        if self.second is None:
            return logits.mean(1)
        return logits.mean(1) + self.squashed(logits).reshape(len(logits), -1) @ self.second.T

    def squashed(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits) if self.several else softmax(logits, axis=-1)

    def chances(self, features: np.ndarray) -> np.ndarray:
        """`features` is (examples, views, width)."""
        return self.squashed(self.joined(self.first_stage(features)))


@dataclass(frozen=True)
class Gate:
    """Tells a picture like those that a class was taught with from one that merely resembles it most."""

    examples: np.ndarray  # unit embeddings
    classes: np.ndarray  # the class of each
    reach: float  # the cosine distance at which familiarity is a half
    fast: bool = False  # the examples are embeddings of the fast effort

    def familiarity(self, embeddings: np.ndarray, classes: np.ndarray, fast: np.ndarray | bool) -> np.ndarray:
        distances = [distance(self.examples[self.classes == c] @ e) for e, c in zip(embeddings, classes, strict=True)]
        return familiarity(np.array(distances) - ACROSS_EFFORTS * (fast != self.fast), self.reach)


def distance(cosines: np.ndarray) -> float:
    """From a picture to the nearest examples of a class."""
    return float(1 - np.sort(cosines)[-NEIGHBOURS:].mean())


def familiarity(distances: np.ndarray, reach: float) -> np.ndarray:
    return expit(30 * (1 - distances / reach)).clip(STRANGEST)


@dataclass(frozen=True)
class Facet:
    name: str
    ids: tuple[str, ...]  # of its classes
    rows: np.ndarray  # the class that each of the head's rows counts for
    head: Head
    gate: Gate | None
    threshold: float | None
    figures: bool
    encoder: str
    model: str
    extractor: str = FACET

    @classmethod
    def of_prompts(cls, name: str, facet: PackFacet, encoder: str) -> Self:
        """A class is as likely as its prompts together, so a class of many sorts of picture can name each sort."""
        prompts = facet.prompts | ({f"{name}.{UNKNOWN}": facet.none} if facet.none else {})
        texts = [text for its in prompts.values() for text in its]
        head = Head(np.pad(PROMPT_SCALE * embed_texts(texts, encoder), ((0, 0), (0, 1))))
        rows = np.repeat(np.arange(len(prompts)), [len(its) for its in prompts.values()])
        model = f"{encoder}+prompts-{hashlib.sha256(repr(facet).encode()).hexdigest()[:8]}"
        return cls(name, tuple(prompts), rows, head, None, facet.threshold, facet.figures, encoder, model)

    @classmethod
    def read(cls, path: Path) -> Self:
        header, arrays = ModelHeader.read(path), WeightFile.read(path).arrays
        try:
            notes, name = header.notes, header.notes["facet"]
            ids = tuple(f"{name}.{key}" for key in notes["classes"])
            head = Head(arrays["weights"], bool(notes["several"]), arrays.get("second"))
            gate = Gate(arrays["examples"], arrays["example_classes"], float(notes["reach"]), bool(notes.get("fast")))
            _check(header, ids, head, gate)
            return cls(
                name, ids, np.arange(len(ids)), head, gate, float(notes["threshold"]), bool(notes["figures"]),
                str(notes["encoder"]), model_name(header), FINE_TUNED if needs_pixels(header) else FACET,
            )  # fmt: skip
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(path, f"not a facet of Emile's ({error})") from error

    @staticmethod
    def arrays_of(head: Head, gate: Gate) -> dict[str, np.ndarray]:
        """What `read` reads."""
        arrays = {"weights": head.weights, "examples": gate.examples, "example_classes": gate.classes}
        return arrays | ({} if head.second is None else {"second": head.second})

    def chances(self, features: np.ndarray) -> np.ndarray:
        """Of each class against the others, from features (examples, views, width)."""
        return np.add.reduceat(self.head.chances(features), np.searchsorted(self.rows, range(len(self.ids))), axis=1)

    def confidences(
        self, embeddings: np.ndarray, features: np.ndarray | None = None, fast: np.ndarray | bool = False
    ) -> np.ndarray:
        """(examples, classes). `features` are what the head reads, where that is not the embeddings."""
        chances = self.chances(embeddings[:, None] if features is None else features)
        if self.gate:
            chances = chances * self.gate.familiarity(embeddings, chances.argmax(1), fast)[:, None]
        return chances.clip(0, 1)

    def observe(self, reading: Reading, look: Callable[[Subjects], np.ndarray] | None = None) -> list[Observation]:
        """`look` gives the features of the subjects, for a head that reads pixels."""
        facet, people = self, self._people(reading)
        embeddings = reading.people[[person.person or 0 for person in people]] if people else reading.embedding[None]
        if self.figures and self.gate and not people:  # the picture may be a cut-out itself, if it is very like one
            facet = replace(self, gate=replace(self.gate, reach=min(self.gate.reach, CUT_OUT_REACH)))
        subjects: Subjects = people or [None]
        confidences = facet.confidences(embeddings, look(subjects) if look else None, is_fast(reading))
        return self.observations(subjects, confidences)

    def _people(self, reading: Reading) -> list[Observation]:
        """The figures that were cut out; or else the detector's people, if any is like those of training."""
        people = [o for o in reading.observations if self.figures and o.concept == PERSON.id]
        if cut_out := [o for o in people if o.extractor == SEGMENT]:
            return cut_out
        people, gate = [o for o in people if o.asserted], self.gate
        familiar = gate and any(distance(gate.examples @ reading.people[o.person]) < gate.reach for o in people)
        return people if familiar else []

    def observations(self, subjects: Subjects, confidences: np.ndarray) -> list[Observation]:
        found = []
        for subject, row in zip(subjects, confidences, strict=True):
            box, person = (subject.box, subject.person) if subject else (None, None)
            ranked = [n for n in np.argsort(-row, kind="stable") if self.ids[n] != f"{self.name}.{UNKNOWN}"]
            for rank, n in enumerate(ranked):
                confidence = float(f"{row[n]:.4g}")
                sure = self.threshold is not None and confidence >= self.threshold and (self.head.several or not rank)
                if not (sure or rank < ALWAYS_KEPT or (rank < MOST_KEPT and confidence >= WORTH_KEEPING)):
                    break
                found.append(
                    Observation(self.ids[n], Channel.SEEN, self.extractor, self.model, confidence, box, person, sure)
                )
        return found


def _check(header: ModelHeader, ids: Sequence[str], head: Head, gate: Gate) -> None:
    """A file from elsewhere that got this wrong would stop every command on the library."""
    named = {(id_, Kind.FACET) for id_ in ids if not id_.endswith(f".{UNKNOWN}")}
    if named != {(c.id, c.kind) for c in header.concepts} or any(c.key != column_key(c.key) for c in header.concepts):
        raise ValueError("its classes and its concepts disagree")
    (rows, width), (examples, embedding_width) = head.weights.shape, gate.examples.shape
    sized = examples == len(gate.classes) and (needs_pixels(header) or width == embedding_width + 1)
    if not (sized and rows == len(ids) and set(gate.classes) == set(range(rows)) and gate.reach > 0):
        raise ValueError("its classes and its weights disagree")
    if not (np.isfinite(head.weights).all() and np.isfinite(gate.examples).all()):
        raise ValueError("some of its weights are not numbers")


def is_fast(reading: Reading) -> bool:
    return reading.picture.effort == Effort.FAST


def needs_pixels(header: ModelHeader) -> bool:
    return bool(header.notes.get("backbone") or header.notes.get("five_crop"))


def model_name(header: ModelHeader) -> str:
    return f"{header.notes.get('facet')}+{header.digest}"


class Facets:
    """All of a library's facets, for the pictures of one encoder."""

    def __init__(self, vocabulary: Vocabulary, folders: Sequence[Path], encoder: str) -> None:
        """`folders` hold the library's trained models, whose facets are not looked for by prompts."""
        headers = {path: ModelHeader.read(path) for folder in folders for path in model_files(folder)}
        trained = {concept.group for header in headers.values() for concept in header.concepts}
        prompted = {name: f for name, f in pack_facets(vocabulary).items() if name not in trained}
        self.heads = [Facet.of_prompts(name, facet, encoder) for name, facet in prompted.items()]
        self.heads += [
            Facet.read(path)
            for path, header in headers.items()
            if "facet" in header.notes and not needs_pixels(header) and header.notes.get("encoder") == encoder
        ]
        self._tuned = {model_name(header) for header in headers.values()}

    def again(self, reading: Reading) -> Reading:
        """The reading with these facets' observations in place of those of earlier ones."""
        kept = [
            o
            for o in reading.observations
            if o.extractor != FACET and (o.extractor != FINE_TUNED or o.model in self._tuned)
        ]
        for facet in self.heads:
            kept += facet.observe(reading)
        return replace(reading, observations=tuple(kept))
