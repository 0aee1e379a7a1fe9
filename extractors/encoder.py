"""The one pass of SigLIP 2 that every other extractor works from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import layer_norm, normalize

from emile.extractors.hub import DEVICE, load_pretrained


@dataclass(frozen=True)
class Encoding:
    """One picture after the encoder. Tokens are (patches, width), row by row."""

    middle: Tensor  # from two thirds of the way up, where tokens still know where edges are
    tokens: Tensor
    embedding: Tensor  # of unit length


class Encoder:
    """SigLIP's vision tower, with its pooling head opened up so that it can pool any part of a picture."""

    def __init__(self, name: str) -> None:
        from transformers import SiglipVisionModel

        self.name = name
        self.model = load_pretrained(SiglipVisionModel, name)
        self.side_px: int = self.model.config.image_size
        self.grid: int = self.side_px // self.model.config.patch_size
        self.width: int = self.model.config.hidden_size
        head = self.model.head
        self._heads = head.attention.num_heads
        (query, key, self._value), (query_bias, _, self._value_bias) = (
            head.attention.in_proj_weight.chunk(3),
            head.attention.in_proj_bias.chunk(3),
        )
        # The probe is fixed, so it folds into the keys. Their bias is the same for every token and drops out.
        probe = (query @ head.probe.flatten() + query_bias).view(self._heads, -1)
        self._keys = torch.einsum("hd,hdw->hw", probe, key.view(self._heads, -1, self.width)) / probe.shape[1] ** 0.5

    def pixels(self, images: Sequence[Image.Image]) -> Tensor:
        squares = [np.asarray(image.resize((self.side_px,) * 2, Image.Resampling.BILINEAR)) for image in images]
        return torch.from_numpy(np.stack(squares)).to(DEVICE).permute(0, 3, 1, 2).float() / 127.5 - 1

    @torch.no_grad()
    def encode(self, images: Sequence[Image.Image]) -> list[Encoding]:
        layers = self.model.encoder.layers
        with torch.autocast("cuda", torch.float16, enabled=DEVICE.type == "cuda"):
            hidden = self.model.embeddings(self.pixels(images))
            for depth, layer in enumerate(layers, 1):
                hidden = layer(hidden, None)
                if depth == len(layers) * 2 // 3:
                    middle = layer_norm(hidden, (self.width,))
            last = self.model.post_layernorm(hidden)
        return [self.from_tokens(*pair) for pair in zip(middle.float(), last.float(), strict=True)]

    def from_tokens(self, middle: Tensor, tokens: Tensor) -> Encoding:
        return Encoding(middle, tokens, self.pool(tokens)[0])

    def embed(self, images: Sequence[Image.Image]) -> Tensor:
        return torch.stack([encoding.embedding for encoding in self.encode(images)])

    def pool(self, tokens: Tensor, masks: Tensor | None = None) -> Tensor:
        """A unit embedding for each mask (regions, patches) of weights between 0 and 1; by default, of the whole."""
        head = self.model.head
        attention = (tokens @ self._keys.T).softmax(0)
        if masks is None:  # one region: project after pooling, not before
            mixed = torch.einsum("hw,hdw->hd", attention.T @ tokens, self._value.view(self._heads, -1, self.width))
            pooled = mixed.reshape(1, -1)
        else:
            values = (tokens @ self._value.T).view(len(tokens), self._heads, -1) * attention[..., None]
            sums = (masks @ values.flatten(1)).view(len(masks), self._heads, -1)
            pooled = (sums / (masks @ attention).clamp_min(1e-20)[..., None]).flatten(1)
        residual = head.attention.out_proj(pooled + self._value_bias)
        return normalize(residual + head.mlp(head.layernorm(residual)), dim=-1)
