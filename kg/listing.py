"""Walks the whole record in order of id, without holding it all. Use these inside `store.reading()`."""

from collections.abc import Iterator
from itertools import chain
from math import inf

from emile.kg.artworks import View, get_entry, get_views, id_batches
from emile.kg.findings import likely_claims
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Artwork, Claim, Concept


def all_ids(store: Store, table: str = "artwork") -> Iterator[str]:
    return chain.from_iterable(id_batches(store, 1000, table))


def all_works(store: Store) -> Iterator[tuple[Artwork, list[View]]]:
    for id_ in all_ids(store):
        if entry := get_entry(store, id_):
            yield entry.artwork, get_views(store, id_)


def shown(store: Store, knowledge: Knowledge, artwork: str) -> list[tuple[Concept, Claim]]:
    """What a work is asserted to show, the likeliest first."""
    vocabulary = knowledge.vocabulary
    return [(vocabulary[c.concept], c) for c in likely_claims(store, artwork, inf) if c.concept in vocabulary]


def century(artwork: Artwork) -> int | None:
    """Of the middle of its date, as the property graph has it."""
    years = 0 if artwork.earliest is None or artwork.latest is None else artwork.earliest + artwork.latest
    return (years // 2 + 99) // 100 if years > 0 else None
