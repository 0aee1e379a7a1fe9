"""Embeddings of words. Those of the built-in vocabulary ship with Emile, so that ingest never loads the text tower."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from emile.extractors.weight_files import WeightFile, WeightFolders
from emile.ontology.folders import cache_folder

if TYPE_CHECKING:
    from emile.extractors.encoding.text_tower import TextTower

BATCH = 32


def prompt_key(text: str) -> str:
    return hashlib.sha256(text.lower().encode()).hexdigest()[:16]


def embed_texts(texts: Sequence[str], encoder: str) -> np.ndarray:
    """A unit vector for each text. A text is run through the model once, then kept in the user's cache."""
    known = dict(_shipped(encoder))
    missing = {prompt_key(text): text for text in texts if prompt_key(text) not in known}
    if missing:
        folder = cache_folder("prompts", encoder)
        for key in missing:
            path = folder / f"{key}.safetensors"
            if path.exists():
                known[key] = WeightFile.read(path).arrays["vectors"][0]
        new = [key for key in missing if key not in known]
        for start in range(0, len(new), BATCH):
            keys = new[start : start + BATCH]
            for key, vector in zip(keys, _text_tower(encoder).embed([missing[key] for key in keys]), strict=True):
                WeightFile({"vectors": vector[None]}, {}).write(folder / f"{key}.safetensors")
                known[key] = vector.astype(np.float16).astype(np.float32)
    return np.stack([known[prompt_key(text)] for text in texts])


def embed_groups(groups: Sequence[Sequence[str]], encoder: str) -> np.ndarray:
    """One unit vector for each group of texts: the direction of their mean."""
    vectors = embed_texts([text for group in groups for text in group], encoder)
    starts = np.cumsum([0, *map(len, groups)])[:-1]
    return unit(np.add.reduceat(vectors, starts))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@cache
def _shipped(encoder: str) -> dict[str, np.ndarray]:
    file = WeightFolders(encoder).find("prompts")
    return dict(zip(file.notes["keys"], file.arrays["vectors"], strict=True)) if file else {}


@cache
def _text_tower(encoder: str) -> "TextTower":
    from emile.extractors.encoding.text_tower import TextTower

    return TextTower(encoder)
