"""Turns a vocabulary's prompt templates into one embedding for each concept."""

from collections.abc import Sequence

import numpy as np

from emile.extractors.prompts import embed_groups, embed_texts
from emile.ontology.errors import InputError
from emile.ontology.values import Concept, Kind
from emile.ontology.vocabulary import Vocabulary

_TEMPLATES = {Kind.FIGURE: "subject", Kind.SCENE: "subject", Kind.SYMBOL: "symbol", Kind.POSE: "pose"}
_PLAIN = ("other", "no_scene", "background")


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


def all_prompts(vocabulary: Vocabulary) -> list[str]:
    concepts = [concept for kind in _TEMPLATES for concept in vocabulary.subjects(kind)]
    plain = [text for name in _PLAIN for text in vocabulary.settings["prompts"][name]]
    return list(dict.fromkeys([*(text for c in concepts for text in concept_prompts(vocabulary, c)), *plain]))
