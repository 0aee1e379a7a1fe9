"""Turns a corpus into weighted `associated_with` edges. docs/text-edges.md has the method."""

import csv
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from emile.extractors.text.cleaner import Cleaner
from emile.extractors.text.selection import Placed, select
from emile.extractors.text.similarity import Similarities, train
from emile.loaders.corpus import Passage, read_passages
from emile.ontology.drafts import drafted
from emile.ontology.errors import InputError
from emile.ontology.values import Edge, Kind, Relation
from emile.ontology.vocabulary import Vocabulary

SYMBOLS_A_SUBJECT = 12
KIN_A_SYMBOL = 5
LARGE_CORPUS = 500  # useful passages; from here on, one passing mention is too little for an edge
QUOTE_MARGIN = 100  # characters

Pair = tuple[str, str]


@dataclass
class Support:
    """What the corpus says of one pair."""

    passages: int = 0
    readings: int = 0  # passages count several times where they speak of art
    best: tuple[tuple[int, int], Passage, int, int] | None = None  # its rank, and where the two names start


@dataclass(frozen=True)
class Associations:
    """All that was learned, before the strongest pairs are picked."""

    similarities: Similarities
    support: dict[Pair, Support]
    symbols: frozenset[str]
    passages: int

    def edges(self, corpus: str, quotes: bool) -> list[Edge]:
        """A figure or scene's strongest symbols, and a symbol's nearest kin, each pair once."""
        least = 2 if self.passages >= LARGE_CORPUS else 1
        weights = {pair: self._weight(*pair) for pair, support in self.support.items() if support.readings >= least}
        ranked: dict[str, list[Pair]] = defaultdict(list)
        for source, target in sorted(weights, key=lambda pair: (-weights[pair], pair)):
            for owner in (source, target) if source in self.symbols else (source,):
                ranked[owner].append((source, target))
        kept = {
            pair
            for owner, pairs in ranked.items()
            for pair in pairs[: KIN_A_SYMBOL if owner in self.symbols else SYMBOLS_A_SUBJECT]
        }
        return [
            Edge(
                source=pair[0],
                relation=Relation.ASSOCIATED_WITH,
                target=pair[1],
                weight=weights[pair],
                corpus=corpus,
                passages=self.support[pair].passages,
                quote=_quote(self.support[pair]) if quotes else "",
            )
            for pair in sorted(kept, key=lambda pair: (pair[0], -weights[pair], pair[1]))
        ]

    def _weight(self, source: str, target: str) -> float:
        weight = self.similarities.between(source, target)
        if source in self.symbols:
            weight = (weight + self.similarities.between(target, source)) / 2
        return max(round(weight, 3), 0.001)


def _warn(error: InputError) -> None:
    logging.getLogger(__name__).warning("skipped %s", error)


def learn_edges(
    paths: Sequence[Path],
    vocabulary: Vocabulary,
    corpus: str,
    seed: int = 0,
    quotes: bool = True,
    on_error: Callable[[InputError], None] = _warn,
) -> list[Edge]:
    """The edges of the text files and folders in `paths`, named for `corpus`. One seed gives one result."""
    return learn(read_passages(paths, on_error), vocabulary, seed).edges(corpus, quotes)


def learn(passages: Iterable[Passage], vocabulary: Vocabulary, seed: int = 0) -> Associations:
    """Uses the vocabulary's names, but none of its attribute or cue edges."""
    symbols = frozenset(symbol.id for symbol in vocabulary.of_kind(Kind.SYMBOL))
    support: dict[Pair, Support] = defaultdict(Support)
    training: list[list[str]] = []
    useful = 0
    for cleaned in Cleaner(vocabulary).clean(passages):
        if runs := select(cleaned, symbols):
            useful += 1
            training += [[id_ for id_, _ in run] for run in runs]
            _count(cleaned.passage, runs, symbols, support)
    return Associations(train(training, symbols, seed), dict(support), symbols, useful)


def _count(passage: Passage, runs: list[list[Placed]], symbols: frozenset[str], support: dict[Pair, Support]) -> None:
    readings: Counter[Pair] = Counter()
    closest: dict[Pair, tuple[int, int]] = {}
    for run in runs:
        pairs = set()
        for (source, here), (target, there) in product(run, run):
            if target in symbols and (source not in symbols or source < target):
                pairs.add((source, target))
                known = closest.get((source, target))
                if not known or abs(here - there) < known[1] - known[0]:
                    closest[source, target] = min(here, there), max(here, there)
        readings.update(pairs)
    for pair, (start, end) in closest.items():
        found, rank = support[pair], (readings[pair], start - end)
        found.passages += 1
        found.readings += readings[pair]
        if not found.best or rank > found.best[0]:
            found.best = rank, passage, start, end


def _quote(support: Support) -> str:
    """In quotation marks, which also keep a spreadsheet from running it as a formula."""
    if not support.best:
        return ""
    _, passage, first, last = support.best
    text = passage.text
    start = text.rfind(" ", 0, max(first - QUOTE_MARGIN, 0)) + 1
    cut = text.find(" ", last + QUOTE_MARGIN)
    words = f"{'…' if start else ''}{text[start:] if cut < 0 else text[start:cut] + '…'}"
    return f"“{words}” ({passage.source.name})"


def write_edges(edges: Iterable[Edge], path: Path) -> None:
    """Write the table that a pack's `associations` folder holds. An interrupted write leaves the old one whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafted(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(("source", "target", "similarity", "passages", "quote"))
            table.writerows((edge.source, edge.target, edge.weight, edge.passages, edge.quote) for edge in edges)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error
