"""Chooses what a caption says of a work: which claims, how surely, and of whom."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from emile.kg.findings import Sighting, people
from emile.ontology.phrases import Use
from emile.ontology.values import Box, Claim, Kind
from emile.ontology.wording import DRAWING, Wording, Words

POSSIBLE, PROBABLE = 0.4, 0.65  # the confidences from which a guess is worth saying, and is "probably" so
# A caption is read as fact, so it asks more of a symbol than that it is asserted.
CLEAR, CLEAR_IF_USUAL = 0.9, 0.75
CLEAR_PERSON = 0.8
LEFT, RIGHT = 0.4, 0.6  # of the picture's width
MOST_GUESSES = 2


class Guess(NamedTuple):
    words: Words
    probable: bool


@dataclass
class Someone:
    """A figure with a name, or a person known only by their looks, and what was seen on them."""

    words: Words
    side: str = ""
    borne: list[Words] = field(default_factory=list)

    def having(self, *uses: Use) -> list[Words]:
        return [words for words in self.borne if words.use in uses]


@dataclass
class Facts:
    """All lists have the most telling first."""

    scene: Words | None = None  # or the narrowest grouping, if no scene is sure
    scene_guess: Guess | None = None
    figures: list[Someone] = field(default_factory=list)
    figure_guesses: list[Guess] = field(default_factory=list)
    strangers: list[Someone] = field(default_factory=list)  # only where nobody has a name
    heads: int = 0  # people in the chief picture, if any of them is clear
    things: list[Words] = field(default_factory=list)  # on nobody
    setting: Words | None = None
    scenery: list[Words] = field(default_factory=list)
    usual: frozenset[str] = frozenset()  # the attributes and cues of what is sure
    classes: list[Words] = field(default_factory=list)  # of the whole work
    class_guesses: list[Guess] = field(default_factory=list)
    drawing: Words | None = None
    parts: list[Words] = field(default_factory=list)
    cut_out: int = 0
    classed: list[list[Words]] = field(default_factory=list)  # the sure classes of each figure, in order


def gather(wording: Wording, claims: Sequence[Claim], seen: Sequence[Sighting]) -> Facts:
    """`claims` has the likeliest first."""
    facts = Facts()
    claims = [c for c in claims if c.concept in wording.vocabulary and wording[c.concept].use != Use.UNSAID]
    _add_classes(facts, wording, claims, seen)
    _add_subjects(facts, wording, claims)
    _add_symbols(facts, wording, claims, [s for s in seen if s.view == 0 and s.asserted])
    return facts


def _guess(wording: Wording, claim: Claim) -> Guess:
    return Guess(wording[claim.concept], claim.confidence >= PROBABLE)


def _add_subjects(facts: Facts, wording: Wording, claims: Sequence[Claim]) -> None:
    vocabulary = wording.vocabulary
    scenes = [c for c in claims if c.kind == Kind.SCENE]
    # Of a portrait or a view of a known place, a weak guess at a subject is not worth making.
    least = PROBABLE if any(words.use in {Use.KIND, Use.PLACE} for words in facts.classes) else POSSIBLE
    narrow = [c for c in scenes if c.concept not in vocabulary.groupings]
    best = next((c for c in narrow if c.confidence >= least), None)
    sure = [c.concept for c in scenes if c.asserted]
    if best and not best.asserted:
        facts.scene_guess = _guess(wording, best)
        sure = [id_ for id_ in sure if id_ in vocabulary.ancestors(best.concept)] or sure
    if sure:
        narrowest = max(sure, key=lambda id_: (id_ not in vocabulary.groupings, len(vocabulary.ancestors(id_))))
        facts.scene = wording[narrowest]
        if narrowest not in vocabulary.groupings:
            facts.scene_guess = None
    figures = [c for c in claims if c.kind == Kind.FIGURE]
    facts.figures = [Someone(wording[c.concept]) for c in figures if c.asserted]
    named = _covered(filter(None, (facts.scene, facts.scene_guess and facts.scene_guess.words)))
    least = PROBABLE if facts.figures or facts.scene or facts.scene_guess else least
    guesses = [c for c in figures if not c.asserted and c.confidence >= least and c.concept not in named]
    probable = [c for c in guesses if c.confidence >= PROBABLE]
    facts.figure_guesses = [_guess(wording, c) for c in (probable or guesses)[:MOST_GUESSES]]


def _add_classes(facts: Facts, wording: Wording, claims: Sequence[Claim], seen: Sequence[Sighting]) -> None:
    of_figures = {s.concept.group for s in seen if s.of_figure}
    classes = [c for c in claims if c.kind == Kind.FACET and wording[c.concept].concept.group not in of_figures]
    facts.classes = [wording[c.concept] for c in classes if c.asserted]
    answered = {words.concept.group for words in facts.classes}
    for claim in classes:
        # One of several rivals is not worth saying unless it is likelier than all the rest together.
        if (facet := wording[claim.concept].concept.group) not in answered and claim.confidence > 0.5:
            answered.add(facet)
            facts.class_guesses.append(_guess(wording, claim))
    facts.drawing = next((words for words in facts.classes if words.concept.group == DRAWING), None)
    facts.parts = [wording[c.concept] for c in claims if c.kind == Kind.PART and c.asserted]
    page = [p for p in people(seen) if p.seen.view == 0 and p.seen.asserted]
    facts.cut_out = sum(p.region is not None for p in page)
    said = ([wording[s.concept.id] for s in p.classes if s.asserted] for p in page)
    facts.classed = [[words for words in its if words.use != Use.UNSAID] for its in said]
    # A picture that is itself one cut-out has the classes of a figure.
    if not page and (own := [words for words in facts.classes if wording.is_of_figures(words)]):
        facts.classed, facts.classes = [own], [words for words in facts.classes if words not in own]
    facts.class_guesses = [
        g for g in facts.class_guesses if g.words.use == Use.SOMEONE or not wording.is_of_figures(g.words)
    ]


def _add_symbols(facts: Facts, wording: Wording, claims: Sequence[Claim], seen: Sequence[Sighting]) -> None:
    subjects = [*filter(None, [facts.scene]), *(figure.words for figure in facts.figures)]
    usual = facts.usual = frozenset().union(*(words.usual for words in subjects))
    clear = [
        wording[c.concept]
        for c in claims
        if c.asserted
        and (c.kind == Kind.POSE or (c.kind == Kind.SYMBOL and c.confidence >= _least(c.concept in usual)))
    ]
    bodies = {s.person: box for s in seen if s.concept.kind == Kind.PERSON and (box := s.box)}
    facts.heads = len(bodies) * any(s.concept.kind == Kind.PERSON and s.confidence >= CLEAR_PERSON for s in seen)
    on = _borne([w for w in clear if w.concept.group not in wording.vocabulary.families.scenery], seen, bodies)
    hidden = _covered((*subjects, *clear))
    if facts.figures:
        _place_figures(facts, claims, bodies, on, hidden)
    elif not (facts.scene or facts.cut_out):
        _describe_strangers(facts, wording, clear, bodies, on, hidden)
    hidden |= {words.id for someone in (*facts.figures, *facts.strangers) for words in someone.borne}
    hidden |= _covered(guess.words for guess in facts.figure_guesses)
    rest = [words for words in clear if words.id not in hidden]
    rest.sort(key=lambda words: words.id not in usual)
    facts.setting = next((words for words in rest if words.use == Use.SETTING and words.link), None)
    facts.things = [w for w in rest if w.use == Use.THING]
    facts.scenery = [w for w in rest if w.use == Use.SETTING and w is not facts.setting]


def _least(usual: bool) -> float:
    return CLEAR_IF_USUAL if usual else CLEAR


def _covered(said: Iterable[Words]) -> set[str]:
    return {id_ for words in said for id_ in words.covers}


def _borne(
    clear: Sequence[Words], seen: Sequence[Sighting], bodies: dict[int | None, Box]
) -> dict[int | None, list[Words]]:
    """What is on each person. A thing that lies as much on somebody else, or is too large to hold, is on nobody."""
    rank = {words.id: place for place, words in enumerate(clear)}
    on: dict[int | None, set[str]] = {person: set() for person in bodies}
    for s in seen:
        if s.concept.id in rank and s.person in bodies and (box := s.box):
            own = bodies[s.person].shared_area(box)
            rivals = (body for person, body in bodies.items() if person != s.person)
            if s.concept.kind == Kind.POSE or (
                s.confidence >= CLEAR_IF_USUAL
                and own >= box.area / 2
                and (clear[rank[s.concept.id]].use != Use.THING or box.area <= bodies[s.person].area / 2)
                and all(body.shared_area(box) < 0.75 * own for body in rivals)
            ):
                on[s.person].add(s.concept.id)
    return {person: [clear[place] for place in sorted(map(rank.__getitem__, ids))] for person, ids in on.items()}


def _place_figures(
    facts: Facts, claims: Sequence[Claim], bodies: dict[int | None, Box], on: dict[int | None, list[Words]],
    hidden: set[str],
) -> None:  # fmt: skip
    """A name goes to a person who looks like the figure and has one of its attributes, or to the only person."""
    boxes = {c.concept: c.box for c in claims}
    alone = len(bodies) == len(facts.figures) == 1 and not (facts.scene or facts.scene_guess or facts.figure_guesses)
    owners = Counter(symbol for figure in facts.figures for symbol in figure.words.usual)
    for figure in facts.figures:
        for person, box in bodies.items():
            own = [words for words in on[person] if words.id in figure.words.usual]
            if alone or (box == boxes[figure.words.id] and any(owners[words.id] == 1 for words in own)):
                # A box round a mother and her child holds the attributes of both.
                if any(owners[words.id] and words not in own for words in on[person]):
                    own = [words for words in own if owners[words.id] == 1]
                borne = [w for w in on[person] if w in own or w.use == Use.MANNER or (alone and w.use == Use.WORN)]
                figure.borne = _without_repeats(w for w in borne if w.id not in hidden)
                figure.side = _side(box) if len(bodies) > 1 else ""


def _describe_strangers(
    facts: Facts, wording: Wording, clear: Sequence[Words], bodies: dict[int | None, Box],
    on: dict[int | None, list[Words]], hidden: set[str],
) -> None:  # fmt: skip
    """Each kind of person once. One who is in no box may be the same as one who is, and then goes unsaid."""
    for looks in (words for words in clear if words.use == Use.SOMEONE and words.id not in hidden):
        bearers = [person for person, borne in on.items() if looks in borne]
        own = [p for p in bearers if next(words for words in on[p] if words.use == Use.SOMEONE) is looks]
        if own:
            borne = _without_repeats(w for w in on[own[0]] if w.id not in hidden and wording.suits(w, looks))
            facts.strangers.append(Someone(looks, _side(bodies[own[0]]) if len(bodies) > 1 else "", borne))
        elif not bearers and (not facts.strangers or len(facts.strangers) < len(bodies)):
            facts.strangers.append(Someone(looks))


def _without_repeats(borne: Iterable[Words]) -> list[Words]:
    """One robe or one pose is enough, and a setting is on nobody."""
    kept: dict[str, Words] = {}
    for words in borne:
        if words.use not in {Use.SOMEONE, Use.SETTING}:
            kept.setdefault("" if words.use == Use.MANNER else words.phrase.rpartition(" ")[2], words)
    return list(kept.values())


def _side(box: Box) -> str:
    x = box.centre[0]
    return "on the left" if x < LEFT else "on the right" if x > RIGHT else ""
