"""The frozen values that pass between the layers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import log1p
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

if TYPE_CHECKING:
    import numpy as np

EVEN_ODDS = 3e-3  # of a figure or scene that the classifier has no view on
SUREST = 0.9999


class Kind(StrEnum):
    """What a concept is."""

    FIGURE = "figure"
    SCENE = "scene"
    SYMBOL = "symbol"
    POSE = "pose"
    TYPE = "type"  # a kind of figure with its dress: bishop, Franciscan
    LAYOUT = "layout"  # how many people there are, and where they stand
    PERSON = "person"
    FACET = "facet"  # a class of a facet: `genre.portrait`, whose group is `genre`
    PART = "part"  # of a drawing: `duck.wing`, whose group is `duck`


class Relation(StrEnum):
    """How the vocabulary joins two concepts."""

    BROADER = "broader"
    HAS_TYPE = "has_type"
    HAS_ATTRIBUTE = "has_attribute"
    HAS_CUE = "has_cue"
    HAS_PARTICIPANT = "has_participant"
    ASSOCIATED_WITH = "associated_with"


class Channel(StrEnum):
    """In what sense an observation bears on its concept. Scoring weighs each sense apart."""

    WHOLE = "whole"  # the whole picture looks like this figure or scene
    PERSON = "person"  # one person in it looks like this figure
    SEEN = "seen"  # this symbol, person, pose or layout is there
    CATALOGUE = "catalogue"  # a title or subject field names it
    CONCLUDED = "concluded"  # not observed: a scene's probability, as evidence for its figures


class Effort(StrEnum):
    """How hard an ingest looks, from least to most."""

    FAST = "fast"
    STANDARD = "standard"
    THOROUGH = "thorough"

    @property
    def rank(self) -> int:
        return list(Effort).index(self)


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle, in fractions of the upright picture."""

    x0: float
    y0: float
    x1: float
    y1: float

    def __post_init__(self) -> None:
        if not (0 <= self.x0 < self.x1 <= 1 and 0 <= self.y0 < self.y1 <= 1):
            raise ValueError(f"{self} is empty or leaves the picture")

    @classmethod
    def clipped(cls, x0: float, y0: float, x1: float, y1: float) -> Self:
        """The part of a rectangle that lies in the picture, rounded, and at least a sliver."""
        left, top = (round(min(max(float(edge), 0.0), 0.999), 4) for edge in (x0, y0))
        right, bottom = min(max(float(x1), left + 0.001), 1.0), min(max(float(y1), top + 0.001), 1.0)
        return cls(left, top, round(right, 4), round(bottom, 4))

    @property
    def xyxy(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def area(self) -> float:
        return (self.x1 - self.x0) * (self.y1 - self.y0)

    def shared_area(self, other: "Box") -> float:
        width = min(self.x1, other.x1) - max(self.x0, other.x0)
        height = min(self.y1, other.y1) - max(self.y0, other.y0)
        return max(width, 0.0) * max(height, 0.0)

    def iou(self, other: "Box") -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)

    def grown(self, share: float) -> "Box":
        """The box with a margin of this share of its size on every side."""
        dx, dy = share * (self.x1 - self.x0), share * (self.y1 - self.y0)
        return Box.clipped(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def pixels(self, size_wh: tuple[int, int]) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in a picture of this size; at least one pixel each way."""
        width, height = size_wh
        left, top = int(self.x0 * width), int(self.y0 * height)
        return left, top, max(round(self.x1 * width), left + 1), max(round(self.y1 * height), top + 1)


@dataclass(frozen=True, slots=True)
class Concept:
    """A figure, scene, symbol, pose or type of a vocabulary."""

    id: str
    kind: Kind
    label: str
    iri: str
    description: str = ""
    iconclass: str = ""
    group: str = ""  # a symbol's family (animal, dress), a layout's rule, a class's facet, or a part's category
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by language code
    several: bool = False  # of a facet's class: it may hold together with others of its facet

    @property
    def key(self) -> str:
        """The id without its facet or category."""
        return self.id.rpartition(".")[2]

    @property
    def all_names(self) -> tuple[str, ...]:
        return (self.label, *(name for names in self.names.values() for name in names))

    @property
    def iconclass_iri(self) -> str:
        return f"http://iconclass.org/{quote(self.iconclass, safe='')}" if self.iconclass else ""


@dataclass(frozen=True, slots=True)
class Edge:
    """A weighted statement of the vocabulary. One learned from texts also has a corpus and a count of passages."""

    source: str
    relation: Relation
    target: str
    weight: float = 1.0
    corpus: str = ""
    passages: int = 0
    quote: str = ""


@dataclass(frozen=True, slots=True)
class Meaning:
    """What a symbol stands for in one context; `concept` is the figure or scene of that context, if any."""

    symbol: str
    text: str
    context: str = ""
    concept: str = ""


@dataclass(frozen=True, slots=True)
class Observation:
    """That an extractor saw a concept in a picture, or read it in a catalogue record."""

    concept: str
    channel: Channel
    extractor: str
    model: str
    confidence: float
    box: Box | None = None
    person: int | None = None  # the number of the person that it is, or belongs to
    asserted: bool = False  # sure enough to state as a fact
    detail: str = ""  # JSON pose landmarks, a `Region` as JSON, or the words of the catalogue

    def __post_init__(self) -> None:
        if not 0 <= self.confidence <= 1:
            raise ValueError(f"confidence {self.confidence} of {self.concept} is not between 0 and 1")

    @property
    def strength(self) -> float:
        """What scoring multiplies by an edge's weight. It is 0 for what was not observed."""
        if self.channel == Channel.WHOLE:  # in log-odds, like the sum that it enters
            confidence = min(self.confidence, SUREST)
            return round(log1p(confidence / (1 - confidence) / EVEN_ODDS), 6)
        if self.channel == Channel.CATALOGUE:  # a name that two saints share must not prove both
            return round(self.confidence**2, 4)
        return self.confidence


@dataclass(frozen=True, slots=True)
class Picture:
    """An image, known by the hash of its bytes, and how it was looked at."""

    id: str
    width: int
    height: int
    encoder: str
    effort: Effort
    extractors: str  # the versions of all that needed its pixels
    caption: str = ""  # embedded in the file


@dataclass(frozen=True)
class Reading:
    """All that the extractors made of one picture."""

    picture: Picture
    observations: tuple[Observation, ...]
    embedding: "np.ndarray"
    people: "np.ndarray"  # an embedding for each person, by number
    heat: Mapping[str, "np.ndarray"] = field(default_factory=dict)  # square maps from 0 to 1, by figure or scene
    larger: "np.ndarray | None" = None  # the embedding by the larger encoder, at the thorough effort


@dataclass(frozen=True, slots=True)
class Decision:
    """A person's word on whether an artwork shows a concept."""

    artwork: str
    concept: str
    accepted: bool
    who: str
    when: str  # ISO 8601
    note: str = ""


@dataclass(frozen=True, slots=True)
class Artwork:
    """A work as its catalogue describes it. Its pictures are kept apart."""

    id: str
    title: str = ""
    artist: str = ""
    date: str = ""  # as written
    earliest: int | None = None  # years
    latest: int | None = None
    collection: str = ""
    subjects: tuple[str, ...] = ()  # keywords and Iconclass notations
    fields: Mapping[str, str] = field(default_factory=dict)  # the catalogue's other columns


@dataclass(frozen=True, slots=True)
class Claim:
    """The concluded probability that an artwork shows a figure, scene, symbol or pose."""

    concept: str
    kind: Kind
    confidence: float
    pixels_confidence: float  # from the pictures alone
    asserted: bool
    source: str  # pixels, catalogue (it used the catalogue too) or review (a person decided)
    box: Box | None = None  # the person who carries the name, where the evidence ties it to one
