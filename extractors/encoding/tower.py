"""The layers of the transformer, over matrices that may be plain, quantised or in training."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, scaled_dot_product_attention, unfold

from emile.extractors.encoding.checkpoint import Affine, Checkpoint, Half
from emile.extractors.hub import DEVICE


class Linear(Protocol):
    def __call__(self, inputs: Tensor, /) -> Tensor: ...


class Layers:
    """Both halves of SigLIP have the same. `linears` stand for `Half.layers`."""

    def __init__(self, half: Half, linears: Mapping[str, Linear], last_norm: Affine) -> None:
        self._linears, self._last_norm = linears, last_norm
        self._depth, self._heads, self._epsilon = half.depth, half.heads, half.epsilon

    def __call__(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """The middle and the last tokens, each (examples, tokens, width)."""
        middle = hidden
        for depth in range(self._depth):
            attend, mix, widen, narrow = (self._linears[f"{depth}.{n}"] for n in ("attend", "mix", "widen", "narrow"))
            query, key, value = attend(self._normed(hidden)).unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
            hidden = hidden + mix(scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))
            # The exact GELU is within 0.0005 of the approximation that SigLIP names, and four times as fast.
            hidden = hidden + narrow(gelu(widen(self._normed(hidden))))
            if depth + 1 == self._depth * 2 // 3:
                middle = hidden
        return self._normed(middle), layer_norm(hidden, hidden.shape[-1:], *self._last_norm, self._epsilon)

    def _normed(self, hidden: Tensor) -> Tensor:
        return layer_norm(hidden, hidden.shape[-1:], eps=self._epsilon)


class Tower:
    """`linears` stand for `Checkpoint.matrices`. The number of `positions` sets the size at which it sees."""

    def __init__(self, checkpoint: Checkpoint, linears: Mapping[str, Linear], positions: Tensor) -> None:
        self._patches, self._positions, self._patch_px = linears["patches"], positions, checkpoint.patch_px
        self._layers = Layers(checkpoint, linears, checkpoint.affine("post_layernorm"))
        self.grid = round(len(positions) ** 0.5)
        self.side_px = self.grid * self._patch_px + checkpoint.side_px % self._patch_px

    def pixels(self, images: Sequence[Image.Image]) -> Tensor:
        squares = [np.asarray(image.resize((self.side_px,) * 2, Image.Resampling.BILINEAR)) for image in images]
        return torch.from_numpy(np.stack(squares)).to(DEVICE).permute(0, 3, 1, 2).float() / 127.5 - 1

    def __call__(self, images: Sequence[Image.Image]) -> tuple[Tensor, Tensor]:
        """The middle and the last tokens, each (pictures, patches, width)."""
        patches = unfold(self.pixels(images), self._patch_px, stride=self._patch_px).mT
        # One by one: a float product rounds differently in another batch, and eight bits would magnify that.
        return self._layers(torch.stack([self._patches(one) for one in patches]) + self._positions)
