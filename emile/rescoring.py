"""Keeps conclusions in step with the knowledge. It works from stored embeddings, never from pixels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING

from emile.kg.artworks import due, get_entry, get_views, put_claims, put_statements
from emile.kg.pictures import get_picture, get_reading, put_observations, put_reading
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Artwork, Observation, Reading
from emile.ontology.vocabulary import Vocabulary
from emile.progress import Progress
from emile.shelf import Shelf

if TYPE_CHECKING:
    from emile.extractors.classifier import Classifier
    from emile.extractors.facets.heads import Facets
    from emile.extractors.text.titles import TitleReader

BATCH = 1000


class Rescorer:
    def __init__(self, shelf: Shelf, knowledge: Knowledge) -> None:
        self._shelf, self._knowledge = shelf, knowledge
        self._heads: dict[str, tuple[Classifier, Facets]] = {}  # by encoder

    @property
    def _store(self) -> Store:
        return self._shelf.store

    def catch_up(self, progress: Progress) -> None:
        """Rescore all that is due, a transaction at a time, so that an interrupted run keeps what it did."""
        version, done = self._knowledge.version, 0
        if not due(self._store, version, 1):
            return
        # Each work once: another process, started with older knowledge, may be making works due as fast.
        ids = due(self._store, version, -1)
        for start in range(0, len(ids), BATCH):
            progress.advance("Scoring", done, len(ids))
            with self._store.writing():
                present = self._store.column(
                    f"SELECT id FROM artwork WHERE id {IN_LIST}", among(ids[start : start + BATCH])
                )
                self.rescore(present)
            done += BATCH
        progress.advance("Scoring", len(ids), len(ids))

    def rescore(self, artworks: Sequence[str]) -> None:
        """Call this inside the transaction that changed them, so that no reader meets a work without its claims."""
        from emile.queries.concluding import conclude

        version = self._knowledge.version
        for picture in self._store.column(
            "SELECT DISTINCT id FROM artwork_picture JOIN picture ON id = picture "
            f"WHERE artwork {IN_LIST} AND knowledge <> ?",
            among(artworks),
            version,
        ):
            reading = self.from_embeddings(get_reading(self._store, picture))
            put_observations(self._store, picture, reading.observations, version)
        put_statements(self._store, {id_: self._statements(id_) for id_ in artworks})
        put_claims(self._store, conclude(self._store, self._knowledge, artworks), version)

    def keep(self, reading: Reading) -> None:
        """Store a picture. Its artworks become due."""
        put_reading(self._store, self.from_embeddings(reading), self._knowledge.version)

    def from_embeddings(self, reading: Reading) -> Reading:
        """The reading with all that needs no pixels done afresh."""
        from emile.extractors.classifier import Classifier
        from emile.extractors.facets.heads import Facets

        encoder, vocabulary = reading.picture.encoder, self._knowledge.vocabulary
        if encoder not in self._heads:
            self._heads[encoder] = (
                Classifier(vocabulary, self._shelf.weight_folders(encoder)),
                Facets(vocabulary, (self._shelf.facets_folder, self._shelf.parts_folder), encoder),
            )
        classifier, facets = self._heads[encoder]
        return facets.again(classifier.again(reading))

    def _statements(self, id_: str) -> list[Observation]:
        """What the title and subjects name; for a work with no title, what its files' names and captions do."""
        entry = get_entry(self._store, id_)
        if entry is None or entry.pixels_only:
            return []
        titles = _title_reader(self._knowledge.vocabulary)
        found = titles.observe(entry.artwork)
        for view in () if entry.artwork.title else get_views(self._store, id_):
            picture = get_picture(self._store, view.picture)
            name = PurePath(view.name).stem.replace("_", " ").replace("-", " ")
            for extractor, words in (("file_name", name), ("caption", picture.caption if picture else "")):
                found += [replace(o, extractor=extractor) for o in titles.observe(Artwork(id_, words))]
        return found


@lru_cache(maxsize=1)  # making one takes longer than a decision or a small ingest
def _title_reader(vocabulary: Vocabulary) -> "TitleReader":
    from emile.extractors.text.titles import TitleReader

    return TitleReader(vocabulary)
