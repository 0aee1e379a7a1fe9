"""Turns a vocabulary's prompt templates into one embedding for each concept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emile.extractors.prompts import embed_groups, embed_texts
from emile.ontology.errors import InputError
from emile.ontology.values import Concept, Kind
from emile.ontology.vocabulary import Vocabulary

_TEMPLATES = {Kind.FIGURE: "subject", Kind.SCENE: "subject", Kind.SYMBOL: "symbol", Kind.POSE: "pose"}


def concept_prompts(vocabulary: Vocabulary, concept: Concept) -> list[str]:
    """The label stands in for a description that the concept lacks."""
    words = {"label": concept.label, "description": concept.description or concept.label}
    try:
        return [template.format_map(words) for template in vocabulary.settings["prompts"][_TEMPLATES[concept.kind]]]
    except (KeyError, ValueError) as error:
        raise InputError("pack.toml", f"a prompt template is missing or has an unknown part: {error}") from error


def embed_concepts(vocabulary: Vocabulary, concepts: Sequence[Concept], encoder: str) -> np.ndarray:
    return embed_groups([concept_prompts(vocabulary, concept) for concept in concepts], encoder)


def embed_plain(vocabulary: Vocabulary, name: str, encoder: str) -> np.ndarray:
    """One of the lists of prompts that stand for no concept."""
    return embed_texts(vocabulary.settings["prompts"][name], encoder)


@dataclass(frozen=True)
class PackFacet:
    """A facet as `facets.csv` and its table in `pack.toml` describe it."""

    prompts: dict[str, list[str]]  # by the id of each class
    none: list[str]  # for what is of no class
    figures: bool
    threshold: float | None  # without one it only proposes


def class_prompts(concept: Concept) -> list[str]:
    """Of a facet's class for which no pack has prompts."""
    return [concept.label, f"a picture of {concept.label}", *filter(None, [concept.description])]


def pack_facet(vocabulary: Vocabulary, name: str, classes: Sequence[Concept]) -> PackFacet:
    table = vocabulary.settings.get("facets", {}).get(name, {})
    try:
        if unknown := table.keys() - {"prompts", "none", "figures", "threshold"}:
            raise ValueError(f"there is no setting {min(unknown)}")
        prompts = {c.id: _texts(table.get("prompts", {}).get(c.key) or class_prompts(c)) for c in classes}
        threshold = float(table["threshold"]) if "threshold" in table else None
        if not isinstance(figures := table.get("figures", False), bool) or not 0 <= (threshold or 0) <= 1:
            raise ValueError("figures is true or false, and threshold is between 0 and 1")
        return PackFacet(prompts, _texts(table.get("none", [])), figures, threshold)
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError("pack.toml", f"[facets.{name}] is wrong: {error}") from error


def pack_facets(vocabulary: Vocabulary) -> dict[str, PackFacet]:
    """By name. Trained facets are among them, if the vocabulary is a library's."""
    classes = vocabulary.of_kind(Kind.FACET)
    names = dict.fromkeys(concept.group for concept in classes)
    return {name: pack_facet(vocabulary, name, [c for c in classes if c.group == name]) for name in names}


def _texts(written: str | Sequence[object]) -> list[str]:
    return [written] if isinstance(written, str) else list(map(str, written))


def classifier_prompts(vocabulary: Vocabulary) -> list[str]:
    subjects = (*vocabulary.subjects(Kind.FIGURE), *vocabulary.subjects(Kind.SCENE))
    plain = (text for name in ("no_scene", "no_figure", "other") for text in vocabulary.settings["prompts"][name])
    return list(dict.fromkeys([*(text for c in subjects for text in concept_prompts(vocabulary, c)), *plain]))


def all_prompts(vocabulary: Vocabulary) -> list[str]:
    concepts = [concept for kind in _TEMPLATES for concept in vocabulary.subjects(kind)]
    lists = vocabulary.settings["prompts"]
    plain = [text for name in lists if name not in _TEMPLATES.values() for text in lists[name]]
    for facet in pack_facets(vocabulary).values():
        plain += [text for texts in (*facet.prompts.values(), facet.none) for text in texts]
    return list(dict.fromkeys([*(text for c in concepts for text in concept_prompts(vocabulary, c)), *plain]))
