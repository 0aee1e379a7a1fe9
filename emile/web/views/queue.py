"""The claims that most need a person's word, and the decisions that can be undone."""

from dataclasses import dataclass

import numpy as np

from emile.kg.artworks import get_claims
from emile.ontology.values import Kind
from emile.web.desks import Desk
from emile.web.holdings import REVIEW, Holdings
from emile.web.views.cards import Card, Term, cards, term

LEAST, MOST = 0.15, 0.95  # the confidences between which a claim is worth a look
RECENT = 5
SUBJECTS = (Kind.FIGURE, Kind.SCENE)


@dataclass(frozen=True)
class Question:
    """A claim to accept or reject. `sure_works` is how many works are asserted to show its concept."""

    work: Card
    concept: Term
    confidence: float
    sure_works: int


@dataclass(frozen=True)
class Queue:
    waiting: int
    questions: list[Question]


@dataclass(frozen=True)
class Verdict:
    """A decision that holds. Its number undoes it."""

    number: int
    work: Card
    concept: Term
    accepted: bool
    who: str


def queue(desk: Desk, kind: Kind | None, concept: str, artwork: str, skip: int, limit: int) -> Queue:
    """Figures and scenes, unless a kind, a concept or an artwork is named.

    A claim is the more useful the nearer its odds are to even, and the fewer works are known to show its concept.
    """
    holdings = desk.holdings
    vocabulary, counts = holdings.vocabulary, holdings.counts
    if artwork:
        id_ = desk.artwork_id(artwork)
        claims = [c for c in get_claims(desk.store, id_) if c.source != "review" and c.confidence >= LEAST]
        every = [(id_, c.concept, c.confidence) for c in claims if c.concept not in vocabulary.groupings]
        every.sort(key=lambda one: (vocabulary[one[1]].kind not in SUBJECTS, abs(one[2] - 0.5)))
        waiting, chosen = len(every), every[skip : skip + limit]
    else:
        kinds = [kind] if kind else SUBJECTS
        concepts = [vocabulary.one(concept)] if concept else [c for its in kinds for c in vocabulary.subjects(its)]
        waiting, chosen = _most_useful(holdings, [c.id for c in concepts], skip, limit)
    works = {card.id: card for card in cards(desk.store, vocabulary, [id_ for id_, *_ in chosen])}
    asked = [Question(works[id_], term(vocabulary[c]), p, counts.get(c, 0)) for id_, c, p in chosen if id_ in works]
    return Queue(waiting, asked)


def recent(desk: Desk, who: str) -> list[Verdict]:
    """The latest first."""
    vocabulary = desk.knowledge.vocabulary
    rows = desk.store.rows(
        "SELECT number, artwork, concept, accepted FROM decision WHERE undone IS NULL AND who = ? "
        "ORDER BY number DESC LIMIT ?",
        *(who, RECENT),
    )
    works = {card.id: card for card in cards(desk.store, vocabulary, [row[1] for row in rows])}
    return [
        Verdict(number, works[id_], term(vocabulary[concept]), bool(accepted), who)
        for number, id_, concept, accepted in rows
        if concept in vocabulary and id_ in works
    ]


def _most_useful(holdings: Holdings, ids: list[str], skip: int, limit: int) -> tuple[int, list[tuple[str, str, float]]]:
    pieces = [np.zeros((4, 0))]
    for place, id_ in enumerate(ids):
        claims = holdings.postings.of(id_)
        open_ = np.flatnonzero((claims.confidence >= LEAST) & (claims.confidence <= MOST) & (claims.source != REVIEW))
        open_ = open_[holdings.pictured[claims.works[open_]]]
        chance = claims.confidence[open_]
        worth = (1 + (1 + holdings.counts.get(id_, 0)) ** -0.5) * (1 if holdings.is_telling(id_) else 0.5)
        pieces.append(
            np.stack([claims.works[open_], np.full(len(open_), place), chance, chance * (1 - chance) * worth])
        )
    works, places, chances, uses = np.concatenate(pieces, axis=1)
    best = np.argsort(-uses, kind="stable")[skip : skip + limit]
    return len(uses), [(holdings.postings.ids[int(works[n])], ids[int(places[n])], float(chances[n])) for n in best]
