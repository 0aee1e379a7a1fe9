"""Fits the network to a course."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from emile.extractors.hub import DEVICE
from emile.extractors.parts.course import Advance, Course, Lesson
from emile.extractors.parts.network import Network, tensors
from emile.loaders.part_sets import UNKNOWN

BATCH = 6
RATE, DECAY = 3e-3, 0.05
DROPPED_FEATURES, DROPPED_PATCHES = 0.15, 0.15
FEWEST_EPOCHS, MOST_EPOCHS, PATCHES_SHOWN = 6, 40, 3_600_000  # by default, a smaller set is gone through more often


def default_epochs(course: Course) -> int:
    return min(max(ceil(PATCHES_SHOWN / (len(course.lessons) * course.patches)), FEWEST_EPOCHS), MOST_EPOCHS)


def teach(course: Course, epochs: int, seed: int, advance: Advance) -> Network:
    torch.manual_seed(seed)
    network, rng = Network(course.subjects), np.random.default_rng(seed)
    batches = [batch for _ in range(epochs) for batch in _batches(course.lessons, network.expert_of, rng)]
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    rising = 0.1 * len(batches) + 1
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / rising, 1 - n / len(batches)))
    for done, batch in enumerate(batches):
        advance("Training", done, len(batches))
        patches, lines = tensors([np.load(lesson.features) for lesson in batch], [lesson.lines for lesson in batch])
        cells = torch.from_numpy(np.stack([lesson.cells for lesson in batch])).to(DEVICE).long()
        patches *= _kept((len(batch), 1, 1, patches.shape[3]), DROPPED_FEATURES)
        patches *= _kept((*patches.shape[:3], 1), DROPPED_PATCHES)
        scores = network(patches, lines, [lesson.subject for lesson in batch])
        filled = [course.subjects[lesson.subject].filled for lesson in batch]
        optimiser.zero_grad()
        (torch.stack(list(map(_loss, scores, cells, filled))).sum() / BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    advance("Training", len(batches), len(batches))
    return network.eval().requires_grad_(False)


def _batches(lessons: Sequence[Lesson], expert_of: Sequence[int], rng: np.random.Generator) -> list[list[Lesson]]:
    """A batch has one expert and one shape, so that nothing is padded."""
    alike = defaultdict(list)
    for number in rng.permutation(len(lessons)):
        alike[expert_of[lessons[number].subject], lessons[number].cells.shape].append(lessons[number])
    batches = [its[first : first + BATCH] for its in alike.values() for first in range(0, len(its), BATCH)]
    return [batches[number] for number in rng.permutation(len(batches))]


def _kept(shape: tuple[int, ...], dropped: float) -> Tensor:
    return functional.dropout(torch.ones(shape, device=DEVICE), dropped)


def _loss(scores: Tensor, cells: Tensor, filled: bool) -> Tensor:
    """Cross-entropy on the labelled cells. For areas also Dice's, or the background would outweigh small parts."""
    known = cells != UNKNOWN
    logs, numbers = scores[:, known].log_softmax(0), cells[known]
    truth = functional.one_hot(numbers, len(scores)).T
    loss = -(logs * truth).sum() / max(len(numbers), 1)
    if filled:
        chances = logs.exp()
        loss = loss + 1 - ((2 * (chances * truth).sum(1) + 20) / (chances.sum(1) + truth.sum(1) + 20)).mean()
    return loss
