"""Embeddings of words. Those of the built-in vocabulary ship with Emile, so that ingest never loads the text tower."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from emile.extractors.weight_files import DEFAULT_ENCODER, SHIPPED, WeightFile
from emile.ontology.folders import cache_folder

SHIPPED_PROMPTS = SHIPPED / "prompts.safetensors"
TOKENS = 64  # SigLIP was trained on lower-case text padded to this length
BATCH = 32


def prompt_key(text: str) -> str:
    return hashlib.sha256(text.lower().encode()).hexdigest()[:16]


def embed_texts(texts: Sequence[str], encoder: str) -> np.ndarray:
    """A unit vector for each text. A text is run through the model once, then kept in the user's cache."""
    known = dict(_shipped()) if encoder == DEFAULT_ENCODER else {}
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
            for key, vector in zip(keys, _run_text_tower([missing[key] for key in keys], encoder), strict=True):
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
def _shipped() -> dict[str, np.ndarray]:
    if not SHIPPED_PROMPTS.exists():
        return {}
    file = WeightFile.read(SHIPPED_PROMPTS)
    return dict(zip(file.notes["keys"], file.arrays["vectors"], strict=True))


@cache
def _text_tower(encoder: str) -> tuple[Any, Any]:
    from tokenizers import Tokenizer
    from transformers import SiglipTextModel

    from emile.extractors.hub import load_pretrained, model_folder

    tokenizer = Tokenizer.from_file(str(model_folder(encoder) / "tokenizer.json"))
    tokenizer.enable_padding(length=TOKENS, pad_id=tokenizer.token_to_id("<pad>"))
    tokenizer.enable_truncation(TOKENS)
    return tokenizer, load_pretrained(SiglipTextModel, encoder)


def _run_text_tower(texts: list[str], encoder: str) -> np.ndarray:
    import torch

    tokenizer, model = _text_tower(encoder)
    ids = torch.tensor([text.ids for text in tokenizer.encode_batch([text.lower() for text in texts])])
    with torch.no_grad():
        return unit(model(ids.to(model.device)).pooler_output.cpu().numpy())
