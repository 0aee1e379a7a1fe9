"""Works that share symbols: the related works of an artwork page, and the branches of the graph."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from emile.ontology.values import Kind
from emile.web.desks import Desk
from emile.web.views.cards import Card, Term, cards, crops, term

PAIRS = 3  # for one related work
CONSIDERED, SYMBOLS_A_WORK, WORKS_A_SYMBOL, WORKS_A_BRANCH = 16, 4, 3, 8


@dataclass(frozen=True)
class Pair:
    """One symbol, as the two works show it."""

    concept: Term
    here: str
    there: str


@dataclass(frozen=True)
class Link:
    work: Card
    score: float
    reasons: str
    pairs: list[Pair]


@dataclass(frozen=True)
class Branch:
    """What grows from one node. `joins` are the artworks and symbols to join; `shown` has each work's symbols."""

    works: list[Card]
    symbols: list[Term]
    joins: list[tuple[str, str]]
    shown: dict[str, list[str]]


def links(desk: Desk, artwork: str, limit: int) -> list[Link]:
    store, vocabulary = desk.store, desk.knowledge.vocabulary
    rows = {row["artwork"]: row for row in desk.related(artwork, limit).to_dict("records")}
    shared = {id_ for row in rows.values() for id_ in row["shared"] if vocabulary[id_].kind == Kind.SYMBOL}
    details = {symbol: crops(store, [artwork, *rows], symbol) for symbol in shared}
    found = []
    for card in cards(store, vocabulary, list(rows)):
        row = rows[card.id]
        pairs = [
            Pair(term(vocabulary[symbol]), details[symbol][artwork], details[symbol][card.id])
            for symbol in row["shared"]
            if symbol in details and {artwork, card.id} <= details[symbol].keys()
        ]
        found.append(Link(card, row["score"], row["reasons"], pairs[:PAIRS]))
    return found


def from_artwork(desk: Desk, artwork: str) -> Branch:
    """Its closest works, spread over its symbols, so that no one symbol takes them all."""
    holdings = desk.holdings
    vocabulary = holdings.vocabulary
    taken: Counter[str] = Counter()
    joins: list[tuple[str, str]] = []
    for other, shared in desk.related(artwork, CONSIDERED)[["artwork", "shared"]].to_numpy().tolist():
        symbols = [id_ for id_ in shared if vocabulary[id_].kind == Kind.SYMBOL and taken[id_] < WORKS_A_SYMBOL]
        free = [id_ for id_ in symbols if id_ in taken or len(taken) < SYMBOLS_A_WORK]
        free.sort(key=lambda id_: not holdings.is_telling(id_))
        if free and len(joins) < WORKS_A_BRANCH:
            taken[free[0]] += 1
            joins.append((other, free[0]))
    return _branch(desk, [artwork], list(taken), [*((artwork, symbol) for symbol in taken), *joins])


def from_symbol(desk: Desk, symbol: str) -> Branch:
    """The works in whose pictures it is seen most surely."""
    holdings = desk.holdings
    ids = holdings.ids(holdings.examples(symbol)[:WORKS_A_BRANCH])
    return _branch(desk, [], [symbol], [(id_, symbol) for id_ in ids])


def start(desk: Desk) -> str | None:
    """The work with the most to read."""
    holdings = desk.holdings
    alive = np.flatnonzero(holdings.postings.alive)
    return holdings.ids([alive[holdings.to_read[alive].argmax()]])[0] if len(alive) else None


def _branch(desk: Desk, works: list[str], symbols: list[str], joins: list[tuple[str, str]]) -> Branch:
    store, vocabulary = desk.store, desk.knowledge.vocabulary
    ids = list(dict.fromkeys([*works, *(id_ for id_, _ in joins)]))
    symbols_of = "SELECT concept FROM claim WHERE artwork = ? AND +asserted AND kind = 'symbol'"
    shown = {id_: store.column(symbols_of, id_) for id_ in ids}
    return Branch(cards(store, vocabulary, ids), [term(vocabulary[id_]) for id_ in symbols], joins, shown)
