"""Works that look like a picture, or like some words: the nearest embeddings."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from emile.kg.artworks import get_views
from emile.kg.pictures import embeddings, get_reading
from emile.kg.store import IN_LIST, Store
from emile.kg.store import among as listed
from emile.ontology.errors import UsageError
from emile.queries.limits import checked_limit

PICTURES_PER_READ = 500


def nearest(
    store: Store, encoder: str, vector: np.ndarray, limit: int, among: Iterable[str] | None = None
) -> pd.DataFrame:
    """`artwork, file, title, score`, best first. The score is the cosine of the work's nearest picture.

    Only pictures embedded by `encoder` are compared, and only the artworks `among` these ids if any are given.
    """
    checked_limit(limit)
    allowed = None if among is None else set(among)
    found: dict[str, tuple[str, str, str | None, float]] = {}
    with store.reading():
        pictures, cosines = _cosines(store, encoder, vector)
        order = np.argsort(-cosines, kind="stable")
        for first in range(0, len(order), PICTURES_PER_READ):
            scores = {pictures[n]: round(float(cosines[n]), 6) for n in order[first : first + PICTURES_PER_READ]}
            rows = store.rows(
                "SELECT artwork, name, nullif(title, ''), picture FROM artwork_picture JOIN artwork ON id = artwork "
                f"WHERE picture {IN_LIST}",
                listed(scores),
            )
            for artwork, file, title, picture in sorted(rows, key=lambda row: (-scores[row[3]], row[0])):
                if allowed is None or artwork in allowed:
                    found.setdefault(artwork, (artwork, file, title, scores[picture]))
            if len(found) >= limit:
                break
    return pd.DataFrame(list(found.values())[:limit], columns=["artwork", "file", "title", "score"])


def by_look(store: Store, artwork: str, limit: int = 10) -> pd.DataFrame:
    """The other works that are nearest to this one's chief picture, as `nearest` gives them."""
    views = get_views(store, artwork)
    if not views:
        raise UsageError(f"{artwork} has no picture, so nothing can look like it")
    reading = get_reading(store, views[0].picture)
    found = nearest(store, reading.picture.encoder, reading.embedding, checked_limit(limit) + 1)
    return found[found["artwork"] != artwork].head(limit).reset_index(drop=True)


def _cosines(store: Store, encoder: str, vector: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Stored embeddings have length 1 already."""
    direction = (vector / np.linalg.norm(vector)).astype(np.float32)
    pictures: list[str] = []
    cosines = [np.empty(0)]
    for ids, vectors in embeddings(store, encoder):
        pictures += ids
        cosines.append(vectors @ direction)
    return pictures, np.concatenate(cosines)
