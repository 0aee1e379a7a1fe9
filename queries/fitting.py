"""Learns the weights of the scoring edges from the rows of the scoring query itself, so the two cannot drift."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from emile.extractors.training.classifier import Labels, companions_of, presence
from emile.extractors.training.fitting import FOLDS, folds, minimise, threshold_for
from emile.kg.graph import TABLE
from emile.kg.store import Store
from emile.kg.workbench import workbench
from emile.ontology.knowledge import Knowledge, Weights, links
from emile.ontology.values import Kind
from emile.ontology.vocabulary import Vocabulary
from emile.queries.scoring import terms

# Standard deviations of the priors. A gain's is on its log: it starts at 1, which keeps the vocabulary's weight.
GAIN_SPREAD, EDGE_SPREAD, WORDS_SPREAD = 0.35, 0.15, 10.0
# Titles blur some scenes (a Nativity with shepherds) and omit others, and here each of those counts as an error.
PRECISION = {Kind.SCENE: 0.83, Kind.FIGURE: 0.9}  # on held-out artists
OWN_OFFSET = {"attribute", "dress", "looks", "cue", "pose", "layout", "participant", "scene", "person"}
LEAST_OFFSET = 0.02
FEWEST_WORKS = 5  # that a concept needs for offsets of its own; with fewer they only learn that it is rare
UNLISTED = 0.05  # the weight of a guess at whether a scene shows a figure whom its title does not name
UNCENTRED = ["classifier", "catalogue", "scene", "person", "near", "missing"]  # the reasons that are 0 for most works


@dataclass(frozen=True)
class Fit:
    weights: Weights
    held_out: dict[Kind, pd.DataFrame]  # probabilities, artworks by concepts, from weights that never saw the artist


def fit_weights(
    store: Store, vocabulary: Vocabulary, labels: Mapping[str, Labels], keep: Callable[[str], bool] = lambda _: True
) -> Fit:
    """`labels` is by artwork. Its classifier observations must be out of fold, or they would be trusted alone.

    `keep` chooses among the reasons of terms, for measuring what each adds.
    """
    reasons = {link.reason for link in links(vocabulary)} | {"near", "missing"}
    plain = {f"{kind} {reason}": 1.0 for kind in PRECISION for reason in reasons if keep(reason)}
    gains: dict[str, float] = {}
    offsets: dict[str, float] = {}
    thresholds, held_out = {}, {}
    with workbench(store, Knowledge(vocabulary, Weights(plain), ""), list(labels), claims=False) as graph:
        for kind in (Kind.SCENE, Kind.FIGURE):
            model = _Model(kind, terms(graph, kind), vocabulary, labels)
            held_out[kind] = chances = model.cross_validated()
            thresholds[kind.value] = model.threshold(chances.to_numpy())
            own_gains, own_offsets = model.named(model.fit(np.ones(len(labels), bool)))
            gains, offsets = gains | own_gains, offsets | own_offsets
            if kind == Kind.SCENE:
                likely = [(*pair, p, p, False, "", *[None] * 4) for pair, p in chances.stack().items() if p >= 0.001]
                graph.copy(TABLE["CLAIMS"], likely)
    return Fit(Weights(gains, offsets, thresholds), held_out)


class _Learned(NamedTuple):
    """No concept gets a learned prior of its own. The classifier has one already, and a second cost accuracy."""

    gains: Tensor
    prior: Tensor
    edges: Tensor


class _Model:
    """Log-odds of one kind for every artwork and concept, as a function of gains and offsets."""

    def __init__(self, kind: Kind, found: pd.DataFrame, vocabulary: Vocabulary, labels: Mapping[str, Labels]) -> None:
        self._kind, self._artworks = kind, pd.Index(labels)
        self._targets = pd.Index([concept.id for concept in vocabulary.subjects(kind)])
        self._groups = [label.group for label in labels.values()]
        self._truth = torch.tensor(_truths(kind, list(labels.values()), self._targets, vocabulary))
        self._judged = ~self._targets.isin(companions_of(list(labels.values())))
        # Works of saints alone, and secular ones, are the only ones whose labels are complete.
        complete = torch.tensor([not one.scene for one in labels.values()]) & ~self._truth.isnan().any(1)
        listed = torch.tensor(np.array([self._targets.isin(one.figures) for one in labels.values()]))
        doubtful = ~complete[:, None] & torch.tensor(self._judged) & ~listed
        self._trust = torch.where(doubtful & (kind == Kind.FIGURE), UNLISTED, 1.0) * ~self._truth.isnan()
        self._reliable = complete if kind == Kind.FIGURE else self._trust[:, 0] > 0
        self._shape = len(self._artworks), len(self._targets)
        cell = self._artworks.get_indexer(found["artwork"]) * len(self._targets) + self._targets.get_indexer(
            found["target"]
        )
        reason, self._reasons = pd.factorize(found["reason"], sort=True)
        self._sums = torch.zeros(self._shape[0] * self._shape[1], len(self._reasons))
        self._sums.index_put_(
            (torch.tensor(cell), torch.tensor(reason)), torch.tensor(found["value"].to_numpy("f4")), accumulate=True
        )
        # A figure with many common attributes must not gain on every picture, so what is usual goes into its prior.
        self._usual = self._sums.view(*self._shape, -1).mean(0) * torch.tensor(~self._reasons.isin(UNCENTRED))
        trained = (self._truth * self._trust).nansum(0) >= FEWEST_WORKS
        own = (found["reason"].isin(OWN_OFFSET) & found["target"].isin(self._targets[trained.numpy()])).to_numpy()
        names = (found["target"] + " " + found["reason"] + " " + found["cue"])[own]
        edge, self._edges = pd.factorize(names, sort=True)
        plain = {f"{link.target} {link.reason} {link.cue}": round(link.weight, 4) for link in links(vocabulary)}
        self._cell, self._edge = torch.tensor(cell[own]), torch.tensor(edge)
        self._strength = torch.tensor((found["value"][own] / names.map(plain)).to_numpy("f4"))
        self._words = torch.tensor(self._reasons == "catalogue")

    def fit(self, rows: np.ndarray, catalogue: bool = True) -> _Learned:
        """The pictures' weights are fitted without the catalogue, and its one gain afterwards."""

        def scaled(gains: Tensor, prior: Tensor, edges: Tensor) -> _Learned:
            # No gain is negative, which would turn the vocabulary's sense round.
            return _Learned((GAIN_SPREAD * gains).exp() * ~self._words, 5 * prior - 7, EDGE_SPREAD * edges)

        def with_words(gain: Tensor) -> _Learned:
            return learned._replace(gains=learned.gains + WORDS_SPREAD * gain * self._words)

        shapes = (len(self._reasons),), (), (len(self._edges),)
        learned = scaled(*minimise(lambda *raw: self._loss(scaled(*raw), rows), *shapes, steps=40))
        if catalogue and self._words.any():
            return with_words(*minimise(lambda gain: self._loss(with_words(gain), rows), ()))
        return learned

    def cross_validated(self) -> pd.DataFrame:
        fold, chances = folds(self._groups), torch.zeros(self._shape)
        for k in range(FOLDS):
            log_odds = self._log_odds(self.fit(fold != k, catalogue=False))[fold == k]
            competing = self._kind == Kind.SCENE
            chances[fold == k] = pad(log_odds, (0, 1)).softmax(1)[:, :-1] if competing else log_odds.sigmoid()
        return pd.DataFrame(chances.double().numpy(), self._artworks, self._targets)

    def threshold(self, chances: np.ndarray) -> float:
        """The companions are left out: they are so often right that they would hide the errors among the rest."""
        cells = np.outer(self._reliable, self._judged)
        return threshold_for(chances[cells], self._truth.numpy()[cells], PRECISION[self._kind])

    def named(self, learned: _Learned) -> tuple[dict[str, float], dict[str, float]]:
        gains = zip([*self._reasons, "prior"], [*learned.gains.tolist(), learned.prior.item()], strict=True)
        numbers = torch.cat([-self._usual @ learned.gains, learned.edges]).tolist()
        offsets = zip([*(self._targets + " prior"), *self._edges], numbers, strict=True)
        return (
            {f"{self._kind} {reason}": round(gain, 3) for reason, gain in gains},
            {name: round(offset, 2) for name, offset in offsets if abs(offset) >= LEAST_OFFSET},
        )

    def _log_odds(self, learned: _Learned) -> Tensor:
        total = (self._sums @ learned.gains).index_add(0, self._cell, self._strength * learned.edges[self._edge])
        return total.view(self._shape) + learned.prior - self._usual @ learned.gains

    def _loss(self, learned: _Learned, rows: np.ndarray) -> Tensor:
        log_odds, truth = self._log_odds(learned), self._truth.nan_to_num()
        trust = self._trust * torch.tensor(rows)[:, None]
        # Most of what calibration learns is absence. This part keeps the order of the runners-up right.
        named = self._reliable & torch.tensor(rows) & truth.any(1)
        wanted = truth[named][:, self._judged]
        order = cross_entropy(log_odds[named][:, self._judged], wanted / wanted.sum(1, keepdim=True), reduction="sum")
        if self._kind == Kind.SCENE:
            return order + (pad(log_odds, (0, 1)).logsumexp(1) - (log_odds * truth).sum(1)) @ trust[:, 0]
        return order + binary_cross_entropy_with_logits(log_odds, truth, trust, reduction="sum")


def _truths(kind: Kind, labels: Sequence[Labels], targets: pd.Index, vocabulary: Vocabulary) -> np.ndarray:
    """1, 0, or NaN for unknown. A work of saints alone, or a secular one, shows no scene; any other may."""
    companions = companions_of(labels)
    if kind == Kind.FIGURE:
        return np.array([[presence(one, id_, companions, vocabulary) for id_ in targets] for one in labels], np.float32)
    known = [one.scene or not one.inside or (one.figures and one.figures.isdisjoint(companions)) for one in labels]
    return np.array(
        [targets == one.scene if sure else [np.nan] * len(targets) for one, sure in zip(labels, known, strict=True)],
        np.float32,
    )
