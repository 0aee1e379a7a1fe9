"""Who and which scene a picture looks like, from stored embeddings alone. It needs neither pixels nor torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from emile.extractors.concept_prompts import embed_concepts, embed_plain
from emile.extractors.weight_files import WeightFile, WeightFolders
from emile.ontology.errors import InputError
from emile.ontology.values import Channel, Kind, Observation, Reading
from emile.ontology.vocabulary import PERSON, Vocabulary

KEPT = {Kind.FIGURE: 16, Kind.SCENE: 8}
NAMES_A_PERSON, LEAST_LIKENESS = 2, 0.05
UNTRAINED_SCALE = 60.0  # lower than SigLIP's own, since nothing has calibrated it


@dataclass(frozen=True)
class Choices:
    """What one softmax chooses between: concepts, then prompts that stand for none of them."""

    names: list[str]  # an id, or a prompt's text
    prompts: np.ndarray
    concepts: int

    @classmethod
    def of(cls, vocabulary: Vocabulary, encoder: str, kind: Kind, *rest: str) -> "Choices":
        """`rest` names lists of the pack's prompts."""
        concepts = vocabulary.subjects(kind)
        names, prompts = [c.id for c in concepts], [embed_concepts(vocabulary, concepts, encoder)] if concepts else []
        for name in rest:
            if texts := vocabulary.settings["prompts"].get(name):
                names += texts
                prompts.append(embed_plain(vocabulary, name, encoder))
        if not prompts:
            raise InputError("pack.toml", f"with no {kind} in the vocabulary, the prompts {rest[0]} cannot be empty")
        return cls(names, np.concatenate(prompts), len(concepts))


def all_choices(vocabulary: Vocabulary, encoder: str) -> dict[str, Choices]:
    """By the name of the head."""
    return {
        "scene": Choices.of(vocabulary, encoder, Kind.SCENE, "no_scene"),
        "figure": Choices.of(vocabulary, encoder, Kind.FIGURE, "no_figure"),
        "person": Choices.of(vocabulary, encoder, Kind.FIGURE, "no_figure", "other"),
    }


def belonging(embeddings: np.ndarray, choices: dict[str, Choices]) -> np.ndarray:
    """Log-odds, from prompts alone, that a picture is one of the vocabulary's at all."""
    outside = choices["person"].prompts[len(choices["figure"].names) :]
    scene, figure, other = (
        np.logaddexp.reduce(UNTRAINED_SCALE * embeddings @ prompts.T, axis=-1)
        for prompts in (choices["scene"].prompts, choices["figure"].prompts, outside)
    )
    return np.logaddexp(scene, figure) - other


class Classifier:
    """Each head is its prompts plus a learned correction, so a concept with no training picture still works.

    Figures share a softmax, which suits the question "which saint?". Those that so often appear beside others that
    it would starve them (the trained file lists them) have a logistic head each.
    """

    def __init__(self, vocabulary: Vocabulary, folders: WeightFolders, file: WeightFile | None = None) -> None:
        self._file, self._vocabulary, self._folders = file or folders.find("classifier"), vocabulary, folders
        self.model = folders.model_name(self._file)
        self._choices = all_choices(vocabulary, folders.encoder)
        self._heads = {name: self._head(name, choices).astype(float) for name, choices in self._choices.items()}

    def classify(
        self, embedding: np.ndarray, people: Sequence[Observation], embeddings: np.ndarray,
        larger: np.ndarray | None = None,
    ) -> list[Observation]:  # fmt: skip
        """`people` are the observations of persons, and `embeddings` theirs, by number.

        With the `larger` encoder's embedding, its classifier alone judges the whole picture: a blend did no better.
        """
        inside = self._inside(embedding)
        found = self._larger.whole(larger) if larger is not None and self._larger else self._whole(embedding, inside)
        return found + self._named(people, embeddings, inside)

    def whole(self, embedding: np.ndarray) -> list[Observation]:
        return self._whole(embedding, self._inside(embedding))

    def _whole(self, embedding: np.ndarray, inside: float) -> list[Observation]:
        figures = self._chances("figure", embedding)
        if self._file:
            own = expit(self._file.arrays["companions"] @ _with_bias(embedding))
            figures |= {id_: p for id_, p in zip(self._file.notes["companions"], own, strict=True) if id_ in figures}
        found = []
        for kind, chances in ((Kind.FIGURE, figures), (Kind.SCENE, self._chances("scene", embedding))):
            for id_, chance in _best(chances, KEPT[kind]):
                confidence = round(float(chance * inside), 8)
                found.append(Observation(id_, Channel.WHOLE, "classifier", self.model, confidence))
        return found

    def _named(self, people: Sequence[Observation], embeddings: np.ndarray, inside: float) -> list[Observation]:
        found = []
        for person, vector in zip(people, embeddings, strict=True):
            for id_, chance in _best(self._chances("person", vector), NAMES_A_PERSON):
                if (confidence := round(float(chance * inside), 4)) >= LEAST_LIKENESS:
                    found.append(
                        Observation(
                            id_, Channel.PERSON, "classifier", self.model, confidence, person.box, person.person
                        )
                    )
        return found

    def again(self, reading: Reading) -> Reading:
        """The reading with this classifier's observations in place of an earlier one's."""
        seen = [o for o in reading.observations if o.channel == Channel.SEEN]
        people = [o for o in seen if o.concept == PERSON.id]
        found = self.classify(reading.embedding, people, reading.people, reading.larger)
        return replace(reading, observations=(*seen, *found))

    def direction(self, id_: str) -> np.ndarray:
        """The direction in embedding space that raises a figure or scene above its rivals."""
        if self._file and id_ in self._file.notes["companions"]:
            return self._file.arrays["companions"][self._file.notes["companions"].index(id_), :-1]
        head = "scene" if id_ in self._choices["scene"].names else "figure"
        weights = self._heads[head][:, :-1]
        return weights[self._choices[head].names.index(id_)] - weights.mean(0)

    @cached_property
    def _larger(self) -> "Classifier | None":
        return Classifier(self._vocabulary, folders) if (folders := self._folders.larger) else None

    def _inside(self, embedding: np.ndarray) -> float:
        log_odds = belonging(embedding, self._choices)
        if self._file:
            log_odds = self._file.arrays["inside"] @ np.hstack([embedding, log_odds, 1])
        return float(expit(log_odds))

    def _chances(self, head: str, embedding: np.ndarray) -> dict[str, float]:
        choices = self._choices[head]
        chances = softmax(self._heads[head] @ _with_bias(embedding))
        return dict(zip(choices.names[: choices.concepts], chances.tolist(), strict=False))

    def _head(self, name: str, choices: Choices) -> np.ndarray:
        """Weights with the bias in a last column."""
        if not self._file:
            return np.pad(UNTRAINED_SCALE * choices.prompts, ((0, 0), (0, 1)))
        scaled = self._file.notes["scales"][name] * choices.prompts
        weights = np.column_stack([scaled, -scaled @ self._file.arrays[f"{name}_mean"]])
        corrections = dict(zip(self._file.notes["names"][name], self._file.arrays[name], strict=True))
        return weights + np.stack([corrections.get(id_, np.zeros(weights.shape[1])) for id_ in choices.names])


def _with_bias(embedding: np.ndarray) -> np.ndarray:
    return np.concatenate([embedding, np.ones(1)])


def _best(chances: dict[str, float], count: int) -> list[tuple[str, float]]:
    return sorted(chances.items(), key=lambda pair: -pair[1])[:count]
