"""The optimiser and the cross-validation folds that all the small models share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np
import torch
from torch import Tensor

FOLDS = 5


def minimise(loss: Callable[..., Tensor], *shapes: tuple[int, ...], steps: int = 60) -> list[Tensor]:
    """The tensors of these shapes that minimise the loss plus half their squared length.

    The loss multiplies each by its spread, which is then the standard deviation of a Gaussian prior on it.
    """
    parameters = [torch.zeros(shape, requires_grad=True) for shape in shapes]
    optimiser = torch.optim.LBFGS(parameters, max_iter=steps, history_size=10, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimiser.zero_grad()
        total = loss(*parameters) + sum(parameter.square().sum() for parameter in parameters) / 2
        total.backward()
        return total

    optimiser.step(closure)
    return [parameter.detach() for parameter in parameters]


def folds(groups: Sequence[Hashable], truth: np.ndarray | None = None) -> np.ndarray:
    """A fold for each item, about equal in size, that keeps each group (an artist) together.

    With `truth`, (items, classes), each class is spread over the folds as evenly as the groups allow.
    """
    counts = np.ones((len(groups), 1)) if truth is None else truth / truth.sum(0).clip(1) ** 0.5
    members: dict[Hashable, list[int]] = defaultdict(list)
    for number, group in enumerate(groups):
        members[group].append(number)
    held, fold = np.zeros((FOLDS, counts.shape[1])), np.zeros(len(groups), int)
    for items in sorted(members.values(), key=len, reverse=True):
        its = counts[items].sum(0)
        fold[items] = emptiest = np.lexsort((held.sum(1), (held @ its).round(6)))[0]
        held[emptiest] += its
    return fold


def threshold_for(confidence: np.ndarray, right: np.ndarray, precision: float, least: float = 0.5) -> float:
    """The lowest threshold, from `least` up, above which claims are right this often."""
    for threshold in np.arange(least, 0.99, 0.01):
        if (above := confidence >= threshold).any() and right[above].mean() >= precision:
            return round(float(threshold), 2)
    return 0.99


def calibration(confidence: np.ndarray, right: np.ndarray, precision: float) -> dict[str, float]:
    """The threshold for held-out confidences, and the share of the right ones that reach it."""
    threshold = threshold_for(confidence, right, precision)
    recall = (confidence[right == 1] >= threshold).sum() / max(right.sum(), 1)
    return {"threshold": threshold, "labels": len(right), "held_out_recall": round(float(recall), 3)}
