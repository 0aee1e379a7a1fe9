"""The vocabulary with its learned weights: the edges that scoring sums over."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from pathlib import Path
from typing import NamedTuple, Self

from emile.ontology.packs import CHRISTIAN, GROUPED, PHRASES
from emile.ontology.settings import BUILT_IN, DEFAULT_PACK
from emile.ontology.values import Channel, Concept, Kind, Relation
from emile.ontology.vocabulary import Vocabulary

SHIPPED_WEIGHTS = CHRISTIAN / "weights.json"
EXPECTED = 0.5  # an attribute or cue of at least this weight is missed when it is not seen

Learned = Mapping[str, Sequence[Concept]]  # what each trained model can report, by the model's digest


class Link(NamedTuple):
    """A way in which a cue bears on a figure or scene, as the vocabulary has it, before any learning."""

    cue: str
    target: str
    channel: Channel
    reason: str
    weight: float


class Support(NamedTuple):
    """A link in log-odds."""

    cue: str
    target: str
    channel: Channel
    reason: str
    weight: float  # times the strength of the cue
    near: float  # more, where the cue belongs to a person who looks like the target
    absence: float  # where the cue is not seen at all


@dataclass(frozen=True)
class Weights:
    """What `emile train head` learns.

    A gain scales all links of one sort, so it also serves concepts that no training picture shows.
    An offset corrects one link or one prior.
    """

    gains: Mapping[str, float] = field(default_factory=dict)  # by "kind reason"
    offsets: Mapping[str, float] = field(default_factory=dict)  # by "target reason cue", or "target prior"
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by kind
    made_by: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text("utf-8")))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self), indent=1, sort_keys=True) + "\n", "utf-8")


@dataclass(frozen=True)
class Knowledge:
    vocabulary: Vocabulary
    weights: Weights
    version: str

    @classmethod
    def load(
        cls, own: Path | None = None, namespace: str = "", also: Iterable[Path] = (), learned: Learned | None = None,
        base: str = DEFAULT_PACK,
    ) -> Self:  # fmt: skip
        """`own` is a library's vocabulary folder. A change there, in `also` or in `learned` changes the version."""
        concepts = [replace(c, iri=namespace + c.id) for its in (learned or {}).values() for c in its]
        vocabulary = Vocabulary.load(own, namespace, concepts, base)
        shipped = [path for folder in vocabulary.folders if folder.parent == BUILT_IN for path in folder.rglob("*")]
        digest = hashlib.sha256()
        for path in (*sorted(shipped), *sorted(own.rglob("[!.~]*") if own else ()), *also):
            if path.is_file() and path.stem.casefold() != PHRASES:  # wording changes no claim
                digest.update(path.name.encode(errors="replace") + path.read_bytes())
        digest.update("".join(learned or ()).encode())
        return cls(vocabulary, Weights.read(vocabulary.files(SHIPPED_WEIGHTS.name)[-1]), digest.hexdigest()[:12])

    def prior(self, id_: str) -> float:
        """The log-odds of a figure or scene before any evidence; 0 for other concepts."""
        gain = self.weights.gains.get(f"{self.vocabulary[id_].kind} prior", 0.0)
        return round(gain + self.weights.offsets.get(f"{id_} prior", 0.0), 4)

    @cached_property
    def supports(self) -> list[Support]:
        gains, offsets = self.weights.gains, self.weights.offsets
        supports = []
        for cue, target, channel, reason, weight in links(self.vocabulary):
            kind = self.vocabulary[target].kind
            learned = gains.get(f"{kind} {reason}", 0.0) * weight + offsets.get(f"{target} {reason} {cue}", 0.0)
            learned *= learned * weight > 0  # learning may silence what the vocabulary says, but not reverse it
            near = gains.get(f"{kind} near", 0.0) * weight if reason in {"attribute", "dress", "looks"} else 0.0
            expected = reason in {"attribute", "cue"} and weight >= EXPECTED
            absence = -gains.get(f"{kind} missing", 0.0) * weight if expected else 0.0
            numbers = [round(number, 4) for number in (learned, near, absence)]
            if any(numbers):
                supports.append(Support(cue, target, channel, reason, *numbers))
        return supports


def links(vocabulary: Vocabulary) -> Iterator[Link]:
    for subject in (*vocabulary.subjects(Kind.FIGURE), *vocabulary.subjects(Kind.SCENE)):
        yield Link(subject.id, subject.id, Channel.WHOLE, "classifier", 1.0)
        yield Link(subject.id, subject.id, Channel.CATALOGUE, "catalogue", 1.0)
    yield from _figure_links(vocabulary)
    yield from _scene_links(vocabulary)
    yield from _text_links(vocabulary)


def _figure_links(vocabulary: Vocabulary) -> Iterator[Link]:
    figures = [figure.id for figure in vocabulary.subjects(Kind.FIGURE)]
    has = {id_: vocabulary.dress(id_) | dict(vocabulary.targets(id_, Relation.HAS_ATTRIBUTE)) for id_ in figures}
    owners = Counter(symbol for attributes in has.values() for symbol in attributes)
    reasons = dict.fromkeys(vocabulary.families.worn, "dress") | dict.fromkeys(vocabulary.families.bodily, "looks")
    for figure, attributes in has.items():
        yield Link(figure, figure, Channel.PERSON, "person", 1.0)
        for symbol, weight in attributes.items():
            reason = reasons.get(vocabulary[symbol].group, "attribute")
            yield Link(symbol, figure, Channel.SEEN, reason, weight * _telling(owners[symbol], len(figures)))


def _scene_links(vocabulary: Vocabulary) -> Iterator[Link]:
    for scene in vocabulary.subjects(Kind.SCENE):
        for cue, weight in vocabulary.targets(scene.id, Relation.HAS_CUE).items():
            kind = vocabulary[cue].kind
            yield Link(cue, scene.id, Channel.SEEN, "cue" if kind == Kind.SYMBOL else kind.value, weight)
        for figure, share in vocabulary.targets(scene.id, Relation.HAS_PARTICIPANT).items():
            yield Link(figure, scene.id, Channel.PERSON, "participant", share)
            yield Link(scene.id, figure, Channel.CONCLUDED, "scene", share)


def _text_links(vocabulary: Vocabulary) -> Iterator[Link]:
    strongest: dict[tuple[str, str], float] = {}
    for edge in vocabulary.edges:
        if edge.relation == Relation.ASSOCIATED_WITH:
            for cue, target in ((edge.source, edge.target), (edge.target, edge.source)):
                is_subject = vocabulary[target].kind in {Kind.FIGURE, Kind.SCENE} and target not in vocabulary.groupings
                if is_subject and vocabulary[cue].kind == Kind.SYMBOL:
                    attested = edge.weight * (edge.passages + 1) / (edge.passages + 2)
                    strongest[cue, target] = max(strongest.get((cue, target), 0.0), attested)
    owners = Counter(cue for cue, _ in strongest)
    among = sum(concept.kind not in GROUPED for concept in vocabulary.concepts.values())  # a new facet moves no score
    idle = {*vocabulary.families.bodily, *vocabulary.families.scenery}  # that a story has an old man in it says nothing
    for (cue, target), weight in strongest.items():
        if vocabulary[cue].group not in idle:
            yield Link(cue, target, Channel.SEEN, "text", weight * _telling(owners[cue], among))


def _telling(owners: int, among: int) -> float:
    """Keys tell more than a book, because fewer figures hold them."""
    return 1 - log(owners) / log(among + 1)
