"""The categories that a parts model knows, and the concepts that they add to a library."""

from dataclasses import dataclass

from emile.ontology.values import Concept, Kind
from emile.ontology.wording import DRAWING


@dataclass(frozen=True)
class Subject:
    """A category as the model learned it. Part numbers count from 1; 0 is the background."""

    key: str
    label: str
    group: str
    parts: dict[str, str]  # labels by key
    filled: bool  # its parts are areas; if not, they are strokes
    sketchified: bool  # it was learned from photographs

    @property
    def id(self) -> str:
        return f"{DRAWING}.{self.key}"

    @property
    def part_ids(self) -> list[str]:
        return [f"{self.key}.{part}" for part in self.parts]

    @property
    def mirrors(self) -> bool:
        """Whether its mirror image has the same labels."""
        return not any({"left", "right", "l", "r"} & set(part.split("_")) for part in self.parts)

    @property
    def concepts(self) -> list[Concept]:
        labels = zip(self.part_ids, self.parts.values(), strict=True)
        parts = [Concept(id_, Kind.PART, label, "", group=self.key) for id_, label in labels]
        return [Concept(self.id, Kind.FACET, self.label, "", group=DRAWING), *parts]
