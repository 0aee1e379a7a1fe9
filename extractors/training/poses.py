"""Calibrates the poses that geometry proposes, on proposals that were labelled right or wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from emile.extractors.training.fitting import FOLDS, calibration, folds, minimise
from emile.extractors.weight_files import WeightFile

PRECISION = 0.88  # of asserted poses, among held-out labels
SHARED_SPREAD, OWN_SPREAD = 3.0, 1.0


class Example(NamedTuple):
    group: str  # the artist
    pose: str
    features: np.ndarray
    right: bool


def fit_poses(examples: Sequence[Example]) -> WeightFile:
    """Each pose's weights are those that all share, plus a correction of its own."""
    ids = sorted({example.pose for example in examples})
    features = torch.tensor(np.stack([example.features for example in examples])).float()
    pose = torch.tensor([ids.index(example.pose) for example in examples])
    right, fold = torch.tensor([e.right for e in examples]).float(), folds([e.group for e in examples])

    def combined(shared: Tensor, own: Tensor) -> Tensor:
        return SHARED_SPREAD * shared + OWN_SPREAD * own

    def log_odds(weights: Tensor) -> Tensor:
        return (features * weights[pose]).sum(1)

    def fit(rows: np.ndarray) -> Tensor:
        def loss(*learned: Tensor) -> Tensor:
            return binary_cross_entropy_with_logits(log_odds(combined(*learned))[rows], right[rows], reduction="sum")

        return combined(*minimise(loss, features.shape[1:], (len(ids), features.shape[1])))

    held_out = torch.zeros(len(examples))
    for k in range(FOLDS):
        held_out[fold == k] = log_odds(fit(fold != k))[fold == k].sigmoid()
    notes = calibration(held_out.numpy(), right.numpy(), PRECISION)
    return WeightFile({"weights": fit(fold >= 0).numpy()}, {"ids": ids, **notes})
