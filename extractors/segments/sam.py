"""Segment Anything: the mask of what lies in a box, or at a point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import normalize, to_tensor

from emile.extractors.hub import DEVICE, load_pretrained
from emile.ontology.values import Box

NAME = "facebook/sam-vit-base"
PATCH_PX, GRID = 16, 64
# SAM pads every picture to 64 x 64 patches. Unpadded and a little smaller, it takes a fifth of the time and memory.
PATCHES = 1400
PROMPTS_AT_ONCE = 8


@dataclass(frozen=True)
class Masks:
    """SAM's three answers to each prompt."""

    logits: np.ndarray  # (prompts, 3, rows, columns), over the whole picture and coarser than it
    quality: np.ndarray  # (prompts, 3): the overlap with the truth that SAM expects


class Sam:
    def __init__(self) -> None:
        from transformers import SamModel

        self._model = load_pretrained(SamModel, NAME)
        wide = [layer.attn for layer in self._model.vision_encoder.layers if not layer.window_size]
        self._offsets = [(attention, attention.rel_pos_h.data, attention.rel_pos_w.data) for attention in wide]

    @torch.no_grad()
    def embed(self, image: Image.Image) -> Tensor:
        """(1, channels, rows, columns), as if the picture lay in the top left corner of SAM's square."""
        scale = min((PATCHES / (image.width * image.height)) ** 0.5, GRID / max(image.size))
        columns, rows = (max(round(side * scale), 1) for side in image.size)
        resized = image.resize((columns * PATCH_PX, rows * PATCH_PX), Image.Resampling.BICUBIC)
        pixels = normalize(to_tensor(resized), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))[None].to(DEVICE)
        for attention, down, across in self._offsets:  # or transformers would squeeze the tables of offsets to fit
            attention.rel_pos_h.data = down[GRID - rows : GRID + rows - 1]
            attention.rel_pos_w.data = across[GRID - columns : GRID + columns - 1]
        encoder = self._model.vision_encoder
        hidden = encoder.patch_embed.projection(pixels).permute(0, 2, 3, 1) + encoder.pos_embed[:, :rows, :columns]
        for layer in encoder.layers:
            hidden = layer(hidden)
        return encoder.neck(hidden)

    def in_boxes(self, embedding: Tensor, boxes: Sequence[Box]) -> Masks:
        corners = torch.tensor([box.xyxy for box in boxes]) * _size_px(embedding).repeat(2)
        return self._decode(embedding, self._model.prompt_encoder(None, None, corners[None].to(DEVICE), None)[0])

    def at_points(self, embedding: Tensor, points: Sequence[tuple[float, float]]) -> Masks:
        places = (torch.tensor(points, dtype=torch.float32) * _size_px(embedding))[None, :, None].to(DEVICE)
        return self._decode(
            embedding, self._model.prompt_encoder(places, torch.ones_like(places[..., 0]), None, None)[0]
        )

    @torch.no_grad()
    def _decode(self, embedding: Tensor, prompts: Tensor) -> Masks:
        rows, columns = embedding.shape[2:]
        places = self._model.get_image_wide_positional_embeddings()[..., :rows, :columns]
        unmasked = self._model.prompt_encoder.no_mask_embed.weight.reshape(1, -1, 1, 1)
        answers = [
            self._model.mask_decoder(embedding, places, some, unmasked, multimask_output=True)[:2]
            for some in prompts.split(PROMPTS_AT_ONCE, dim=1)
        ]
        return Masks(*(torch.cat(parts, 1)[0].cpu().numpy() for parts in zip(*answers, strict=True)))


def _size_px(embedding: Tensor) -> Tensor:
    return torch.tensor([embedding.shape[3], embedding.shape[2]]) * PATCH_PX
