"""Finds works by the concepts that they show, and by artist and date."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from emile.kg.postings import Postings
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.errors import UsageError
from emile.ontology.names import fold
from emile.ontology.values import Kind, Relation
from emile.ontology.vocabulary import Vocabulary
from emile.queries.limits import checked_limit

COLUMNS = ["artwork", "file", "title", "artist", "date", "score", "asserted", "matched"]
MOST_PARTS = 12  # of a text that is read as concepts
ABOVE_ZERO = 1e-6  # a claim that a person rejected has confidence 0, and never matches
LAST_YEAR = 9999

# "and" and "with" in the vocabulary's languages.
_JOINT = re.compile(
    r"\s*[,;]\s*(?:(?:and|with)\s+)?|\s+(?:and|with|&|\+|et|cum|e|con|avec|und|mit|y|com|en|met)\s+", re.I
)
_NOTATION = re.compile(r"\d\d?|\d\d[A-Z]{1,2}(?:[\d(].*)?")


@dataclass(frozen=True)
class Filters:
    """What a work must be besides. Years are inclusive, and a work passes if any year of its dating does."""

    artist: str = ""  # each word of it begins a word of the name, whatever the order, case and accents
    earliest: int | None = None
    latest: int | None = None
    least: float | None = None  # the least confidence; giving one lets candidates match as well as asserted claims

    def __post_init__(self) -> None:
        for year in (self.earliest, self.latest):
            if year is not None and abs(year) > LAST_YEAR:
                raise UsageError(f"{year} is not a year")
        if self.earliest is not None and self.latest is not None and self.earliest > self.latest:
            raise UsageError(f"the dates run backwards, from {self.earliest} to {self.latest}")
        if self.least is not None and not 0 <= self.least <= 1:
            raise UsageError(f"a confidence is between 0 and 1, not {self.least}")


def by_concepts(
    store: Store,
    postings: Postings,
    vocabulary: Vocabulary,
    groups: Sequence[Sequence[str]],
    filters: Filters,
    limit: int,
) -> pd.DataFrame:
    """`COLUMNS` of the works that match every group, by any concept in it or a narrower one; the surest first."""
    checked_limit(limit)
    # A work matches as surely as its weakest group does.
    scores, sure = passing(postings, filters) * float(bool(groups)), postings.alive.copy()
    matches: dict[str, np.ndarray] = {}
    for group in groups:
        best, asserted = np.zeros_like(scores), np.zeros_like(sure)
        for concept in _with_narrower(vocabulary, group):
            claims = postings.of(concept)
            counted = claims.asserted if filters.least is None else claims.confidence >= max(filters.least, ABOVE_ZERO)
            works = matches[concept] = claims.works[counted]
            best[works] = np.maximum(best[works], claims.confidence[counted])
            asserted[works] |= claims.asserted[counted]
        scores, sure = np.minimum(scores, best), sure & asserted
    numbers = postings.best(scores, limit)
    matched: dict[int, list[str]] = {number: [] for number in numbers}
    for concept, works in sorted(matches.items()):
        for number in works[np.isin(works, numbers)].tolist():
            matched[number].append(concept)
    described = {
        row[0]: row
        for row in store.rows(
            "SELECT id, (SELECT name FROM artwork_picture WHERE artwork = id ORDER BY position LIMIT 1), "
            f"nullif(title, ''), nullif(artist, ''), nullif(date, '') FROM artwork WHERE id {IN_LIST}",
            among(postings.ids[number] for number in numbers),
        )
    }
    rows = [
        (*described[postings.ids[n]], float(scores[n]), bool(sure[n]), matched[n])
        for n in numbers
        if postings.ids[n] in described  # or else it was removed a moment ago
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def passing(postings: Postings, filters: Filters) -> np.ndarray:
    """By work number, whether it passes the artist and date filters. The least confidence concerns only claims."""
    passes = postings.alive.copy()
    if filters.artist.strip():
        called = set(artists_called(postings.artists, filters.artist))
        passes &= np.array([name in called for name in postings.artists])[postings.artist]
    if filters.earliest is not None:
        passes &= np.fmax(postings.earliest, postings.latest) >= filters.earliest
    if filters.latest is not None:
        passes &= np.fmin(postings.earliest, postings.latest) <= filters.latest
    return passes


def matching(postings: Postings, filters: Filters) -> list[str]:
    """The ids of the works that pass."""
    return sorted(postings.ids[number] for number in np.flatnonzero(passing(postings, filters)))


def artists_called(names: Iterable[str], text: str) -> list[str]:
    """Those of the library's spellings of artists that `text` names."""
    starts = re.findall(r"\w+", fold(text))

    def is_called(name: str) -> bool:
        words = re.findall(r"\w+", fold(name))
        return bool(starts) and all(any(word.startswith(start) for word in words) for start in starts)

    return sorted(filter(is_called, names))


def parse(vocabulary: Vocabulary, text: str) -> list[list[str]] | None:
    """The text as groups of concept ids, or None if it is free words. An ambiguous name gives all that it could be."""
    text = text.strip().strip(",;").strip()
    joints = [joint.span() for joint in _JOINT.finditer(" ".join(text.split()))]
    if len(joints) >= MOST_PARTS:
        return None
    text = " ".join(text.split())
    starts, ends = [0, *(end for _, end in joints)], [*(start for start, _ in joints), len(text)]

    @cache
    def groups_from(first: int) -> list[list[str]] | None:
        """The longest name goes first, so that "Virgin and Child" stays whole."""
        if first == len(starts):
            return []
        for last in reversed(range(first, len(ends))):
            group = _named(vocabulary, text[starts[first] : ends[last]])
            if group and (rest := groups_from(last + 1)) is not None:
                return [group, *rest]
        return None

    if (groups := groups_from(0)) is None:
        for part in (text[start:end] for start, end in zip(starts, ends, strict=True)):
            if not part.isdecimal() and _NOTATION.fullmatch(part) and not _named(vocabulary, part):
                raise UsageError(
                    f"no concept has the Iconclass code {part} or a narrower one{_broader(vocabulary, part)}"
                )
    return groups


def _named(vocabulary: Vocabulary, text: str) -> list[str]:
    if _NOTATION.fullmatch(code := _notation(text)):
        ids = [c.id for c in vocabulary.concepts.values() if _notation(c.iconclass).startswith(code)]
    else:
        found = vocabulary.find(text) or vocabulary.find(re.sub(r"(?i)s$", "", text))  # irregular plurals are names
        ids = [concept.id for concept in found]
    types = set(_with_narrower(vocabulary, [id_ for id_ in ids if vocabulary[id_].kind == Kind.TYPE]))
    figures = [edge.source for edge in vocabulary.edges if edge.relation == Relation.HAS_TYPE and edge.target in types]
    return sorted({*ids, *figures} - types)


def _notation(text: str) -> str:
    """Without spaces or a key such as (+3). "11H(...)" stands for any name in the brackets."""
    return re.sub(r"\(\+\w*\)$|(?<=\()(?:\.\.\.|…)\)$", "", text.upper().replace(" ", ""))


def _broader(vocabulary: Vocabulary, code: str) -> str:
    above = [
        c for c in vocabulary.concepts.values() if c.iconclass and _notation(code).startswith(_notation(c.iconclass))
    ]
    closest = max(above, key=lambda concept: len(concept.iconclass), default=None)
    return f"; the nearest above it is {closest.iconclass} ({closest.label})" if closest else ""


def _with_narrower(vocabulary: Vocabulary, ids: Iterable[str]) -> list[str]:
    return sorted({each for id_ in ids for each in (id_, *vocabulary.narrower(id_))})
