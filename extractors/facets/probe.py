"""Where a model looks: what hiding parts of a picture costs a class, and what its attention rests on."""

from collections.abc import Callable, Sequence
from math import isqrt

import numpy as np
import torch
from captum.attr import LayerGradientXActivation, Occlusion
from PIL import Image
from torch import Tensor

from emile.extractors.encoding.encoder import Encoder
from emile.extractors.facets.backbones import Backbone
from emile.ontology.values import Box

CELLS, WINDOW = 7, 2  # a window of 2 by 2 cells slides over 7 by 7, so a map costs 36 passes
BATCH = 6

Chance = Callable[[Sequence[Image.Image]], np.ndarray]  # of one class, for each picture


def hidden(image: Image.Image, boxes: Sequence[Box]) -> Image.Image:
    """Painted over in the colour of the picture's edge, which for a cut-out is its ground."""
    pixels, masked = np.asarray(image), image.copy()
    colour = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    for box in boxes:
        masked.paste(tuple(map(int, colour)), box.pixels(image.size))
    return masked


def occlusion_map(image: Image.Image, chance: Chance) -> np.ndarray:
    """For each cell, how far the class's log-odds fall, on average, under the windows that hide it.

    Log-odds, since a chance near 1 hardly moves. Captum switches cells off, and the picture is hidden to match.
    """

    def log_odds(shown: Tensor) -> Tensor:
        cells = [
            [Box(*(np.array([x, y, x + 1, y + 1]) / CELLS)) for y, x in np.argwhere(s.numpy() == 0)] for s in shown
        ]
        return torch.logit(torch.tensor(chance([hidden(image, boxes) for boxes in cells])).double(), 1e-7).float()

    falls = Occlusion(log_odds).attribute(
        torch.ones(1, CELLS, CELLS), (WINDOW, WINDOW), 1, perturbations_per_eval=BATCH
    )
    return falls[0].numpy()


def attention_map(network: Encoder | Backbone, image: Image.Image, direction: np.ndarray) -> np.ndarray:
    """The encoder's own attention as it pools the patches. Of a backbone, the class activation into its last layer."""
    if isinstance(network, Encoder):
        [encoding] = network.encode([image])
        return network.attention(encoding.tokens).mean(1).reshape(network.grid, -1).cpu().numpy()
    pixels = network.pixels([image]).requires_grad_()
    toward = torch.tensor(direction).to(pixels)
    method = LayerGradientXActivation(lambda batch: network(batch) @ toward, network.blocks[-2:][0])
    found = method.attribute(pixels)
    [activation] = (found[0] if isinstance(found, tuple) else found).detach().cpu().numpy()
    if activation.ndim == 2:  # tokens: the patches come after those that stand for the whole
        side = isqrt(len(activation))
        return activation[-side * side :].sum(1).reshape(side, side).clip(0)
    if activation.ndim != 3:  # its last layers have no places left
        return np.zeros((1, 1), np.float32)
    return activation.sum(0 if activation.shape[1] == activation.shape[2] else -1).clip(0)


def share_within(heat: np.ndarray, boxes: Sequence[Box]) -> float:
    """Of a map's positive part."""
    side = 20 * len(heat)
    inside = Image.new("1", (side, side))
    for box in boxes:
        inside.paste(1, box.pixels(inside.size))
    fine = np.kron(heat.clip(0), np.ones((20, 20)))
    return float(fine[np.asarray(inside)].sum() / fine.sum()) if fine.any() else 0.0
