"""Looking after a library: its counts, its soundness, and pictures that are in it twice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from emile.kg.artworks import id_batches
from emile.kg.pictures import embeddings, picture_path
from emile.kg.postings import Postings
from emile.kg.store import Store
from emile.ontology.errors import EmileError
from emile.ontology.values import Effort, Kind
from emile.ontology.vocabulary import Vocabulary
from emile.progress import Progress

_ROWS_AT_ONCE = 1024


def status(store: Store, vocabulary: Vocabulary, postings: Postings) -> pd.DataFrame:
    with store.reading():
        works = store.value("SELECT count(*) FROM artwork")
        pictured = store.value("SELECT count(DISTINCT artwork) FROM artwork_picture")
        rows = [("artworks", works, ""), ("artworks with a picture", pictured, f"{pictured / max(works, 1):.0%}")]
        for kind in (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL, Kind.POSE, Kind.FACET, Kind.PART):
            if not (concepts := vocabulary.of_kind(kind)):
                continue
            count = int(postings.showing(concept.id for concept in concepts).sum())
            rows.append((f"artworks with a {kind}", count, f"{count / max(works, 1):.0%}"))
        rows += store.rows("SELECT 'pictures', count(*), effort || ', ' || encoder FROM picture GROUP BY 3")
        rows += store.rows("SELECT 'decisions', count(*), '' FROM standing_decision")
        rows += store.rows("SELECT 'skipped', 1, source || ': ' || cause FROM skipped ORDER BY source, cause")
    return pd.DataFrame(rows, columns=["what", "count", "detail"])


def problems(store: Store, vocabulary: Vocabulary, reason: bool) -> pd.DataFrame:
    """No rows means that all is well."""
    with store.reading():
        found = list(_problems(store, vocabulary))
    if reason:
        from emile.ontology.reasoner import check

        try:
            check(vocabulary)
        except EmileError as error:
            found.append(("ontology", str(error)))
    return pd.DataFrame(found, columns=["part", "problem"])


def _problems(store: Store, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    yield from (("record", line) for line in store.column("PRAGMA integrity_check") if line != "ok")
    for table, _, parent, _ in store.rows("PRAGMA foreign_key_check"):
        yield "record", f"a row of {table} refers to a missing {parent}"
    for id_ in store.column("SELECT id FROM picture WHERE id NOT IN (SELECT picture FROM embedding)"):
        yield "record", f"the picture {id_} has no embedding"
    for concept in store.column("SELECT DISTINCT concept FROM standing_decision"):
        if concept not in vocabulary:
            yield "vocabulary", f"decisions about {concept} are kept, but it is no longer in the vocabulary"
    for batch in id_batches(store, 1000, "picture"):
        for id_ in batch:
            if picture_path(store, id_) is None:
                place = store.value("SELECT location FROM artwork_picture WHERE picture = ?", id_)
                yield "pictures", f"{place} has moved or changed; ingest the folder that now holds it"


def duplicates(store: Store, encoder: str, least: float, progress: Progress) -> pd.DataFrame:
    """Pairs of artworks whose pictures are the same file, or look so alike that they are probably the same work."""
    efforts = store.column("SELECT DISTINCT effort FROM picture")
    if Effort.FAST in efforts and len(efforts) > 1:
        progress.note("A pair is often missed if only one of the two had the fast effort; ingest that one again.")
    with store.reading():
        batches = list(embeddings(store, encoder))
        shown = pd.DataFrame(
            store.rows("SELECT picture, artwork, name FROM artwork_picture"), columns=["picture", "artwork", "file"]
        )
    ids = [id_ for its, _ in batches for id_ in its]
    vectors = np.concatenate([its for _, its in batches]) if batches else np.zeros((0, 0))
    pairs = []
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        progress.advance("Comparing", start, len(ids))
        cosines = vectors[start : start + _ROWS_AT_ONCE] @ vectors[start:].T
        np.fill_diagonal(cosines, 1)  # stored in half precision, a vector is not quite of unit length
        pairs += [
            (ids[start + a], ids[start + b], min(round(float(cosines[a, b]), 3), 1.0))
            for a, b in np.argwhere(cosines >= least)
            if a <= b
        ]
    progress.advance("Comparing", len(ids), len(ids))
    found = (
        pd.DataFrame(pairs, columns=["picture", "other_picture", "score"])
        .merge(shown)
        .merge(shown.add_prefix("other_"))
    )
    distinct = (found["artwork"] < found["other_artwork"]) | (
        (found["picture"] != found["other_picture"]) & (found["artwork"] != found["other_artwork"])
    )
    columns = ["artwork", "file", "other_artwork", "other_file", "score"]
    return found.loc[distinct, columns].sort_values(["score", "artwork"], ascending=[False, True], ignore_index=True)
