"""For each concept, the works that claim it: what search, linking and the explorer rank and count by.

The arrays are a file under `index/`. Works that have changed since it was written are read from the record and laid
over it, so the answer is never out of date and a new picture costs milliseconds.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import nsmallest
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from emile.kg.staleness import stale
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.drafts import drafted

SOURCES = ("pixels", "catalogue", "review")
FILE_NAME = "postings-1.safetensors"
MOST_LAID_OVER = 300  # works; past this, every command would spend longer on them than one spends on saving
WORKS_PER_READ = 2000
_MILLION = 1_000_000  # confidences have six decimals


class Posting(NamedTuple):
    """The claims of one concept, candidates included."""

    works: np.ndarray  # by number
    confidence: np.ndarray
    asserted: np.ndarray
    source: np.ndarray  # an index into SOURCES


@dataclass(frozen=True)
class Postings:
    """One state of a library. It never changes, so threads can share it."""

    state: tuple[int, str] = (-1, "")
    ids: Sequence[str] = ()  # by number; a removed work keeps its number, and is not `alive`
    artists: Sequence[str] = ("",)
    # For each work: alive, the number of its artist, and its earliest and latest year.
    works: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))
    # For each concept, a row for each claim: the work's number, then confidence, source and asserted packed together.
    claims: Mapping[str, np.ndarray] = field(default_factory=dict)
    unsaved: int = 0  # works

    @cached_property
    def alive(self) -> np.ndarray:
        return self.works[:, 0] > 0

    @cached_property
    def artist(self) -> np.ndarray:
        return self.works[:, 1].astype(np.int32)

    @property
    def earliest(self) -> np.ndarray:
        """NaN where it is unknown."""
        return self.works[:, 2]

    @property
    def latest(self) -> np.ndarray:
        return self.works[:, 3]

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def of(self, concept: str) -> Posting:
        works, packed = self.claims.get(concept, np.zeros((0, 2), np.int32)).T
        return Posting(works, (packed >> 3) / _MILLION, (packed & 1) > 0, packed >> 1 & 3)

    def best(self, scores: np.ndarray, count: int) -> list[int]:
        """The numbers of the works with the highest scores above 0. Ties go by id."""
        numbers = np.flatnonzero(scores > 0)
        if len(numbers) > count:
            numbers = numbers[scores[numbers] >= np.partition(scores[numbers], -count)[-count]]
        ranked = zip((-scores[numbers]).tolist(), numbers.tolist(), strict=True)
        return [number for _, number in nsmallest(count, ranked, key=lambda pair: (pair[0], self.ids[pair[1]]))]

    def showing(self, concepts: Iterable[str]) -> np.ndarray:
        """By work number, whether it is asserted to show any of these."""
        shown = np.zeros(len(self.ids), bool)
        for concept in self.asserted.keys() & concepts:
            shown[self.asserted[concept]] = True
        return shown

    def counts(self, among: np.ndarray | None = None) -> dict[str, int]:
        """How many works are asserted to show each concept; with a mask by number, how many of those."""
        found = {c: len(its) if among is None else int(among[its].sum()) for c, its in self.asserted.items()}
        return {concept: count for concept, count in found.items() if count}

    @cached_property
    def rarity(self) -> defaultdict[str, float]:
        """For any concept: the log of how many works there are to one that is asserted to show it.

        One that no work shows is as rare as one that a single work shows. Index it; `get` knows no such concept.
        """
        works = int(self.alive.sum()) + 1
        rarest = round(log(works), 2)
        return defaultdict(lambda: rarest, {c: round(log(works / count), 2) for c, count in self.counts().items()})

    @cached_property
    def asserted(self) -> dict[str, np.ndarray]:
        """For each concept, the numbers of the works that are asserted to show it."""
        return {concept: rows[(rows[:, 1] & 1) > 0, 0] for concept, rows in self.claims.items()}


def postings(store: Store, known: Postings | None = None) -> Postings:
    """Those of the record as it is now. `known` is an earlier answer, which saves reading the file."""
    path = store.folder / "index" / FILE_NAME
    with store.reading():
        if known and known.state == (store.change, store.history):
            return known
        if not (known and store.passed_through(*known.state)):
            known = _read(path)
        found = _caught_up(store, known if store.passed_through(*known.state) else Postings())
    return _saved(found, path) if found.unsaved > MOST_LAID_OVER else found


def _caught_up(store: Store, old: Postings) -> Postings:
    if old.state == (store.change, store.history):
        return old
    changes = stale(store, old.state[0])
    touched = [*changes.artworks, *changes.removed_artworks]
    numbers, artists = dict(old.numbers), {name: number for number, name in enumerate(old.artists)}
    outdated = [numbers[id_] for id_ in touched if id_ in numbers]
    for id_ in changes.artworks:
        numbers.setdefault(id_, len(numbers))
    works = np.concatenate([old.works, np.zeros((len(numbers) - len(old.works), 4))])
    works[outdated] = 0, 0, np.nan, np.nan
    kept = works[:, 0] > 0
    pieces = {c: [rows[kept[rows[:, 0]]] if outdated else rows] for c, rows in old.claims.items()}
    for start in range(0, len(changes.artworks), WORKS_PER_READ):
        ids = changes.artworks[start : start + WORKS_PER_READ]
        entries = store.rows(f"SELECT id, artist, earliest, latest FROM artwork WHERE id {IN_LIST}", among(ids))
        cells = [(1, artists.setdefault(artist, len(artists)), *years) for _, artist, *years in entries]
        works[[numbers[entry[0]] for entry in entries]] = np.array(cells, float)
        for concept, rows in _claims(store, {id_: numbers[id_] for id_ in ids}):
            pieces.setdefault(concept, []).append(rows)
    claims = {concept: np.concatenate(its) if len(its) > 1 else its[0] for concept, its in pieces.items()}
    state = store.change, store.history
    return Postings(state, list(numbers), list(artists), works, claims, old.unsaved + len(touched))


def _claims(store: Store, numbers: Mapping[str, int]) -> Iterator[tuple[str, np.ndarray]]:
    """SQLite joins the numbers into one text for each concept, which is far quicker than a Python tuple a claim."""
    for concept, cells in store.rows(
        "SELECT concept, group_concat((work.value << 32) | (CAST(round(confidence * ?) AS INTEGER) << 3) "
        "| iif(source = ?, 2, iif(source = ?, 4, 0)) | asserted) "
        "FROM json_each(?) AS work JOIN claim ON artwork = work.key GROUP BY concept",
        *(_MILLION, *SOURCES[1:], json.dumps(numbers)),
    ):
        both = np.fromstring(cells, np.int64, sep=",")
        yield concept, np.column_stack([both >> 32, both & 0xFFFFFFFF]).astype(np.int32)


def _read(path: Path) -> Postings:
    """Empty if the file is lost or damaged."""
    try:
        arrays = load_file(path)
        state, ids, artists = json.loads(arrays.pop(" names").tobytes())
        return Postings((state[0], state[1]), ids, artists, arrays.pop(" works"), arrays)
    except (OSError, SafetensorError, KeyError, ValueError):
        return Postings()


def _saved(found: Postings, path: Path) -> Postings:
    names = np.frombuffer(json.dumps([found.state, found.ids, found.artists]).encode(), np.uint8)
    with suppress(OSError, SafetensorError):  # someone else's library, or a full disk: the answer holds all the same
        path.parent.mkdir(exist_ok=True)
        with drafted(path) as draft:
            save_file({**found.claims, " names": names, " works": found.works}, draft)
    return replace(found, unsaved=0)
