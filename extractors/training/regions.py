"""Calibrates the region namer on spots that were labelled right or wrong."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from emile.extractors.regions import SymbolPrompts
from emile.extractors.training.fitting import FOLDS, folds, minimise, threshold_for
from emile.extractors.weight_files import WeightFile
from emile.extractors.windows import Windows, spot_at

PRECISION = 0.88  # of asserted symbols, among held-out labels
# Standard deviations of the priors, chosen by held-out log loss.
BLEND_SPREAD, OFFSET_SPREAD, CORRECTION_SPREAD = 3.0, 1.0, 2.5
STRAYS = 2  # random spots and symbols of each picture taken as wrong, since labels cover only the likely ones


class Spot(NamedTuple):
    concept: str
    x: float
    y: float
    right: bool


class Example(NamedTuple):
    group: str  # the artist
    windows: Windows
    spots: Sequence[Spot]


def fit_regions(examples: Iterable[Example], prompts: SymbolPrompts) -> WeightFile:
    examples = list(examples)
    means = np.mean([[scale.mean(0) for scale in example.windows.scales] for example in examples], axis=0)
    column = {id_: number for number, id_ in enumerate(prompts.ids)}
    chance, cells = np.random.default_rng(0), defaultdict(list)
    for group, windows, spots in examples:
        features = prompts.features(windows, means)
        cases = [(spot_at(s.x, s.y, windows.grid), column[s.concept], s.right, True) for s in spots]
        strays = zip(*(chance.integers(size, size=STRAYS) for size in features.shape[1:]), strict=True)
        cases += [(spot, symbol, False, False) for spot, symbol in strays]
        for spot, symbol, right, labelled in cases:
            row = (np.append(features[:, spot, symbol], 1), windows.scales[0][spot] - means[0], symbol, right, labelled)
            for name, value in zip(
                ("features", "local", "symbol", "right", "labelled", "group"), (*row, group), strict=True
            ):
                cells[name].append(value)
    features, local, right = (torch.tensor(np.array(cells[name])).float() for name in ("features", "local", "right"))
    symbol, labelled, fold = torch.tensor(cells["symbol"]), np.array(cells["labelled"]), folds(cells["group"])

    def predict(
        rows: np.ndarray, blend: torch.Tensor, offsets: torch.Tensor, corrections: torch.Tensor
    ) -> torch.Tensor:
        own = (local[rows] * corrections[symbol[rows]]).sum(1) * CORRECTION_SPREAD + offsets[
            symbol[rows]
        ] * OFFSET_SPREAD
        return features[rows] @ blend * BLEND_SPREAD + own

    def fit(rows: np.ndarray) -> list[torch.Tensor]:
        return minimise(
            lambda *weights: binary_cross_entropy_with_logits(predict(rows, *weights), right[rows], reduction="sum"),
            features.shape[1:], (len(column),), (len(column), local.shape[1]), steps=70,
        )  # fmt: skip

    held_out = torch.zeros(len(right))
    for k in range(FOLDS):
        held_out[fold == k] = predict(fold == k, *fit(fold != k))
    confidence, truth = held_out.sigmoid().numpy()[labelled], right.numpy()[labelled]
    threshold = threshold_for(confidence, truth, PRECISION)
    blend, offsets, corrections = (weights.numpy() for weights in fit(fold >= 0))
    return WeightFile(
        {"means": means, "blend": blend * BLEND_SPREAD, "offsets": offsets * OFFSET_SPREAD,
         "corrections": corrections * CORRECTION_SPREAD},
        {"ids": prompts.ids, "threshold": threshold, "labels": len(truth),
         "held_out_recall": round(float((confidence[truth == 1] >= threshold).mean()), 3),
         "held_out_log_loss": round(float(binary_cross_entropy_with_logits(held_out[labelled], right[labelled])), 4)},
    )  # fmt: skip
