"""The one pass of SigLIP 2 that every other extractor works from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, normalize

from emile.extractors.encoding.checkpoint import Checkpoint
from emile.extractors.encoding.tower import Linear
from emile.extractors.encoding.tuning import quickest, tensors_of, tuned_tower
from emile.extractors.hub import DEVICE
from emile.extractors.weight_files import WeightFolders


@dataclass(frozen=True)
class Encoding:
    """One picture after the encoder. Tokens are (patches, width), row by row."""

    middle: Tensor  # from two thirds of the way up, where tokens still know where edges are
    tokens: Tensor
    embedding: Tensor  # of unit length


class Encoder:
    """SigLIP's vision tower, with its pooling head opened up so that it can pool any part of a picture.

    With `fast`, the tower is the student, whose embeddings lie in the same space. Threads may share an encoder.
    """

    def __init__(self, name: str, fast: bool = False) -> None:
        checkpoint = Checkpoint(name)
        folders = WeightFolders(name)  # the tuning belongs to the encoder, whatever the vocabulary
        sizes = tensors_of(folders.find("channels"))
        student = tensors_of(folders.find("student")) if fast else {}
        self.tower, self._overshared = tuned_tower(checkpoint, sizes, student), student.get("overshared", 0)
        self.name, self.width, self.grid, self.side_px = name, checkpoint.width, self.tower.grid, self.tower.side_px
        self._heads, self._epsilon = checkpoint.heads, checkpoint.epsilon
        self._mix, self._norm, widen, narrow = (
            checkpoint.affine(f"head.{key}") for key in ("attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2")
        )
        # Regions come by the hundred, so they go in eight bits. The whole picture needs gradients, for Grad-CAM.
        self._for_whole: list[Linear] = [widen, narrow]
        self._for_regions = [
            quickest(key, matrix, torch.ones_like(matrix.weight[0]) if sizes and not fast else None)
            for key, matrix in (("widen", widen), ("narrow", narrow))
        ]
        (query, key, self._value), (query_bias, _, self._value_bias) = (
            checkpoint.tensor(f"head.attention.in_proj_{part}").chunk(3) for part in ("weight", "bias")
        )
        # The probe is fixed, so it folds into the keys. Their bias is the same for every token and drops out.
        probe = (query @ checkpoint.tensor("head.probe").flatten() + query_bias).view(self._heads, -1)
        self._keys = torch.einsum("hd,hdw->hw", probe, key.view(self._heads, -1, self.width)) / probe.shape[1] ** 0.5

    @torch.no_grad()
    def encode(self, images: Sequence[Image.Image]) -> list[Encoding]:
        with torch.autocast("cuda", torch.float16, enabled=DEVICE.type == "cuda"):
            middle, last = self.tower(images)
        return [self.from_tokens(*pair) for pair in zip(middle.float(), last.float(), strict=True)]

    def from_tokens(self, middle: Tensor, tokens: Tensor) -> Encoding:
        return Encoding(middle, tokens, normalize(self.pool(tokens) - self._overshared)[0])

    def embed(self, images: Sequence[Image.Image]) -> Tensor:
        return torch.stack([encoding.embedding for encoding in self.encode(images)])

    def attention(self, tokens: Tensor) -> Tensor:
        """(patches, heads): how much of each patch goes into the picture's embedding."""
        return (tokens @ self._keys.T).softmax(-2)

    def pool(self, tokens: Tensor, masks: Tensor | None = None) -> Tensor:
        """A unit embedding for each mask (regions, patches) of weights between 0 and 1.

        With no masks, one for the whole picture, or for each of a stack of pictures.
        """
        attention = self.attention(tokens)
        if masks is None:  # project after pooling, not before
            mixed = (attention.mT @ tokens).view(-1, self._heads, self.width)
            pooled = torch.einsum("phw,hdw->phd", mixed, self._value.view(self._heads, -1, self.width))
        else:
            values = (tokens @ self._value.T).view(len(tokens), self._heads, -1) * attention[..., None]
            sums = (masks @ values.flatten(1)).view(len(masks), self._heads, -1)
            pooled = sums / (masks @ attention).clamp_min(1e-20)[..., None]
        residual = self._mix(pooled.flatten(1) + self._value_bias)
        widen, narrow = self._for_whole if masks is None else self._for_regions
        normed = layer_norm(residual, (self.width,), *self._norm, self._epsilon)
        return normalize(residual + narrow(gelu(widen(normed))), dim=-1)


def encoder_called(name: str, fast: bool = False) -> Encoder:
    """The last few are kept, so that a server, or a program that ingests picture by picture, loads each once."""
    return _kept(name, fast)


_kept = lru_cache(maxsize=3)(Encoder)
