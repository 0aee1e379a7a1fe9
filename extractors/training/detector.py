"""Trains the YOLO head on cached tokens, from a user's boxes or from those of two teachers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from torchvision.ops import box_convert

from emile.extractors.detector import TokenYolo, concept_for
from emile.extractors.hub import DEVICE
from emile.extractors.region_namer import RegionNamer
from emile.extractors.sight import Sight
from emile.extractors.training.cache import TrainingCache
from emile.extractors.weight_files import WeightFile
from emile.extractors.yolo import v8DetectionLoss
from emile.ontology.values import Box
from emile.ontology.vocabulary import PERSON, Vocabulary

BATCH = 16
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.05
TRUSTED_DETR, TRUSTED_NAMER = 0.75, 0.55  # a teacher's confidence from which its box is a label
MATCH_IOU = 0.5

Label = tuple[str, Box]


class Example(NamedTuple):
    tokens: Path
    labels: Sequence[Label]


def examples_of(image: Image.Image, labels: Sequence[Label], cache: TrainingCache, augment: bool) -> list[Example]:
    """Call this after the split, so that no picture's mirror image is on the other side."""
    examples = [Example(cache.tokens(image), labels)]
    if augment:
        mirrored = [(name, replace(box, x0=1 - box.x1, x1=1 - box.x0)) for name, box in labels]
        examples.append(Example(cache.tokens(ImageOps.mirror(image)), mirrored))
    return examples


def teach(image: Image.Image, cache: TrainingCache, namer: RegionNamer, vocabulary: Vocabulary) -> list[Label]:
    """DETR labels people and animals; the region namer labels the rest."""
    labels: list[Label] = []
    for name, score, box in sorted(cache.detections(image), key=lambda detection: -detection[1]):
        concept = concept_for(name, vocabulary)
        living = concept and (concept == PERSON.id or vocabulary[concept].group == "animal")
        if concept and living and score >= TRUSTED_DETR and all(box.iou(other) < 0.7 for _, other in labels):
            labels.append((concept, box))
    bodies = [box for _, box in labels]
    for seen in namer.observe(Sight(image, cache.encoder, cache.encoding(image))):
        if seen.box and seen.confidence >= TRUSTED_NAMER and all(seen.concept != name for name, _ in labels):
            box = seen.box
            if vocabulary[seen.concept].group in {
                "being",
                "animal",
            }:  # DETR outlines a body better, whatever it calls it
                box = max([body for body in bodies if body.iou(box) >= 0.35], key=box.iou, default=box)
            labels.append((seen.concept, box))
    return labels


def fit_detector(
    examples: Sequence[Example], classes: Sequence[str], encoder: str, epochs: int, seed: int,
    track: Callable[[range], Iterable[int]] = iter,
) -> tuple[TokenYolo, WeightFile]:  # fmt: skip
    torch.manual_seed(seed)
    width = np.load(examples[0].tokens).shape[-1]
    network = TokenYolo(width, len(classes)).to(DEVICE).train()
    loss = v8DetectionLoss(network)
    batches = -(-len(examples) // BATCH)
    optimiser = torch.optim.AdamW([p for p in network.parameters() if p.requires_grad], weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=epochs * batches, pct_start=0.1
    )
    for _ in track(range(epochs)):
        for rows in torch.randperm(len(examples)).tensor_split(batches):
            batch = [examples[row] for row in rows]
            optimiser.zero_grad()
            loss(network(_tokens(batch)), _targets(batch, classes))[0].sum().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimiser.step()
            schedule.step()
    arrays = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return network.eval(), WeightFile(arrays, {"classes": list(classes), "width": width, "encoder": encoder})


def average_precisions(network: TokenYolo, examples: Sequence[Example], classes: Sequence[str]) -> dict[str, float]:
    """AP at half overlap, for each class that the examples have."""
    found = [(*detection, n) for n, e in enumerate(examples) for detection in network.detect(_tokens([e])[0], classes)]
    scores = {}
    for name in classes:
        unmatched = [[box for label, box in example.labels if label == name] for example in examples]
        wanted, precisions = sum(map(len, unmatched)), list[float]()
        ranked = sorted((d for d in found if d[0] == name), key=lambda d: -d[1])
        for rank, (_, _, box, number) in enumerate(ranked, 1):
            nearest = max(unmatched[number], key=box.iou, default=None)
            if nearest and nearest.iou(box) >= MATCH_IOU:
                unmatched[number].remove(nearest)
                precisions.append((len(precisions) + 1) / rank)
        if wanted:
            scores[name] = round(sum(precisions) / wanted, 3)
    return scores


def _tokens(batch: Sequence[Example]) -> torch.Tensor:
    return torch.from_numpy(np.stack([np.load(example.tokens) for example in batch])).to(DEVICE).float()


def _targets(batch: Sequence[Example], classes: Sequence[str]) -> dict[str, torch.Tensor]:
    rows = [
        (n, classes.index(name), *box.xyxy) for n, e in enumerate(batch) for name, box in e.labels if name in classes
    ]
    cells = torch.tensor(rows, dtype=torch.float).reshape(-1, 6)
    return {"batch_idx": cells[:, 0], "cls": cells[:, 1], "bboxes": box_convert(cells[:, 2:], "xyxy", "cxcywh")}
