"""What a property graph made from an earlier state of the library must drop and load again."""

import hashlib
from collections.abc import Callable

from emile.kg.graph import TABLES
from emile.kg.store import IN_LIST, Changes, Store, among
from emile.ontology.knowledge import Knowledge

Counting = Callable[[int, int], None]  # told how much of a rebuild is done, and of how much


def uncounted(done: int, total: int) -> None:
    pass


def edition(knowledge: Knowledge) -> str:
    """A graph of another edition cannot be caught up: its vocabulary or its tables differ."""
    return f"{knowledge.version}-{hashlib.sha256(repr(TABLES).encode()).hexdigest()[:12]}"


def stale(store: Store, since: int) -> Changes:
    """The record's changes, with the artworks that hold a changed picture and those whose claims are still due."""
    changes = store.changes_since(since)
    touched = store.column(
        "SELECT id FROM artwork WHERE knowledge = '' "
        f"UNION SELECT artwork FROM artwork_picture WHERE picture {IN_LIST}",
        among(changes.pictures),
    )
    artworks = sorted({*changes.artworks, *touched})
    return Changes(artworks, changes.pictures, changes.removed_artworks, changes.removed_pictures)
