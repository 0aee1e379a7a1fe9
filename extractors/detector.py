"""Finds people and common symbols: by a YOLO head on the encoder's tokens, or by any Ultralytics model."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

import torch
from torch import Tensor, nn

from emile.extractors.hub import DEVICE
from emile.extractors.sight import Sight
from emile.extractors.weight_files import WeightFile
from emile.extractors.yolo import C3k2, Conv, Detect, TorchNMS, box_iou, ultralytics, xywh2xyxy
from emile.ontology.errors import InputError
from emile.ontology.values import Box, Channel, Kind, Observation
from emile.ontology.vocabulary import PERSON, Vocabulary

Detection = tuple[str, float, Box]  # the model's own class name, its confidence, and where

STRIDE_PX = 16
CHANNELS = 128
LEAST_CONFIDENCE = 0.1
MOST_BOXES = 100
SURE = 0.5
SAME_THING_IOU = 0.55
KEPT_PEOPLE, KEPT_SYMBOLS = 12, 8


class TokenYolo(nn.Module):
    """Ultralytics' neck blocks and detection head over the frozen encoder. Its one level is the grid of patches."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        head = Detect(classes, ch=(CHANNELS,))
        head.stride = torch.tensor([float(STRIDE_PX)])
        head.bias_init()
        self.squeeze = nn.Sequential(nn.Dropout(0.15), nn.Linear(2 * width, CHANNELS))
        self.model = nn.Sequential(
            Conv(CHANNELS, CHANNELS, 3, g=4), C3k2(CHANNELS, CHANNELS, 2), Conv(CHANNELS, CHANNELS, 7, g=CHANNELS),
            C3k2(CHANNELS, CHANNELS, 1), head,
        )  # fmt: skip
        self.args = SimpleNamespace(box=7.5, cls=1.0, dfl=1.5)  # what Ultralytics' loss reads

    def forward(self, tokens: Tensor) -> Tensor:
        """`tokens` is (pictures, 2, patches, width): the middle and the last."""
        side = round(tokens.shape[2] ** 0.5)
        squeezed = self.squeeze(torch.cat(tokens.unbind(1), -1))
        return self.model[-1]([self.model[:-1](squeezed.unflatten(1, (side, side)).permute(0, 3, 1, 2))])

    @torch.no_grad()
    def detect(self, tokens: Tensor, names: Sequence[str]) -> list[Detection]:
        cells = self(tokens[None])[0][0].T
        boxes = xywh2xyxy(cells[:, :4]) / (len(cells) ** 0.5 * STRIDE_PX)
        cell, label = torch.nonzero(cells[:, 4:] >= LEAST_CONFIDENCE, as_tuple=True)
        scores = cells[cell, 4 + label]
        boxes = boxes[cell]
        apart = boxes + label[:, None] * 4  # so that one class never suppresses another
        kept = TorchNMS.nms(apart, scores, SAME_THING_IOU)[:MOST_BOXES]
        # The boxes that each one suppressed vote on its edges.
        votes = (box_iou(boxes[kept], boxes) >= SAME_THING_IOU) * (label[kept, None] == label) * scores
        voted = (votes @ boxes / votes.sum(1, keepdim=True).clamp_min(1e-9)).tolist()
        found = zip(label[kept].tolist(), scores[kept].tolist(), voted, strict=True)
        return [(names[number], score, Box.clipped(*xyxy)) for number, score, xyxy in found]


class Detector:
    """Any source of boxes, with its class names matched to the vocabulary."""

    def __init__(
        self, extractor: str, model: str, detect: Callable[[Sight], Iterable[Detection]], names: Iterable[str],
        vocabulary: Vocabulary,
    ) -> None:  # fmt: skip
        self.extractor, self.model, self._detect = extractor, model, detect
        self.concepts = {name: concept_for(name, vocabulary) for name in names}

    def observe(self, sight: Sight) -> list[Observation]:
        """Only people are asserted here. A symbol is asserted once the region namer agrees."""
        found = [
            Observation(concept, Channel.SEEN, self.extractor, self.model, round(score, 4), box,
                        asserted=concept == PERSON.id and score >= SURE)
            for name, score, box in sorted(self._detect(sight), key=lambda detection: -detection[1])
            if (concept := self.concepts.get(name))
        ]  # fmt: skip
        people = [o for o in found if o.concept == PERSON.id]
        return people[:KEPT_PEOPLE] + [o for o in found if o.concept != PERSON.id][:KEPT_SYMBOLS]


def concept_for(name: str, vocabulary: Vocabulary) -> str | None:
    """The person or symbol that a detector's class name means. Other languages don't count: `car` is no French word."""
    plain = name.casefold().replace("_", " ").strip()
    for concept in vocabulary.find(plain):
        english = {
            word.casefold() for word in (concept.id.replace("_", " "), concept.label, *concept.names.get("en", ()))
        }
        if concept.kind in {Kind.PERSON, Kind.SYMBOL} and plain in english:
            return concept.id
    return None


def token_detector(file: WeightFile, model: str, vocabulary: Vocabulary) -> Detector:
    names = file.notes["classes"]
    network = TokenYolo(file.notes["width"], len(names))
    network.load_state_dict({name: torch.from_numpy(array.copy()) for name, array in file.arrays.items()})
    network.eval().to(DEVICE)

    def detect(sight: Sight) -> list[Detection]:
        return network.detect(torch.stack([sight.encoding.middle, sight.encoding.tokens]), names)

    return Detector("yolo", model, detect, [name for name in names if name not in file.notes["unlearned"]], vocabulary)


def detr_detector(vocabulary: Vocabulary) -> Detector:
    from emile.extractors.detr import NAME, Detr

    detr = Detr()
    return Detector(
        "detr", NAME, lambda sight: detr.detect(sight.image), detr.model.config.id2label.values(), vocabulary
    )


def file_detector(path: Path, encoder: str, vocabulary: Vocabulary) -> Detector:
    """A head from `emile train detector`, or any model that Ultralytics can load."""
    if path.suffix == ".safetensors":
        file = WeightFile.read(path)
        if "classes" not in file.notes or file.notes["encoder"] != encoder:
            raise InputError(path, f"not a detector for the encoder {encoder}")
        detector = token_detector(file, f"{encoder}+{file.version}", vocabulary)
    else:
        detector = _ultralytics_detector(path, vocabulary)
    if not any(detector.concepts.values()):
        raise InputError(path, f"none of its classes is in the vocabulary: {', '.join(list(detector.concepts)[:10])}")
    return detector


def _ultralytics_detector(path: Path, vocabulary: Vocabulary) -> Detector:
    try:
        model = ultralytics.YOLO(path.resolve())
        names = model.names
    except Exception as error:  # whatever the file's own format raises
        raise InputError(path, f"Ultralytics cannot load it: {str(error).strip().splitlines()[0]}") from error
    if model.task not in {"detect", "segment", "pose"}:
        raise InputError(path, f"a model for the task '{model.task}' gives no upright boxes")
    one_at_a_time = threading.Lock()  # Ultralytics' predictor keeps state

    def detect(sight: Sight) -> list[Detection]:
        with one_at_a_time:
            boxes = model.predict(sight.image, conf=LEAST_CONFIDENCE, device=DEVICE, verbose=False)[0].boxes
        cells = zip(boxes.cls.tolist(), boxes.conf.tolist(), boxes.xyxyn.tolist(), strict=True)
        return [(names[int(label)], score, Box.clipped(*xyxy)) for label, score, xyxy in cells]

    version = hashlib.sha256(path.read_bytes()).hexdigest()[:8] if path.is_file() else "folder"
    return Detector("yolo", f"{path.name}+{version}", detect, names.values(), vocabulary)
