"""Fits the classifier's heads. Labels name only what a title names, so an unlisted figure is unknown, not absent."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as logistic_loss

from emile.extractors.classifier import Choices, all_choices, belonging
from emile.extractors.training.fitting import minimise
from emile.extractors.weight_files import WeightFile
from emile.ontology.values import Relation
from emile.ontology.vocabulary import Vocabulary

COMPANION_SHARE = 0.15  # a figure on this share of the works gets a head of its own
CERTAIN = 0.9  # a participant of this weight is in every picture of its scene
# Chosen by cross-validation over artists. The spreads are standard deviations of the priors on the corrections.
SCALES = {"scene": 100.0, "figure": 100.0, "person": 50.0}
SPREADS = {"scene": 2.3, "figure": 1.8, "person": 2.5}
BIAS_SPREAD, COMPANION_SPREAD, INSIDE_SPREAD = 0.7, 4.5, 12.0
KINSHIP = 4.0  # how far concepts with like prompts share their corrections
BALANCE = 0.5  # a class of n examples weighs n ** -BALANCE each
BYSTANDER = 0.15  # how hard each person is pulled toward having no name


@dataclass(frozen=True)
class Labels:
    group: str  # the artist
    inside: bool  # false for a secular work
    figures: frozenset[str]
    scene: str


@dataclass(frozen=True)
class Example:
    labels: Labels
    embeddings: np.ndarray  # of the picture and its mirror image
    people: np.ndarray

    @property
    def embedding(self) -> np.ndarray:
        """Their mean, which keeps a head from learning which way a figure faces."""
        return self.embeddings.mean(0)


def companions_of(labels: Sequence[Labels]) -> list[str]:
    counts = Counter(figure for label in labels for figure in label.figures)
    return sorted(figure for figure, count in counts.items() if count >= max(COMPANION_SHARE * len(labels), 50))


def presence(labels: Labels, figure: str, companions: Iterable[str], vocabulary: Vocabulary) -> bool | None:
    """Whether the labels show that the figure is there, is not, or leave it open."""
    share = vocabulary.targets(labels.scene, Relation.HAS_PARTICIPANT).get(figure, 0.0)
    if figure in labels.figures or share >= CERTAIN:
        return True
    if not labels.inside:
        return False
    if share or not (labels.figures or labels.scene):
        return None
    # A title that names a companion but no scene says little of who else is there.
    return None if not labels.scene and labels.figures.intersection(companions) else False


def fit_classifier(examples: Sequence[Example], vocabulary: Vocabulary, encoder: str) -> WeightFile:
    choices = all_choices(vocabulary, encoder)
    companions = companions_of([example.labels for example in examples])
    inside = [example for example in examples if example.labels.inside]
    whole = np.stack([example.embedding for example in inside])
    arrays = {}
    for head, targets in (("scene", _scene_targets), ("figure", _figure_targets)):
        found = [(n, *target) for n, e in enumerate(inside) for target in targets(e.labels, choices[head], companions)]
        arrays[head], arrays[f"{head}_mean"] = _fit_softmax(head, choices[head], whole, found)
    arrays["person"], arrays["person_mean"] = _fit_people(choices["person"], examples, companions, vocabulary)
    arrays["inside"] = _fit_inside(examples, choices)
    own = [_fit_companion(figure, inside, choices["figure"], companions, vocabulary) for figure in companions]
    arrays["companions"] = np.array(own, np.float32).reshape(len(own), whole.shape[1] + 1)
    names = {head: its.names for head, its in choices.items()}
    return WeightFile(arrays, {"names": names, "scales": SCALES, "companions": companions, "encoder": encoder})


Target = tuple[str, Sequence[str], float]  # the class for balancing, the choices that would be right, and a weight


def _scene_targets(labels: Labels, choices: Choices, companions: Sequence[str]) -> Iterator[Target]:
    if labels.scene:
        yield labels.scene, [labels.scene], 1.0
    elif labels.figures and labels.figures.isdisjoint(companions):
        yield "", choices.names[choices.concepts :], 1.0


def _figure_targets(labels: Labels, choices: Choices, companions: Sequence[str]) -> Iterator[Target]:
    others = sorted(labels.figures.difference(companions))
    for figure in others:
        yield figure, [figure], len(others) ** -0.5
    if labels.figures and not others:
        yield "", companions, 1.0


class _Head:
    """A softmax head's logits as a function of its two learned tensors."""

    def __init__(self, name: str, choices: Choices, embeddings: np.ndarray) -> None:
        self.mean, self._spread = embeddings.mean(0), SPREADS[name]
        self._centred, prompts = torch.tensor(embeddings - self.mean), torch.tensor(choices.prompts)
        self._start = SCALES[name] * self._centred @ prompts.T
        likeness = (prompts - prompts.mean(0)) @ (prompts - prompts.mean(0)).T
        self._kin = torch.linalg.cholesky(torch.eye(len(prompts)) + KINSHIP * likeness / likeness.diag().mean())
        self.shapes = prompts.shape, (len(prompts),)

    def log_chances(self, weights: Tensor, bias: Tensor) -> Tensor:
        learned = self._spread * self._centred @ weights.T + BIAS_SPREAD * bias
        return (self._start + learned @ self._kin.T).log_softmax(1)

    def corrections(self, weights: Tensor, bias: Tensor) -> np.ndarray:
        slopes = (self._spread * self._kin @ weights).numpy()
        return np.column_stack([slopes, (BIAS_SPREAD * self._kin @ bias).numpy() - slopes @ self.mean])


def _fit_softmax(
    name: str, choices: Choices, embeddings: np.ndarray, targets: Sequence[tuple[int, str, Sequence[str], float]]
) -> tuple[np.ndarray, np.ndarray]:
    head, sizes = _Head(name, choices, embeddings), Counter(target[1] for target in targets)
    rows = torch.tensor([target[0] for target in targets], dtype=torch.long)
    wrong = torch.tensor([[id_ not in right for id_ in choices.names] for _, _, right, _ in targets], dtype=torch.bool)
    weight = torch.tensor([weight * max(sizes[class_] / 5, 1) ** -BALANCE for _, class_, _, weight in targets])

    def loss(*learned: Tensor) -> Tensor:
        chances = head.log_chances(*learned)[rows]
        return -weight @ chances.masked_fill(wrong.reshape(chances.shape), -1e4).logsumexp(1)

    return head.corrections(*minimise(loss, *head.shapes, steps=40)), head.mean


def _fit_people(
    choices: Choices, examples: Sequence[Example], companions: Sequence[str], vocabulary: Vocabulary
) -> tuple[np.ndarray, np.ndarray]:
    """No label says who is who: only that one person is each listed figure, and none a figure known to be absent."""
    examples = [example for example in examples if len(example.people)]
    if not examples:
        return np.zeros((len(choices.names), choices.prompts.shape[1] + 1), np.float32), choices.prompts.mean(0)
    head = _Head("person", choices, np.concatenate([example.people for example in examples]))
    owner = torch.tensor([n for n, example in enumerate(examples) for _ in example.people])
    bags = [(n, choices.names.index(f)) for n, example in enumerate(examples) for f in sorted(example.labels.figures)]
    picture, figure = torch.tensor(bags, dtype=torch.long).reshape(-1, 2).T
    outside_bag = owner[:, None] != picture
    weight = (torch.bincount(figure)[figure] / 5).clamp_min(1) ** -BALANCE
    figures = choices.names[: choices.concepts]
    absent = [[presence(e.labels, f, companions, vocabulary) is False for f in figures] for e in examples]
    impossible = torch.nn.functional.pad(torch.tensor(absent), (0, len(choices.names) - len(figures)))[owner]
    share = 1 / torch.bincount(owner)[owner]

    def loss(*learned: Tensor) -> Tensor:
        chances = head.log_chances(*learned)
        someone_is = weight @ chances[:, figure].masked_fill(outside_bag, -1e4).amax(0)
        possible = share @ chances.masked_fill(impossible, -1e4).logsumexp(1)
        return -someone_is - possible / 2 - BYSTANDER * chances[:, choices.concepts :].logsumexp(1).sum()

    return head.corrections(*minimise(loss, *head.shapes, steps=30)), head.mean


def _fit_logistic(features: np.ndarray, truth: Sequence[bool], start: np.ndarray, spread: float) -> np.ndarray:
    """Weights, and a bias after them, pulled toward `start`."""
    mean = features.mean(0)
    centred, wanted = torch.tensor(features - mean).float(), torch.tensor(truth).float()
    origin = torch.tensor(start).float()
    weights, bias = minimise(
        lambda w, b: logistic_loss(centred @ (origin + spread * w) + 3 * b, wanted, reduction="sum"),
        origin.shape, (),
    )  # fmt: skip
    slopes = (origin + spread * weights).numpy()
    return np.array([*slopes, 3 * bias.item() - slopes @ mean], np.float32)


def _fit_inside(examples: Sequence[Example], choices: dict[str, Choices]) -> np.ndarray:
    embeddings = np.stack([example.embedding for example in examples])
    prompted = np.append(np.zeros(embeddings.shape[1]), 1)
    if all(example.labels.inside for example in examples):  # with no secular work to learn from, the prompts decide
        return np.append(prompted, 0).astype(np.float32)
    shrink = np.append(np.ones(embeddings.shape[1]), 0.02)  # so that one spread suits log-odds and embedding alike
    features = np.column_stack([embeddings, belonging(embeddings, choices)]) * shrink
    return _fit_logistic(features, [e.labels.inside for e in examples], prompted / shrink, INSIDE_SPREAD) * np.append(
        shrink, 1
    )


def _fit_companion(
    figure: str, examples: Sequence[Example], choices: Choices, companions: Sequence[str], vocabulary: Vocabulary
) -> np.ndarray:
    known = [
        (e.embedding, there)
        for e in examples
        if (there := presence(e.labels, figure, companions, vocabulary)) is not None
    ]
    start = SCALES["figure"] / 2 * (choices.prompts[choices.names.index(figure)] - choices.prompts.mean(0))
    return _fit_logistic(
        np.stack([embedding for embedding, _ in known]), [there for _, there in known], start, COMPANION_SPREAD
    )
