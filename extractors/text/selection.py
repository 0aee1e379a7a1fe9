"""Chooses what word2vec reads: the concepts of each passage, and again those near a word that speaks of art."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from emile.extractors.text.cleaner import MARK, Cleaned, stem

DEPICTING = frozenset(
    map(
        stem,
        ("attribute", "emblem", "symbol", "symbolic", "represented", "representation", "depicted", "holding",
         "bearing", "carrying", "hand", "art", "distinguished", "wears", "feet"),
    )
)  # fmt: skip
# Tokens each side of such a word, and how often that stretch is read. Tuned on Iconclass's attribute lists.
STRETCHES = ((12, 2), (5, 3))


class Placed(NamedTuple):
    """A concept, and where its name starts in the passage."""

    id: str
    offset: int


def select(cleaned: Cleaned, symbols: Container[str]) -> list[list[Placed]]:
    """Runs of concepts that each join a symbol to something else. The first, if any, is the whole passage."""
    concepts = [
        (at, Placed(token.removeprefix(MARK), cleaned.offsets[at]))
        for at, token in enumerate(cleaned.tokens)
        if token.startswith(MARK)
    ]
    ranges = [(0, len(cleaned.tokens))]
    for reach, times in STRETCHES:
        ranges += list(_stretches(cleaned.tokens, reach)) * times
    runs = ([placed for at, placed in concepts if start <= at < end] for start, end in ranges)
    return [run for run in runs if len({id_ for id_, _ in run}) > 1 and any(id_ in symbols for id_, _ in run)]


def _stretches(tokens: tuple[str, ...], reach: int) -> Iterator[tuple[int, int]]:
    """The ranges around the depicting words, joined where they touch."""
    start, end = 0, 0
    for at, token in enumerate(tokens):
        if token in DEPICTING:
            if at - reach > end:
                yield start, end
                start = at - reach
            end = at + reach + 1
    yield start, end
