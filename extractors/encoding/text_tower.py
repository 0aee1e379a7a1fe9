"""SigLIP's text half. Of its table of 256,000 words, which is half the model, it reads only the rows that it needs."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import normalize

from emile.extractors.encoding.checkpoint import Half
from emile.extractors.encoding.tower import Layers
from emile.extractors.hub import model_folder
from emile.ontology.errors import EmileError

TOKENS = 64  # SigLIP was trained on lower-case text padded to this length


class TextTower:
    def __init__(self, name: str) -> None:
        self._half = half = Half(name, "text")
        self._positions, self._head = half.positions()[:TOKENS], half.affine("head")
        self._layers = Layers(half, dict(half.layers()), half.affine("final_layer_norm"))
        try:
            self._tokenizer = Tokenizer.from_file(str(model_folder(name) / "tokenizer.json"))
        except Exception as error:  # it raises no narrower class
            raise EmileError(f"could not load the tokenizer.json of {name}: {error}") from error
        self._tokenizer.enable_padding(length=TOKENS, pad_id=self._tokenizer.token_to_id("<pad>"))
        self._tokenizer.enable_truncation(TOKENS)

    def token_ids(self, texts: Sequence[str]) -> torch.Tensor:
        return torch.tensor([text.ids for text in self._tokenizer.encode_batch([text.lower() for text in texts])])

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each."""
        words = self._half.rows("embeddings.token_embedding.weight", self.token_ids(texts))
        _, last = self._layers(words + self._positions)
        return normalize(self._head(last[:, -1])).cpu().numpy()
