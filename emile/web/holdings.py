"""One state of the library as arrays by work number: what the pages filter, count and sort by."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from emile.kg.postings import SOURCES, Postings
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.names import fold, name_words
from emile.ontology.values import Kind

CATALOGUE, REVIEW = SOURCES.index("catalogue"), SOURCES.index("review")
_TO_READ = {Kind.SCENE: 3.0, Kind.FIGURE: 1.5, Kind.SYMBOL: 1.0}
_folded = lru_cache(maxsize=200_000)(fold)  # artists' names, which each new state asks for again


class Holdings:
    """It never changes, so threads can share it. `earlier` saves reading the words of works that are as they were."""

    def __init__(self, store: Store, knowledge: Knowledge, postings: Postings, earlier: "Holdings | None") -> None:
        self.postings, self.vocabulary, self.version = postings, knowledge.vocabulary, knowledge.version
        self.size = len(postings.ids)
        self._examples: dict[str, np.ndarray] = {}
        self._words, self.pictured, since = [""] * self.size, np.zeros(self.size, bool), -1
        if earlier and store.passed_through(*earlier.postings.state):
            kept = earlier.size
            if postings.ids[:kept] == earlier.postings.ids:
                self._words[:kept], self.pictured[:kept] = earlier._words, earlier.pictured
                since = earlier.postings.state[0]
        for id_, title, artist, file in store.rows(
            "SELECT id, title, artist, (SELECT name FROM artwork_picture WHERE artwork = id ORDER BY position LIMIT 1) "
            "FROM artwork WHERE change > ?",
            since,
        ):
            if (number := postings.numbers.get(id_)) is not None:  # or else it came a moment after the postings
                self._words[number] = " " + " ".join(name_words(f"{title} {file or ''} {artist} {id_}"))
                self.pictured[number] = file is not None

    def ids(self, numbers: Iterable[int]) -> list[str]:
        return [self.postings.ids[number] for number in numbers]

    def called(self, text: str) -> np.ndarray:
        """The works in whose title, file name, artist or id each word of the text begins a word."""
        starts = [f" {word}" for word in dict.fromkeys(name_words(text))]
        numbers: Iterable[int] = range(self.size if starts else 0)
        for start in starts:
            numbers = [number for number in numbers if start in self._words[number]]
        found = np.zeros(self.size, bool)
        found[list(numbers)] = True
        return found

    def sureness(self, concepts: Iterable[str]) -> np.ndarray:
        """For each work, its surest asserted claim to any of these, or 0."""
        found = np.zeros(self.size)
        for claims in map(self.postings.of, concepts):
            works = claims.works[claims.asserted]
            found[works] = np.maximum(found[works], claims.confidence[claims.asserted])
        return found

    def examples(self, concept: str) -> np.ndarray:
        """The works that are asserted to show it, the clearest first: a symbol that is only listed can't be shown."""
        if concept not in self._examples:
            claims = self.postings.of(concept)
            listed = (claims.source == CATALOGUE) & (self.vocabulary[concept].kind == Kind.SYMBOL)
            clear = (claims.confidence - listed + 2 * self.pictured[claims.works])[claims.asserted]
            self._examples[concept] = claims.works[claims.asserted][np.argsort(-clear, kind="stable")]
        return self._examples[concept]

    def is_telling(self, concept: str) -> bool:
        """Whether it says more of a work than a beard, a sky or "New Testament" does."""
        found = self.vocabulary[concept]
        if found.kind == Kind.SYMBOL:
            return found.group not in self.vocabulary.families.backdrop
        return concept not in self.vocabulary.groupings

    @cached_property
    def counts(self) -> dict[str, int]:
        return {concept: count for concept, count in self.postings.counts().items() if concept in self.vocabulary}

    @cached_property
    def years(self) -> np.ndarray:
        """The middle of each work's date, from which the graph too takes its century. NaN where it is unknown."""
        return (self.postings.earliest + self.postings.latest) // 2

    @cached_property
    def centuries(self) -> np.ndarray:
        """0 where it is unknown, or before the first."""
        return ((np.nan_to_num(self.years) + 99) // 100).clip(0).astype(int)

    @cached_property
    def to_read(self) -> np.ndarray:
        """How much there is to read in each work's picture."""
        found = np.zeros(self.size)
        for concept in filter(self.is_telling, self.counts):
            if worth := _TO_READ.get(self.vocabulary[concept].kind):
                found[self.postings.asserted[concept]] += worth
        return np.where(self.pictured, found, -1)

    @cached_property
    def artists(self) -> np.ndarray:
        """The number of each work's artist. Spellings that differ only in case and accents take the commonest's."""
        names, own = self.postings.artists, self.postings.artist
        return np.array([self._artist_numbers[_folded(name)] for name in names])[own]

    def artist_called(self, name: str) -> int | None:
        return self._artist_numbers.get(_folded(name))

    @cached_property
    def _artist_numbers(self) -> dict[str, int]:
        works = np.bincount(self.postings.artist, minlength=len(self.postings.artists))
        numbers = {_folded(self.postings.artists[number]): int(number) for number in np.argsort(works, kind="stable")}
        return numbers | {"": 0}

    @cached_property
    def title_ranks(self) -> np.ndarray:
        return _ranks(self._words)

    @cached_property
    def artist_ranks(self) -> np.ndarray:
        """Works by no named artist come last."""
        return _ranks([_folded(name) or "\U0010ffff" for name in self.postings.artists])[self.postings.artist]


def _ranks(texts: list[str]) -> np.ndarray:
    ranks = np.zeros(len(texts), int)
    ranks[sorted(range(len(texts)), key=texts.__getitem__)] = np.arange(len(texts))
    return ranks
