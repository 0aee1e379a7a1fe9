"""The layers of the vision transformer, over matrices that may be plain, quantised or in training."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, scaled_dot_product_attention, unfold

from emile.extractors.encoding.checkpoint import Checkpoint
from emile.extractors.hub import DEVICE


class Linear(Protocol):
    def __call__(self, inputs: Tensor, /) -> Tensor: ...


class Tower:
    """`linears` stand for `Checkpoint.matrices`. The number of `positions` sets the size at which it sees."""

    def __init__(self, checkpoint: Checkpoint, linears: Mapping[str, Linear], positions: Tensor) -> None:
        self._linears, self._positions, self._last_norm = linears, positions, checkpoint.affine("post_layernorm")
        self._depth, self._heads, self._epsilon = checkpoint.depth, checkpoint.heads, checkpoint.epsilon
        self._patch_px = checkpoint.patch_px
        self.grid = round(len(positions) ** 0.5)
        self.side_px = self.grid * self._patch_px + checkpoint.side_px % self._patch_px

    def pixels(self, images: Sequence[Image.Image]) -> Tensor:
        squares = [np.asarray(image.resize((self.side_px,) * 2, Image.Resampling.BILINEAR)) for image in images]
        return torch.from_numpy(np.stack(squares)).to(DEVICE).permute(0, 3, 1, 2).float() / 127.5 - 1

    def __call__(self, images: Sequence[Image.Image]) -> tuple[Tensor, Tensor]:
        """The middle and the last tokens, each (pictures, patches, width)."""
        patches = unfold(self.pixels(images), self._patch_px, stride=self._patch_px).mT
        # One by one: a float product rounds differently in another batch, and eight bits would magnify that.
        hidden = torch.stack([self._linears["patches"](one) for one in patches]) + self._positions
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
