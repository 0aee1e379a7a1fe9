"""How to read one work: who, by which attributes, what they mean, which scene, and why not the runner-up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from emile.explanation import GUESSES, HINTED, REASONS_AGAINST, REASONS_FOR, WORTH_A_GUESS, WORTH_COMPARING, Explanation
from emile.kg.captions import Captioner
from emile.kg.findings import Person
from emile.ontology.values import Channel, Claim, Decision, Kind, Relation
from emile.queries import explaining
from emile.web.images import Source
from emile.web.views.cards import Term, artwork_url, term
from emile.web.views.plates import Plate, best_sightings, heat_mark, person_mark, plates

USUAL, MOST_MISSED = 0.5, 4  # the weight from which an attribute that was not found is named, and how many are

Standing = Literal["sure", "guess", "rejected"]


@dataclass(frozen=True)
class Reason:
    """One term of the score. `weight` is in log-odds: above 0 it speaks for the claim."""

    text: str
    weight: float
    lights: list[str]


@dataclass(frozen=True)
class Sign:
    """An attribute of a figure, or a cue of a scene, that the work shows or may show."""

    concept: Term
    sure: bool
    meaning: str
    crop: str | None
    lights: list[str]


@dataclass(frozen=True)
class Finding:
    """A claim with its evidence. `source` is pixels, catalogue (that too was used) or review (a person decided).

    `catalogued` says whether the catalogue names the concept itself. `phrase` is its label for running text.
    """

    concept: Term
    phrase: str
    standing: Standing
    source: str
    catalogued: bool
    confidence: float
    pixels_confidence: float
    decision: Decision | None
    description: str
    meaning: str
    crop: str | None
    lights: list[str]
    signs: list[Sign]
    missed: list[Term]
    reasons: list[Reason]


@dataclass(frozen=True)
class RunnerUp:
    concept: Term
    phrase: str
    confidence: float
    why_not: str


@dataclass(frozen=True)
class Subjects:
    """The figures or the scenes: those that are sure, then the best guesses, then those that a person rejected."""

    findings: list[Finding]
    runner_up: RunnerUp | None
    notes: list[str]


@dataclass(frozen=True)
class Trait:
    """A facet's class of one person."""

    concept: Term
    sure: bool
    confidence: float


@dataclass(frozen=True)
class Individual:
    """A person who was cut out or classed. `number` is their place in the reading order."""

    number: int
    grade: str
    traits: list[Trait]
    crop: str | None
    lights: list[str]


@dataclass(frozen=True)
class Lesson:
    """An artwork, read. `alt` and `wall_label` are written from its claims.

    `figures` and `scenes` are null where the vocabulary has none.
    """

    id: str
    url: str
    title: str
    artist: str
    date: str
    collection: str
    subjects: list[str]
    fields: Mapping[str, str]
    alt: str
    wall_label: str
    plates: list[Plate]
    figures: Subjects | None
    scenes: Subjects | None
    symbols: list[Finding]
    poses: list[Finding]
    facets: list[Finding]
    parts: list[Finding]
    people: list[Individual]


_captioner = lru_cache(maxsize=8)(Captioner)  # it remembers how each concept is worded


class Teacher:
    def __init__(self, work: Explanation, source: Source) -> None:
        self._work, self._source = work, source
        self._vocabulary = work.explainer.knowledge.vocabulary
        self._claims = {claim.concept: claim for claim in work.concluded}
        self._seen, self._captioner = work.seen, _captioner(self._vocabulary)
        self._boxed = best_sightings(self._seen)

    def lesson(self) -> Lesson:
        work, entry = self._work, self._work.artwork
        caption = self._captioner.of(work.concluded, work.seen)
        facets = [claim for its in work.facets.values() for claim in [c for c in its if c.asserted] or its[:1]]
        return Lesson(
            entry.id, artwork_url(entry.id), entry.title or work.file or entry.id, entry.artist, entry.date,
            entry.collection, list(entry.subjects), entry.fields, caption.alt, caption.label, self.plates(),
            self._subjects(Kind.FIGURE), self._subjects(Kind.SCENE), self._shown(Kind.SYMBOL), self._shown(Kind.POSE),
            [self.finding(claim) for claim in facets if claim.confidence], self._shown(Kind.PART, least=0),
            [self._individual(number, person) for number, person in work.numbered_people],
        )  # fmt: skip

    def plates(self) -> list[Plate]:
        return plates(self._work, self._source)

    def finding(self, claim: Claim) -> Finding:
        id_, concept = claim.concept, self._vocabulary[claim.concept]
        decision = self._work.decisions.get(id_)
        pro, contra = self._work.reasons(id_)
        terms = (*pro[:REASONS_FOR], *contra[:REASONS_AGAINST])
        stated = [o for o in self._work.explainer.observations if o.channel == Channel.CATALOGUE]
        usual = self._usual(id_)
        signs = [self._sign(cue, id_) for cue in usual if self._is_hinted(cue)]
        missed = [cue for cue, weight in usual.items() if weight >= USUAL and not self._is_hinted(cue)]
        if claim.kind == Kind.FIGURE:
            lights = self._people_at(claim) or self._heat(id_)
            crop = self._source(self._work.views[0].picture, claim.box) if claim.box else None
        else:
            lights, crop = self._heat(id_) or self._area(id_), self._crop(id_)
        return Finding(
            term(concept), self._phrase(id_), "sure" if claim.asserted else "rejected" if decision else "guess",
            claim.source, any(o.concept == id_ for o in stated),
            claim.confidence, claim.pixels_confidence, decision, concept.description,
            self._meaning(id_), crop, lights, sorted(signs, key=lambda sign: not sign.sure),
            [term(self._vocabulary[cue]) for cue in missed[:MOST_MISSED]],
            [Reason(t.sentence, round(t.value, 2), self._lights(id_, t)) for t in terms if t.sentence],
        )  # fmt: skip

    def _subjects(self, kind: Kind) -> Subjects | None:
        if not self._vocabulary.of_kind(kind):
            return None
        work, claims = self._work, self._work.of_kind(kind)
        sure = [claim for claim in claims if claim.asserted]
        open_ = [claim for claim in claims if not claim.asserted and claim.source != "review"]
        guesses = [claim for claim in open_ if claim.confidence >= WORTH_A_GUESS][:GUESSES]
        rejected = [claim for claim in claims if claim.concept in work.decisions and not claim.asserted]
        runner_up = None
        if (ahead := sure or guesses[:1]) and (kind == Kind.SCENE or len(ahead) == 1):
            first = ahead[0]
            second = next((claim for claim in open_ if self._are_rivals(first, claim)), None)
            if second and first.confidence >= WORTH_COMPARING and first.source != "review":
                why = work.explainer.difference(first.concept, second.concept)
                concept = term(self._vocabulary[second.concept])
                runner_up = RunnerUp(concept, self._phrase(second.concept), second.confidence, why)
        notes = work.explainer.text_verdict() if kind == Kind.FIGURE and claims else []
        return Subjects([self.finding(claim) for claim in (*sure, *guesses, *rejected)], runner_up, notes)

    def _are_rivals(self, one: Claim, other: Claim) -> bool:
        """Figures who belong in a scene together are not."""
        casts = (self._vocabulary.targets(c.id, Relation.HAS_PARTICIPANT) for c in self._vocabulary.of_kind(Kind.SCENE))
        together = any(min(cast.get(one.concept, 0), cast.get(other.concept, 0)) >= USUAL for cast in casts)
        return one is not other and not together

    def _phrase(self, id_: str) -> str:
        words = self._captioner.wording[id_]
        return words.phrase if words.concept.kind in {Kind.FIGURE, Kind.SCENE, Kind.SYMBOL} else words.concept.label

    def _shown(self, kind: Kind, least: float = HINTED) -> list[Finding]:
        """The sure before the guessed, and things before looks, dress and setting."""
        claims = [
            c
            for c in self._work.of_kind(kind)
            if c.asserted or c.confidence > least or c.concept in self._work.decisions
        ]
        claims.sort(key=lambda claim: (not claim.asserted, self._is_backdrop(claim.concept)))
        return [self.finding(claim) for claim in claims]

    def _usual(self, subject: str) -> dict[str, float]:
        """The symbols by which a figure or scene is known, the most telling first."""
        vocabulary = self._vocabulary
        usual = vocabulary.dress(subject) | {
            cue: weight
            for relation in (Relation.HAS_ATTRIBUTE, Relation.HAS_CUE)
            for cue, weight in vocabulary.targets(subject, relation).items()
        }
        symbols = [cue for cue, weight in usual.items() if weight > 0 and vocabulary[cue].kind == Kind.SYMBOL]
        return {cue: usual[cue] for cue in sorted(symbols, key=lambda cue: (self._is_backdrop(cue), -usual[cue]))}

    def _is_backdrop(self, concept: str) -> bool:
        return self._vocabulary[concept].group in self._vocabulary.families.backdrop

    def _is_hinted(self, symbol: str) -> bool:
        claim = self._claims.get(symbol)
        return claim is not None and (claim.asserted or claim.confidence > HINTED)

    def _sign(self, symbol: str, subject: str) -> Sign:
        own = (m.text for m in self._vocabulary.meanings if m.symbol == symbol and m.concept == subject)
        here = self._work.meaning(symbol)
        otherwise = here.text if here and here.concept else self._meaning(symbol)
        meaning = next(own, "" if self._is_backdrop(symbol) else otherwise)
        concept = term(self._vocabulary[symbol])
        return Sign(concept, self._claims[symbol].asserted, meaning, self._crop(symbol), self._area(symbol))

    def _meaning(self, symbol: str) -> str:
        if (meaning := self._work.meaning(symbol)) is None:
            return ""
        context = f" ({meaning.context})" if meaning.context else ""
        return f"{'stands' if meaning.concept else 'can stand'} for {meaning.text}{context}"

    def _individual(self, number: int, person: Person) -> Individual:
        seen, region = person.seen, person.region
        return Individual(
            number, region.grade if region else "",
            [Trait(term(s.concept), s.asserted, s.confidence) for s in person.classes],
            self._source(self._work.views[seen.view].picture, seen.box) if seen.box else None,
            [person_mark(seen.view, seen.person)],
        )  # fmt: skip

    def _crop(self, concept: str) -> str | None:
        seen = self._boxed.get(concept)
        return self._source(self._work.views[seen.view].picture, seen.box) if seen and seen.box else None

    def _lights(self, subject: str, reason: explaining.Term) -> list[str]:
        if reason.reason in {"classifier", "scene"}:
            return self._heat(reason.cue)
        if reason.reason in {"person", "participant"}:
            return list(self._likest(reason.cue))
        if reason.reason in {"catalogue", "missing"}:
            return []
        return [*self._area(reason.cue), *(self._likest(subject) if reason.reason == "near" else ())]

    def _area(self, concept: str) -> list[str]:
        """A layout is a matter of where the people stand."""
        if self._vocabulary[concept].kind == Kind.LAYOUT:
            return [person_mark(s.view, s.person) for s in self._seen if s.concept.kind == Kind.PERSON and s.asserted]
        return [concept] if concept in self._boxed and self._vocabulary[concept].kind != Kind.FACET else []

    def _heat(self, concept: str) -> list[str]:
        return [heat_mark(concept)] if any(concept in reading.heat for reading in self._work.readings) else []

    def _people_at(self, claim: Claim) -> list[str]:
        there = (s for s in self._seen if s.concept.kind == Kind.PERSON and s.view == 0 and s.box == claim.box)
        return [person_mark(0, s.person) for s in there if claim.box]

    def _likest(self, figure: str) -> Iterator[str]:
        for view, reading in enumerate(self._work.readings):
            alike = [o for o in reading.observations if o.concept == figure and o.channel == Channel.PERSON]
            if alike:
                yield person_mark(view, max(alike, key=lambda o: o.confidence).person)
