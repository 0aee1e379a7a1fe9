"""Finds works by the concepts that they show, and by artist and date."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import pandas as pd

from emile.kg.engine import Cypher
from emile.ontology.errors import UsageError
from emile.ontology.names import fold
from emile.ontology.values import Kind, Relation
from emile.ontology.vocabulary import Vocabulary
from emile.queries.files import query_text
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
    graph: Cypher, vocabulary: Vocabulary, groups: Sequence[Sequence[str]], filters: Filters, limit: int
) -> pd.DataFrame:
    """`COLUMNS` of the works that match every group, by any concept in it or a narrower one; the surest first."""
    checked_limit(limit)
    wanted = [
        {"concept": concept, "part": part}
        for part, group in enumerate(groups)
        for concept in _with_narrower(vocabulary, group)
    ]
    condition, parameters = _condition(graph, filters)
    if not wanted:
        return pd.DataFrame(columns=COLUMNS)
    parameters |= {
        "wanted": wanted,
        "concepts": sorted({str(wish["concept"]) for wish in wanted}),
        "groups": len(groups),
        "least": max(float(filters.least or 0), ABOVE_ZERO),
        "candidates": filters.least is not None,
        "limit": limit,
    }
    text = query_text("search.cypher").replace("WHERE parts = $groups", f"WHERE parts = $groups AND {condition}")
    found = graph.run(text, parameters)
    return found.assign(matched=pd.Series([sorted(set(chain(*its))) for its in found["matched"]], dtype=object))


def matching(graph: Cypher, filters: Filters) -> list[str]:
    """The ids of the works that pass the artist and date filters. The least confidence concerns only claims."""
    condition, parameters = _condition(graph, filters)
    found = graph.run(f"MATCH (a:Artwork) WHERE {condition} RETURN a.id AS artwork", parameters)
    return sorted(found["artwork"])


def _condition(graph: Cypher, filters: Filters) -> tuple[str, dict[str, Any]]:
    """Cypher that holds for an artwork `a` that passes, and its parameters."""
    tests, parameters = ["true"], dict[str, Any]()
    if filters.artist.strip():
        parameters["artists"] = artists_called(graph, filters.artist)
        tests.append("a.artist IN $artists")
    if filters.earliest is not None:
        parameters["earliest"] = filters.earliest
        tests.append("coalesce(a.latest, a.earliest) >= $earliest")
    if filters.latest is not None:
        parameters["latest"] = filters.latest
        tests.append("coalesce(a.earliest, a.latest) <= $latest")
    return " AND ".join(tests), parameters


def artists_called(graph: Cypher, text: str) -> list[str]:
    """The library's spellings of the artists whom `text` names. Never empty: Ladybug cannot type an empty list."""
    starts = re.findall(r"\w+", fold(text))
    names = graph.run("MATCH (a:Artwork) WHERE a.artist IS NOT NULL RETURN DISTINCT a.artist AS artist")["artist"]

    def is_called(name: str) -> bool:
        words = re.findall(r"\w+", fold(name))
        return bool(starts) and all(any(word.startswith(start) for word in words) for start in starts)

    return sorted(filter(is_called, names)) or [""]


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
