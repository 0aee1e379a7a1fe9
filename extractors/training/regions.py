"""Calibrates the region namer on spots that were labelled right or wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from emile.extractors.encoding.windows import Windows, spot_at
from emile.extractors.region_namer import SymbolPrompts
from emile.extractors.training.fitting import FOLDS, calibration, folds, minimise
from emile.extractors.weight_files import WeightFile

PRECISION = 0.88  # of asserted symbols, among held-out labels
# Standard deviations of the priors.
BLEND_SPREAD, OFFSET_SPREAD, CORRECTION_SPREAD = 3.0, 1.5, 5.0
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


class _Case(NamedTuple):
    features: np.ndarray
    local: np.ndarray  # the embedding of the smallest window
    symbol: int
    right: bool
    labelled: bool
    group: str


def fit_regions(examples: Sequence[Example], prompts: SymbolPrompts) -> WeightFile:
    means = np.mean([[scale.mean(0) for scale in example.windows.scales] for example in examples], axis=0)
    cases = list(_cases(examples, prompts, means))
    features, local, right = (torch.tensor(np.array([case[n] for case in cases])).float() for n in (0, 1, 3))
    symbol, fold = torch.tensor([case.symbol for case in cases]), folds([case.group for case in cases])
    shapes = features.shape[1:], (len(prompts.ids),), (len(prompts.ids), local.shape[1])

    def log_odds(blend: Tensor, offsets: Tensor, corrections: Tensor) -> Tensor:
        corrected = (local * corrections.index_select(0, symbol)).sum(1)
        return BLEND_SPREAD * features @ blend + OFFSET_SPREAD * offsets[symbol] + CORRECTION_SPREAD * corrected

    def fit(rows: np.ndarray) -> list[Tensor]:
        def loss(*weights: Tensor) -> Tensor:
            return binary_cross_entropy_with_logits(log_odds(*weights)[rows], right[rows], reduction="sum")

        return minimise(loss, *shapes, steps=70)

    held_out = torch.zeros(len(cases))
    for k in range(FOLDS):
        held_out[fold == k] = log_odds(*fit(fold != k))[fold == k].sigmoid()
    labelled = [case.labelled for case in cases]
    blend, offsets, corrections = (weights.numpy() for weights in fit(fold >= 0))
    arrays = {"blend": blend * BLEND_SPREAD, "offsets": offsets * OFFSET_SPREAD, "means": means}
    notes = calibration(held_out.numpy()[labelled], right.numpy()[labelled], PRECISION)
    return WeightFile(arrays | {"corrections": corrections * CORRECTION_SPREAD}, {"ids": prompts.ids, **notes})


def _cases(examples: Sequence[Example], prompts: SymbolPrompts, means: np.ndarray) -> Iterator[_Case]:
    chance = np.random.default_rng(0)
    for group, windows, spots in examples:
        features = prompts.features(windows, means)
        marked = [(spot_at(s.x, s.y, windows.grid), prompts.ids.index(s.concept), s.right, True) for s in spots]
        strays = zip(*(chance.integers(size, size=STRAYS) for size in features.shape[1:]), strict=True)
        for spot, symbol, right, labelled in marked + [(spot, symbol, False, False) for spot, symbol in strays]:
            local = windows.scales[0][spot] - means[0]
            yield _Case(np.append(features[:, spot, symbol], np.ones(1)), local, symbol, right, labelled, group)
