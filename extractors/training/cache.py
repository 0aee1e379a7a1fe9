"""Keeps what the frozen models make of training pictures, so that a second training run takes seconds."""

import hashlib
import json
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from emile.extractors.detr import Detr
from emile.extractors.encoding.encoder import Encoder, Encoding
from emile.extractors.hub import DEVICE
from emile.ontology.drafts import drafted
from emile.ontology.folders import cache_folder
from emile.ontology.values import Box


class TrainingCache:
    """Keyed by pixels, so a mirrored picture is one of its own. Tokens take 600 KB a picture."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def tokens(self, image: Image.Image) -> Path:
        """The file that holds the picture's middle and last tokens, in half precision."""
        path = cache_folder("tokens", self.encoder.name) / f"{_key(image)}.npy"
        if not path.exists():
            [encoding] = self.encoder.encode([image])
            with drafted(path) as draft, draft.open("wb") as file:
                np.save(file, torch.stack([encoding.middle, encoding.tokens]).half().cpu().numpy())
        return path

    def encoding(self, image: Image.Image) -> Encoding:
        return self.encoder.from_tokens(*torch.from_numpy(np.load(self.tokens(image))).to(DEVICE).float())

    def detections(self, image: Image.Image) -> list[tuple[str, float, Box]]:
        """What DETR finds."""
        path = cache_folder("detr") / f"{_key(image)}.json"
        if not path.exists():
            found = [(name, score, box.xyxy) for name, score, box in self._detr.detect(image)]
            with drafted(path) as draft:
                draft.write_text(json.dumps(found))
        return [(name, score, Box(*xyxy)) for name, score, xyxy in json.loads(path.read_text())]

    @cached_property
    def _detr(self) -> Detr:
        return Detr()


def _key(image: Image.Image) -> str:
    return hashlib.sha256(image.tobytes()).hexdigest()
