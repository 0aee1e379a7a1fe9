"""The works that pass a search and its filters, with the count that each further filter would leave."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from emile.ontology.errors import UsageError
from emile.ontology.values import Kind
from emile.queries.search import parse
from emile.queries.similar import nearest
from emile.searching import words_vector
from emile.web.desks import Desk
from emile.web.holdings import Holdings
from emile.web.views.cards import Card, Term, address, cards, group_label, heading, term

PAGE = 60
MOST_CHOICES = 150  # of one filter; an artist beyond them is found by searching
MOST_BY_LOOK = 120

Order = Literal["best", "date", "title", "artist", "newest"]


@dataclass(frozen=True)
class Selection:
    """The address of a view of the collection."""

    q: str = ""
    look: bool = False  # compare the words with the pictures themselves
    concept: list[str] = field(default_factory=list)
    artist: str = ""
    century: int = 0
    years: str = ""
    sort: Order = "best"
    page: int = 1

    def url(self, **changes: Any) -> str:
        """That of the first page, unless a page is among the changes."""
        wanted, usual = vars(self) | {"page": 1} | changes, vars(Selection())
        return address("/", **{name: value for name, value in wanted.items() if value != usual[name]})


@dataclass(frozen=True)
class Choice:
    """A value of a filter. Following `url` switches it on or, if it is chosen, off."""

    value: str
    label: str
    count: int
    chosen: bool
    url: str


@dataclass(frozen=True)
class Filter:
    """`name` is a kind of concept, a facet's name, `artist`, `century` or `years`."""

    name: str
    label: str
    choices: list[Choice]


@dataclass(frozen=True)
class Collection:
    """One page of works. `named` has the concepts that the search was understood to name."""

    total: int
    held: int
    page: int
    pages: int
    works: list[Card]
    filters: list[Filter]
    named: list[Term]


def collection(desk: Desk, asked: Selection) -> Collection:
    holdings = desk.holdings
    vocabulary, postings = holdings.vocabulary, holdings.postings
    asked = replace(asked, concept=list(dict.fromkeys(vocabulary.one(name).id for name in asked.concept)))
    groups = _named(holdings, asked.q) if asked.q.strip() and not asked.look else []
    score = _searched(desk, holdings, asked, groups)
    passing = postings.alive & (score > 0)
    for sureness in (holdings.sureness([concept]) for concept in asked.concept):
        passing, score = passing & (sureness > 0), score + sureness
    if asked.years:
        first, last = _years(asked.years)
        passing &= (holdings.years >= first) & (holdings.years <= last)
    by_artist = passing
    if asked.artist:
        number = holdings.artist_called(asked.artist)
        by_artist = holdings.artists == number
        asked = replace(asked, artist=postings.artists[number] if number else asked.artist)
    in_century = holdings.centuries == asked.century if asked.century else passing
    found = passing & by_artist & in_century
    numbers = np.flatnonzero(found)
    pages = max(-(-len(numbers) // PAGE), 1)
    page = min(asked.page, pages)
    ranked = numbers[np.argsort(_order(holdings, asked, score)[numbers], kind="stable")]
    # One artist or century takes the place of another, so each is counted as if none were chosen.
    artists = _tally(holdings.artists[passing & in_century])
    centuries = sorted(_tally(holdings.centuries[passing & by_artist]))
    figures, scenes, symbols, *others = _concept_filters(holdings, asked, found)
    filters = [
        figures,
        scenes,
        symbols,
        _one_of(asked, "artist", [(postings.artists[code], count) for code, count in artists], str),
        _one_of(asked, "century", centuries, _century),
        _one_of(asked, "years", [(asked.years, len(numbers))] if asked.years else [], lambda s: s.replace("-", "–")),
        *others,
    ]
    return Collection(
        len(numbers), int(postings.alive.sum()), page, pages,
        cards(desk.store, vocabulary, holdings.ids(ranked[(page - 1) * PAGE : page * PAGE])),
        [one for one in filters if one.choices], [term(vocabulary[id_]) for group in groups for id_ in group],
    )  # fmt: skip


def _named(holdings: Holdings, text: str) -> list[list[str]]:
    try:
        return parse(holdings.vocabulary, text) or []
    except UsageError:
        if holdings.called(text).any():  # an accession number, though it looks like an Iconclass code
            return []
        raise


def _searched(desk: Desk, holdings: Holdings, asked: Selection, groups: list[list[str]]) -> np.ndarray:
    """Above 0 for the works that match. One that is known to show what is named comes before one that only says so."""
    if not asked.q.strip():
        return np.ones(holdings.size)
    if asked.look:
        score, numbers = np.zeros(holdings.size), holdings.postings.numbers
        encoder = desk.shelf.encoder
        found = nearest(desk.store, encoder, words_vector(asked.q, encoder), MOST_BY_LOOK)
        alike = [numbers[id_] for id_ in found["artwork"] if id_ in numbers]
        score[alike] = np.arange(len(alike), 0, -1)
        return score
    narrower = holdings.vocabulary.narrower
    shown = [holdings.sureness({each for id_ in group for each in (id_, *narrower(id_))}) for group in groups]
    return 0.25 * holdings.called(asked.q) + (np.min(shown, axis=0) if shown else 0)


def _order(holdings: Holdings, asked: Selection, score: np.ndarray) -> np.ndarray:
    match asked.sort:
        case "date":
            return holdings.years
        case "title":
            return holdings.title_ranks
        case "artist":
            return holdings.artist_ranks
        case "newest":
            return -np.arange(holdings.size)
    return -score if asked.q.strip() or asked.concept else -holdings.to_read


def _concept_filters(holdings: Holdings, asked: Selection, found: np.ndarray) -> list[Filter]:
    vocabulary = holdings.vocabulary
    counts = dict.fromkeys(asked.concept, 0) | holdings.postings.counts(found)
    ids = [id_ for id_ in counts if id_ in asked.concept or (id_ in vocabulary and id_ not in vocabulary.groupings)]
    kinds = (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL, Kind.POSE, Kind.PART)
    of_kind = {kind: Filter(kind, heading(vocabulary, kind), []) for kind in kinds}
    of_facet: dict[str, Filter] = {}
    for id_ in sorted(ids, key=lambda id_: (id_ not in asked.concept, not holdings.is_telling(id_), -counts[id_], id_)):
        concept, chosen = vocabulary[id_], id_ in asked.concept
        name = concept.group or concept.kind
        home = of_kind.get(concept.kind) or of_facet.setdefault(name, Filter(name, group_label(name), []))
        if len(home.choices) < MOST_CHOICES:
            others = [other for other in asked.concept if other != id_] if chosen else [*asked.concept, id_]
            home.choices.append(Choice(id_, concept.label, counts[id_], chosen, asked.url(concept=others)))
    return [*of_kind.values(), *(of_facet[name] for name in sorted(of_facet))]


def _tally(codes: np.ndarray) -> list[tuple[int, int]]:
    """The commonest codes but 0, with their counts."""
    counts = np.bincount(codes, minlength=1)
    counts[0] = 0
    commonest = np.argsort(-counts, kind="stable")[:MOST_CHOICES]
    return [(int(code), int(counts[code])) for code in commonest if counts[code]]


def _one_of(asked: Selection, name: str, counts: list[tuple[Any, int]], label: Callable[[Any], str]) -> Filter:
    chosen, unset = getattr(asked, name), getattr(Selection(), name)
    found = dict(counts) if not chosen or chosen in dict(counts) else {chosen: 0} | dict(counts)
    choices = [
        Choice(
            str(value), label(value), count, value == chosen, asked.url(**{name: unset if value == chosen else value})
        )
        for value, count in found.items()
    ]
    return Filter(name, name.capitalize(), choices)


def _century(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')} century"


def _years(text: str) -> tuple[int, int]:
    if not (span := re.fullmatch(r"(-?\d{1,5})-(-?\d{1,5})", text)):
        raise UsageError(f"write the years as 1451-1500, not {text!r}")
    return int(span[1]), int(span[2])
