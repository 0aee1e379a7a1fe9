"""A record for scoring pictures that are not to be kept."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from emile.kg.artworks import Entry, View, put_entry, put_statements, put_views
from emile.kg.pictures import put_reading
from emile.kg.store import Store
from emile.ontology.values import Artwork, Observation, Reading


@contextmanager
def scratch_store(readings: Sequence[Reading], statements: dict[str, list[Observation]]) -> Iterator[Store]:
    """A record that lasts as long as the block, with an artwork for each picture, under the picture's id."""
    with TemporaryDirectory() as folder, closing(Store(Path(folder), create=True)) as store:
        with store.writing():
            for reading in readings:
                id_ = reading.picture.id
                put_reading(store, reading, "")
                put_entry(store, Entry(Artwork(id_), minted=True, pixels_only=False))
                put_views(store, id_, [View(id_, id_, id_)])
            put_statements(store, statements)
        yield store
