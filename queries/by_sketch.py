"""The works whose pictures a sketch fits best."""

from collections.abc import Iterable
from math import isqrt

import numpy as np
import pandas as pd

from emile.extractors.sketches.matching import Sketch
from emile.kg.sketch_index import SketchIndex
from emile.kg.store import IN_LIST, Store, among

SHORTLIST = 100  # pictures that are looked at closely, or three times the root of their number if that is more
COLUMNS = ["artwork", "file", "title", "score", "x0", "y0", "x1", "y1"]


def best_fits(
    store: Store, index: SketchIndex, sketch: Sketch, limit: int, works: Iterable[str] | None
) -> pd.DataFrame:
    """A row a work, best first, with the box in its picture where the sketch lies. `works` narrows the search."""
    query = f"SELECT picture FROM artwork_picture WHERE artwork {IN_LIST}"
    pictures: list[str] = []
    glances = [np.empty(0)]
    for ids, maps in index.coarse(None if works is None else store.column(query, among(works := set(works)))):
        pictures += ids
        glances.append(sketch.glance(maps))
    order = np.argsort(-np.concatenate(glances), kind="stable")
    rows: list[tuple] = []
    step = max(SHORTLIST, 3 * isqrt(len(order)))
    for first in range(0, len(order), step):
        shortlist = [pictures[number] for number in order[first : first + step]]
        fits = {picture: sketch.fit(maps) for picture, maps in index.maps(shortlist)}
        for artwork, file, title, picture, width, height in store.rows(
            "SELECT artwork, name, nullif(title, ''), picture, width, height FROM artwork_picture "
            f"JOIN artwork ON artwork.id = artwork JOIN picture ON picture.id = picture WHERE picture {IN_LIST}",
            among(fits),
        ):
            if works is None or artwork in works:
                score, placement = fits[picture]
                rows.append((artwork, file, title, round(score, 6), *placement.box((width, height)).xyxy))
        if len({row[0] for row in rows}) >= limit:
            break
    found = pd.DataFrame(sorted(rows, key=lambda row: (-row[3], row[0])), columns=COLUMNS)
    return found.drop_duplicates("artwork").head(limit).reset_index(drop=True)
