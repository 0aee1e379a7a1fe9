"""The exact shape of a cut-out figure or of a drawing's part."""

import json
from dataclasses import asdict, dataclass
from typing import Self

from emile.ontology.values import Observation

SEGMENT, PARTS = "segment", "parts"  # the extractors whose observations hold one

Ring = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Region:
    outline: tuple[Ring, ...]  # a closed ring for each piece, in fractions of the upright picture
    touches: tuple[str, ...] = ()  # the ids of the parts beside a part
    order: int | None = None  # a figure's place in the page's reading order, from 1
    grade: str = ""  # how whole a figure is: whole, partial or fragment

    @classmethod
    def of(cls, observation: Observation) -> Self | None:
        if observation.extractor not in {SEGMENT, PARTS} or not observation.detail:
            return None
        return cls.from_json(observation.detail)

    @classmethod
    def from_json(cls, text: str) -> Self:
        cells = json.loads(text)
        rings = tuple(tuple((x, y) for x, y in ring) for ring in cells["outline"])
        return cls(rings, tuple(cells["touches"]), cells["order"], cells["grade"])

    def to_json(self) -> str:
        """For an observation's `detail`."""
        return json.dumps(asdict(self), separators=(",", ":"))
