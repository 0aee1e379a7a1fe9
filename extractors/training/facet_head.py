"""Fits a facet's head, choosing how by cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, log_softmax

from emile.extractors.facets.heads import Head
from emile.extractors.training.fitting import minimise

NEVER_HELD_OUT = -1
SPREADS = (0.8, 2.0, 6.0)  # of the prior on the weights, for features of unit spread
PROMPT_SCALE = 50.0
BIAS_SPREAD, SECOND_SPREAD = 3.0, 0.2


@dataclass(frozen=True)
class Targets:
    """Which classes each example has."""

    truth: np.ndarray  # (examples, classes), boolean
    several: bool

    def __getitem__(self, chosen: np.ndarray) -> "Targets":
        return Targets(self.truth[chosen], self.several)

    @cached_property
    def weights(self) -> Tensor:
        """(examples, classes). Each class counts alike, however rare; among several labels, partly so."""
        count, truth = len(self.truth), torch.from_numpy(self.truth).float()
        have = truth.sum(0).clamp_min(1)
        if self.several:
            return 1 + truth * (((count - have).clamp_min(1) / have).sqrt() - 1)
        return (truth @ (count / truth.any(0).sum() / have))[:, None].expand_as(truth)

    def loss(self, logits: Tensor, batch: Tensor | slice = slice(None), doubt: float = 0.0) -> Tensor:
        """The class-weighted sum over the examples of `batch`. `doubt` is the share of each label that is spread."""
        truth, weights = (a[batch].to(logits).expand_as(logits) for a in (torch.from_numpy(self.truth), self.weights))
        if self.several:
            return binary_cross_entropy_with_logits(logits, truth * (1 - doubt) + doubt / 2, weights, reduction="sum")
        return -(weights * (truth * (1 - doubt) + doubt / truth.shape[-1]) * log_softmax(logits, -1)).sum()

    def measurable(self, fold: np.ndarray) -> np.ndarray:
        """The examples that are held out while another fold still teaches their classes."""
        taught = {k: self.truth[fold != k].any(0) for k in set(fold)}
        has_teachers = [not (row & ~taught[k]).any() for row, k in zip(self.truth, fold, strict=True)]
        return np.array(has_teachers) & (fold != NEVER_HELD_OUT)


@dataclass(frozen=True)
class Recipe:
    """How to fit a head."""

    spread: float = SPREADS[1]
    prompts: np.ndarray | None = None  # (classes, width), where the weights start
    sharpness: float = 1.0  # makes the chances as sure as held-out examples bear out
    second: np.ndarray | None = None

    def fit(self, features: np.ndarray, targets: Targets) -> Head:
        """`features` is (examples, views, width). Each view is an example to the first stage."""
        _, views, width = features.shape
        mean, classes = features.mean((0, 1)), targets.truth.shape[1]
        centred = torch.from_numpy(features - mean)
        spread = self.spread / max(float(centred.square().sum(-1).mean().sqrt()), 1e-6)
        start = np.zeros((classes, width), np.float32) if self.prompts is None else PROMPT_SCALE * self.prompts
        base = centred @ torch.from_numpy(start).T

        def loss(change: Tensor, bias: Tensor) -> Tensor:
            return targets.loss((base + centred @ (spread * change).T + BIAS_SPREAD * bias).transpose(0, 1)) / views

        change, bias = (found.numpy() for found in minimise(loss, (classes, width), (classes,)))
        weights = start + spread * change
        with_bias = np.column_stack([weights, BIAS_SPREAD * bias - weights @ mean])
        return Head(self.sharpness * with_bias, targets.several, self.second)


def choose_recipe(
    features: np.ndarray,
    targets: Targets,
    fold: np.ndarray,
    prompts: np.ndarray | None = None,
    advance: Callable[[int, int], None] = lambda *_: None,
) -> tuple[Recipe, np.ndarray]:
    """The recipe that does best on held-out examples, and its chances for them. Those of the others are NaN."""
    held, chances = targets.measurable(fold), np.full(targets.truth.shape, np.nan)
    if not held.any():
        return Recipe(prompts=prompts), chances
    recipes = [
        Recipe(spread, start) for start in ([None] if prompts is None else [None, prompts]) for spread in SPREADS
    ]
    trials = []
    for done, recipe in enumerate(recipes):
        advance(done, len(recipes))
        logits = np.zeros((*features.shape[:2], targets.truth.shape[1]), np.float32)
        for k in set(fold[held]):
            logits[fold == k] = recipe.fit(features[fold != k], targets[fold != k]).first_stage(features[fold == k])
        loss, sharpness = _calibrated(logits[held].mean(1), targets[held])
        trials.append((loss, replace(recipe, sharpness=sharpness), sharpness * logits[held]))
    advance(len(recipes), len(recipes))
    _, recipe, logits = min(trials, key=lambda trial: trial[0])
    joining = Head(np.zeros(0), targets.several)
    joined = joining.joined(logits)
    if features.shape[1] > 1:
        # The second stage learns from held-out chances, or it would trust the first too far. It is held out in turn.
        recipe = replace(recipe, second=_second_stage(joining, logits, targets[held]))
        for part in (fold[held] == k for k in set(fold[held])):
            if not part.all():
                second = _second_stage(joining, logits[~part], targets[held][~part])
                joined[part] = replace(joining, second=second).joined(logits[part])
    chances[held] = joining.squashed(joined)
    return recipe, chances


def _calibrated(logits: np.ndarray, targets: Targets) -> tuple[float, float]:
    """The least loss that any factor on the logits gives, and that factor. A few right answers prove little."""
    scores, doubt = torch.from_numpy(logits), 1 / (len(logits) + 2)
    best = minimize_scalar(
        lambda factor: float(targets.loss(factor * scores, doubt=doubt)), bounds=(0.05, 8), method="bounded"
    )
    return float(best.fun), float(best.x)


def _second_stage(joining: Head, logits: np.ndarray, targets: Targets) -> np.ndarray:
    """A correction to the views' mean, from the chances that each view gave."""
    mean, inputs = torch.from_numpy(logits.mean(1)), torch.from_numpy(joining.squashed(logits)).flatten(1)
    [second] = minimise(lambda w: targets.loss(mean + inputs @ (SECOND_SPREAD * w).T), (mean.shape[1], inputs.shape[1]))
    return SECOND_SPREAD * second.numpy()
