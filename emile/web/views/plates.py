"""A work's pictures, with all that can be drawn on them.

Each thing drawn has a `mark`, and a sentence of the reading lists the marks that it `lights`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from emile.explanation import Explanation
from emile.extractors.postures import limbs
from emile.kg.findings import Sighting
from emile.kg.pictures import picture_path
from emile.ontology.regions import Ring
from emile.ontology.values import Box, Kind, Reading
from emile.web.images import Source, heat_image


@dataclass(frozen=True)
class Area:
    """A box, in fractions of the upright picture. One that is not `listed` shows only while it is lit."""

    mark: str
    concept: str
    kind: Kind
    label: str
    sure: bool
    listed: bool
    box: Box
    outline: Sequence[Ring]


@dataclass(frozen=True)
class Skeleton:
    """The limbs of one person, each as x0, y0, x1 and y1."""

    marks: list[str]
    limbs: list[tuple[float, float, float, float]]


@dataclass(frozen=True)
class Heat:
    """Where the classifier looked for a figure or scene. `image` is a PNG to stretch over the picture."""

    mark: str
    label: str
    image: str


@dataclass(frozen=True)
class Plate:
    """One picture. It is `lost` when its file has moved or changed since it was read."""

    picture: str
    name: str
    width: int
    height: int
    image: str
    lost: bool
    areas: list[Area]
    skeletons: list[Skeleton]
    heat: list[Heat]


def person_mark(view: int, person: int | None) -> str:
    return f"person:{view}:{person}"


def heat_mark(concept: str) -> str:
    return f"heat:{concept}"


def plates(work: Explanation, source: Source) -> list[Plate]:
    return [
        Plate(
            view.picture, view.name, reading.picture.width, reading.picture.height, source(view.picture, "medium"),
            picture_path(work.store, view.picture) is None,
            sorted(_areas(work, [s for s in work.seen if s.view == number]), key=lambda area: -area.box.area),
            _skeletons(reading), _heat(work, reading),
        )
        for number, (view, reading) in enumerate(zip(work.views, work.readings, strict=True))
    ]  # fmt: skip


def best_sightings(seen: Sequence[Sighting]) -> dict[str, Sighting]:
    """For each concept, the surest that has a box."""
    return {s.concept.id: s for s in sorted(seen, key=lambda s: (s.asserted, s.confidence)) if s.box}


def _areas(work: Explanation, seen: Sequence[Sighting]) -> Iterator[Area]:
    names = {claim.box: claim for claim in work.of_kind(Kind.FIGURE) if claim.box and claim.asserted}
    numbers = {(person.seen.view, person.seen.person): str(number) for number, person in work.numbered_people}
    for s in seen:
        if s.concept.kind == Kind.PERSON and (box := s.box):
            named, region = names.get(box) if s.view == 0 else None, s.region
            label = work.label(named.concept) if named else numbers.get((s.view, s.person), "")
            yield Area(
                person_mark(s.view, s.person), named.concept if named else s.concept.id,
                Kind.FIGURE if named else Kind.PERSON, label, bool(label), bool(label or s.asserted), box,
                region.outline if region else (),
            )  # fmt: skip
    vocabulary, best = work.explainer.knowledge.vocabulary, best_sightings(seen)
    broader = {(above, s.box) for id_, s in best.items() if s.asserted for above in vocabulary.ancestors(id_)}
    for id_, s in best.items():
        if s.concept.kind in {Kind.SYMBOL, Kind.PART, Kind.POSE} and (box := s.box):
            # A pose or a beard only repeats the person's box, and a bird the dove's.
            of_person = s.concept.kind == Kind.POSE or s.concept.group in vocabulary.families.bodily
            listed = not (of_person or (id_, box) in broader or s.ruled_out) and (s.asserted or bool(s.shape))
            outline = region.outline if (region := s.region) else ()
            yield Area(id_, id_, s.concept.kind, s.concept.label, s.asserted, listed, box, outline)


def _heat(work: Explanation, reading: Reading) -> list[Heat]:
    """The likeliest subject first."""
    ids = [claim.concept for claim in work.concluded if claim.concept in reading.heat]
    return [Heat(heat_mark(id_), work.label(id_), heat_image(reading.heat[id_])) for id_ in ids]


def _skeletons(reading: Reading) -> list[Skeleton]:
    poses: dict[str, list[str]] = {}  # by landmarks, since one person may hold several
    for o in reading.observations:
        if o.extractor == "pose" and o.detail:
            poses.setdefault(o.detail, []).append(o.concept)
    return [Skeleton(marks, clear) for landmarks, marks in poses.items() if (clear := limbs(landmarks))]
