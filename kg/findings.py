"""What was seen in a work's pictures, once people's decisions have had their say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from emile.kg.artworks import get_decisions
from emile.kg.pictures import cells_box
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.regions import PARTS, SEGMENT, Region
from emile.ontology.values import Box, Claim, Concept, Kind
from emile.ontology.vocabulary import Vocabulary


class Sighting(NamedTuple):
    """An observation of a symbol, person, pose, layout, facet's class or part."""

    concept: Concept
    view: int  # the picture's place among the work's; 0 is the chief one
    extractor: str
    confidence: float
    asserted: bool
    person: int | None
    cells: tuple[float | None, ...]  # of its box
    shape: str  # its region as JSON, if it has one
    ruled_out: bool = False  # a person rejected it, or accepted a rival

    @property
    def box(self) -> Box | None:
        return None if self.cells[0] is None else Box(*self.cells)  # type: ignore[arg-type]

    @property
    def region(self) -> Region | None:
        return Region.from_json(self.shape) if self.shape else None

    @property
    def of_figure(self) -> bool:
        """Whether it is a facet's word on one person, not on the whole picture."""
        return self.concept.kind == Kind.FACET and self.person is not None


class Person(NamedTuple):
    """A figure that was cut out, or that a facet has classed."""

    seen: Sighting
    region: Region | None
    classes: list[Sighting]  # as `leading` gives them


def kind_and_concept(concept: Concept) -> tuple[str, str]:
    """As tables have them: a facet's name and its class's key, or else the kind and the id."""
    return (concept.group, concept.key) if concept.kind == Kind.FACET else (concept.kind.value, concept.id)


def likely_claims(store: Store, artwork: str, least: float) -> list[Claim]:
    """Those that are asserted or reach the confidence `least`, the likeliest first. Most of a work's are neither."""
    return [
        Claim(row[0], Kind(row[1]), row[2], row[3], bool(row[4]), row[5], cells_box(row[6:]))
        for row in store.rows(
            "SELECT concept, kind, confidence, pixels_confidence, asserted, source, x0, y0, x1, y1 FROM claim "
            "WHERE artwork = ? AND (asserted OR confidence >= ?) ORDER BY confidence DESC, concept",
            artwork,
            least,
        )
    ]


def get_seen(store: Store, vocabulary: Vocabulary, artwork: str) -> list[Sighting]:
    return seen_in(store, vocabulary, [artwork])[artwork]


def seen_in(store: Store, vocabulary: Vocabulary, artworks: Sequence[str]) -> dict[str, list[Sighting]]:
    """By artwork, picture by picture. What was said of a concept since deleted is left out."""
    concepts = vocabulary.concepts
    seen: dict[str, list[Sighting]] = {id_: [] for id_ in artworks}
    for row in store.rows(
        "SELECT artwork, concept, position, extractor, confidence, asserted, person, x0, y0, x1, y1, "
        f"iif(extractor IN ('{SEGMENT}', '{PARTS}'), detail, '') FROM artwork_picture JOIN observation USING (picture) "
        f"WHERE artwork {IN_LIST} AND channel = 'seen' ORDER BY artwork, position, number",
        among(artworks),
    ):
        if concept := concepts.get(row[1]):
            seen[row[0]].append(Sighting(concept, row[2], row[3], row[4], bool(row[5]), row[6], row[7:11], row[11]))
    decided: dict[str, dict[str, bool]] = defaultdict(dict)
    for decision in get_decisions(store, artworks):
        if decision.concept in concepts:
            decided[decision.artwork][decision.concept] = decision.accepted
    return seen | {id_: _reviewed(vocabulary, seen[id_], its) for id_, its in decided.items()}


def _reviewed(vocabulary: Vocabulary, seen: Sequence[Sighting], decided: Mapping[str, bool]) -> list[Sighting]:
    accepted = [vocabulary[id_] for id_, holds in decided.items() if holds and vocabulary[id_].kind == Kind.FACET]
    meant = {concept.id: _meant(seen, concept) for concept in accepted}
    settled = {(concept.group, *whom) for concept in accepted if not concept.several for whom in meant[concept.id]}

    def review(s: Sighting) -> Sighting:
        id_, is_class = s.concept.id, s.concept.kind == Kind.FACET
        if decided.get(id_) and (not is_class or (s.view, s.person) in meant[id_]):
            return s._replace(asserted=True)
        if decided.get(id_) is False or (is_class and (s.concept.group, s.view, s.person) in settled):
            return s._replace(asserted=False, ruled_out=True)
        return s

    return list(map(review, seen))


def _meant(seen: Sequence[Sighting], accepted: Concept) -> set[tuple[int, int | None]]:
    """The pictures and people that an accepted class is about.

    A decision is about the work. That it shows a woman does not make all its figures women, only the likeliest.
    """
    facet = [s for s in seen if s.concept.kind == Kind.FACET and s.concept.group == accepted.group]
    classed = {(s.view, s.person) for s in facet}
    if len(classed) == 1 or not any(s.of_figure for s in facet):
        return classed
    own = sorted((s for s in facet if s.concept.id == accepted.id), key=lambda s: -s.confidence)
    return {(s.view, s.person) for s in [s for s in own if s.asserted] or own[:1]}


def leading(classes: Iterable[Sighting]) -> list[Sighting]:
    """For each facet, in order of name: its asserted classes, or else its best guess."""
    facets: dict[str, list[Sighting]] = defaultdict(list)
    for s in sorted(classes, key=lambda s: (s.concept.group, -s.confidence)):
        if not s.ruled_out:
            facets[s.concept.group].append(s)
    return [s for its in facets.values() for s in [s for s in its if s.asserted] or its[:1]]


def people(seen: Sequence[Sighting]) -> list[Person]:
    """Picture by picture, in reading order. Those that were not cut out go from left to right."""
    classes: dict[tuple[int, int | None], list[Sighting]] = defaultdict(list)
    for s in seen:
        if s.of_figure:
            classes[s.view, s.person].append(s)
    found = [
        Person(s, s.region, leading(classes[s.view, s.person]))
        for s in seen
        if s.concept.kind == Kind.PERSON and (s.shape or classes[s.view, s.person])
    ]
    return sorted(found, key=lambda p: (p.seen.view, (p.region and p.region.order) or 0, p.seen.cells[0] or 0))
