"""Grad-CAM: where the classifier looked for its likeliest figures and scenes, and what lies there."""

import numpy as np
import torch
from captum.attr import LayerGradCam
from scipy import ndimage
from scipy.special import expit
from torch import Tensor, nn

from emile.extractors.classifier import Classifier
from emile.extractors.encoding.encoder import Encoder
from emile.extractors.encoding.windows import spot_at
from emile.extractors.region_namer import RegionNamer
from emile.extractors.sight import Sight
from emile.ontology.values import Box, Channel, Observation

MAPS = 4
LIKELY = 0.1  # the best figure or scene always gets a map; the next ones need this confidence
HOT = 0.5  # of a map's peak
REGIONS_A_MAP = 2
LEAST_CONFIDENCE = 0.25  # a hot region with no better name is only background


class _Pooled(nn.Module):
    """The end of the encoder, with its tokens laid out as the feature map that Grad-CAM expects."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.features, self._pool = nn.Identity(), encoder.pool

    def forward(self, maps: Tensor, directions: Tensor) -> Tensor:
        return (self._pool(self.features(maps).flatten(2).mT) * directions).sum(1)


class CamCrops:
    def __init__(self, classifier: Classifier, namer: RegionNamer) -> None:
        self.model, self._classifier, self._namer = namer.model, classifier, namer

    def observe(self, sight: Sight) -> list[Observation]:
        """An observation's `detail` is the figure or scene whose map led to it."""
        ranked = sorted((o for o in sight.observations if o.channel == Channel.WHOLE), key=lambda o: -o.confidence)
        targets = [o.concept for rank, o in enumerate(ranked[:MAPS]) if rank == 0 or o.confidence >= LIKELY]
        if not targets:
            return []
        sight.heat = dict(zip(targets, self._maps(sight, targets), strict=True))
        best: dict[str, Observation] = {}
        for target, heat in sight.heat.items():
            for box, spot in _hot_regions(heat):
                log_odds = sight.symbol_log_odds[spot]
                symbol, confidence = self._namer.ids[log_odds.argmax()], round(float(expit(log_odds.max())), 4)
                if confidence >= LEAST_CONFIDENCE and (symbol not in best or confidence > best[symbol].confidence):
                    sure = confidence >= self._namer.threshold
                    best[symbol] = Observation(
                        symbol, Channel.SEEN, "cam", self.model, confidence, box, None, sure, target
                    )
        return list(best.values())

    def _maps(self, sight: Sight, targets: list[str]) -> np.ndarray:
        tokens, grid = sight.encoding.tokens, sight.encoder.grid
        maps = tokens.T.reshape(1, -1, grid, grid).repeat(len(targets), 1, 1, 1).requires_grad_()
        directions = torch.tensor(np.stack([self._classifier.direction(target) for target in targets])).to(tokens)
        network = _Pooled(sight.encoder)  # its own, since Captum hooks into it and other threads are at work
        grad_cam = LayerGradCam(network, network.features)
        raw = grad_cam.attribute(maps, additional_forward_args=(directions,))[:, 0].detach().cpu().numpy()
        smooth = ndimage.gaussian_filter(raw, (0, 0.7, 0.7), mode="nearest")
        above = (smooth - np.median(smooth, axis=(1, 2), keepdims=True)).clip(0)
        return above / above.max((1, 2), keepdims=True).clip(1e-12)


def _hot_regions(heat: np.ndarray) -> list[tuple[Box, int]]:
    """The box and central spot of the hottest connected regions."""
    regions, count = ndimage.label(heat >= HOT)
    numbers, grid, extents = np.arange(1, count + 1), len(heat), ndimage.find_objects(regions)
    found = []
    for number in numbers[np.argsort(-ndimage.sum_labels(heat, regions, numbers))][:REGIONS_A_MAP]:
        rows, columns = extents[number - 1]
        y, x = (np.array(ndimage.center_of_mass(heat, regions, number)) + 0.5) / grid
        box = Box.clipped(columns.start / grid, rows.start / grid, columns.stop / grid, rows.stop / grid)
        found.append((box, spot_at(x, y, grid)))
    return found
