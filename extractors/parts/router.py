"""Tells a drawing's category, and whether it is like the drawings that were learned at all."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from emile.extractors.parts.backbone import STEPS, WIDTH

LAST = WIDTH // 2  # where the last layer's features begin


def summary(features: np.ndarray) -> np.ndarray:
    """The whole drawing's features, and the mean of its patches'."""
    return np.concatenate([features[0], features[1:].mean(axis=0)]).astype(np.float32) / STEPS


@dataclass(frozen=True)
class Router:
    weights: np.ndarray  # of a logistic model over summaries, with its bias in the last row
    centres: np.ndarray  # of each category, after `whitening`
    whitening: np.ndarray

    @classmethod
    def fit(cls, summaries: np.ndarray, subjects: np.ndarray) -> Self:
        from sklearn.covariance import oas
        from sklearn.linear_model import LogisticRegression

        count = subjects.max() + 1
        weights = np.zeros((summaries.shape[1] + 1, count))
        if count > 1:
            mean = summaries.mean(axis=0)
            fitted = LogisticRegression(class_weight="balanced", max_iter=500).fit(summaries - mean, subjects)
            slopes = fitted.coef_.T  # of two categories, only the second's
            weights[:, -slopes.shape[1] :] = np.vstack([slopes, fitted.intercept_ - mean @ slopes])
        whole = summaries[:, LAST:WIDTH]
        centres = np.stack([whole[subjects == subject].mean(axis=0) for subject in range(count)])
        variances, axes = np.linalg.eigh(oas(whole - centres[subjects], assume_centered=True)[0])
        whitening = axes / np.sqrt(variances + 0.01)
        return cls(weights, centres @ whitening, whitening)

    def chances(self, summary: np.ndarray) -> np.ndarray:
        return softmax(summary @ self.weights[:-1] + self.weights[-1])

    def strangeness(self, summary: np.ndarray, subject: int) -> float:
        """The Mahalanobis distance from the category's drawings."""
        return float(np.linalg.norm(summary[LAST:WIDTH] @ self.whitening - self.centres[subject]))
