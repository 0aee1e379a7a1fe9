"""One picture on its way through the extractors."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from PIL import Image

from emile.extractors.encoding.encoder import Encoder, Encoding
from emile.extractors.encoding.windows import Windows, box_masks, pool_windows
from emile.ontology.values import Observation, Picture, Reading
from emile.ontology.vocabulary import PERSON


@dataclass
class Sight:
    """Each extractor can use what those before it found."""

    image: Image.Image
    encoder: Encoder
    encoding: Encoding
    observations: list[Observation] = field(default_factory=list)
    heat: dict[str, np.ndarray] = field(default_factory=dict)
    symbol_log_odds: np.ndarray = field(init=False)  # the region namer's, at each spot
    larger: np.ndarray | None = None

    @cached_property
    def embedding(self) -> np.ndarray:
        return as_stored(self.encoding.embedding)

    @cached_property
    def windows(self) -> Windows:
        return pool_windows(self.encoder, self.encoding)

    @property
    def people(self) -> list[Observation]:
        """In the order of their numbers."""
        return [o for o in self.observations if o.concept == PERSON.id]

    @cached_property
    def people_embeddings(self) -> np.ndarray:
        """Read this only after the people have been found."""
        boxes = [person.box for person in self.people if person.box]
        if not boxes:
            return np.zeros((0, self.encoder.width), np.float32)
        masks = torch.from_numpy(box_masks(boxes, self.encoder.grid)).to(self.encoding.tokens)
        return as_stored(self.encoder.pool(self.encoding.tokens, masks))

    def reading(self, picture: Picture) -> Reading:
        return Reading(
            picture, tuple(self.observations), self.embedding, self.people_embeddings, self.heat, self.larger
        )


class Extractor(Protocol):
    model: str  # its name and version, for provenance

    def observe(self, sight: Sight) -> list[Observation]: ...


def as_stored(vectors: torch.Tensor) -> np.ndarray:
    """Rounded as a library keeps them, so that classifying again later gives the same numbers."""
    return vectors.half().float().cpu().numpy()
