"""Search by concepts, by free words or by a picture."""

from pathlib import Path

import numpy as np
import pandas as pd

from emile.loaders.dates import year_range
from emile.ontology.errors import UsageError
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
    from emile.extractors.encoder import Encoder

    return Encoder(encoder).embed([image])[0].cpu().numpy()


def by_vector(shelf: Shelf, among: list[str] | None, vector: np.ndarray, filters: Filters, limit: int) -> pd.DataFrame:
    """The score is a cosine, so a least confidence bounds that. `among` lists the works that pass the other filters."""
    found = nearest(shelf.store, shelf.encoder, vector, limit, among)
    return found[found["score"] >= filters.least] if filters.least is not None else found
