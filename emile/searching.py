"""Search by concepts, by free words, by a picture or by a sketch."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from emile.loaders.dates import year_range
from emile.ontology.errors import InputError, UsageError
from emile.progress import Progress
from emile.queries.limits import checked_limit
from emile.queries.search import Filters
from emile.queries.similar import nearest
from emile.shelf import Shelf

WORDINGS = ("{}", "a painting of {}")


def filters_of(artist: str, date: str, least: float | None) -> Filters:
    earliest, latest = year_range(date)
    if date.strip() and earliest is None and latest is None:
        raise UsageError(f"cannot read the date {date!r}; write 1480, 1450-1500 or 15th century")
    return Filters(artist, earliest, latest, least)


def words_vector(text: str, encoder: str) -> np.ndarray:
    from emile.extractors.prompts import embed_groups

    return embed_groups([[wording.format(text) for wording in WORDINGS]], encoder)[0]


def picture_vector(path: Path, encoder: str) -> np.ndarray:
    from emile.loaders.pictures import decode

    image = decode(path).image  # first, so that a bad file is refused before the model loads
    from emile.extractors.encoding.encoder import encoder_called

    return encoder_called(encoder).embed([image])[0].cpu().numpy()


def by_vector(shelf: Shelf, among: list[str] | None, vector: np.ndarray, filters: Filters, limit: int) -> pd.DataFrame:
    """The score is a cosine, so a least confidence bounds that. `among` lists the works that pass the other filters."""
    return _at_least(nearest(shelf.store, shelf.encoder, vector, limit, among), filters)


def by_sketch(
    shelf: Shelf, among: list[str] | None, path: Path, filters: Filters, limit: int, progress: Progress
) -> pd.DataFrame:
    """The first search reads every picture once, to make the index."""
    from emile.extractors.sketches.lines import trace
    from emile.extractors.sketches.matching import Sketch
    from emile.kg.sketch_index import DamagedIndexError, sketch_index
    from emile.loaders.pictures import decode
    from emile.queries.by_sketch import best_fits

    checked_limit(limit)
    store, tracing = shelf.store, trace(decode(path).image)
    if tracing.blank:
        raise InputError(path, "shows no lines; transparent parts count as white, so draw in a darker colour")
    sketch = Sketch(tracing.lines)

    def search() -> pd.DataFrame:
        with sketch_index(store) as index:
            if unread := index.catch_up(partial(progress.advance, "Indexing for sketches")):
                progress.note(f"Pictures not searched, since their files are gone or changed: {len(unread):,}.")
            return best_fits(store, index, sketch, limit, among)

    try:
        found = search()
    except DamagedIndexError:
        found = search()
    return _at_least(found, filters)


def _at_least(found: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    return found[found["score"] >= filters.least] if filters.least is not None else found
