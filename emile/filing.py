"""Decides which artwork a record is, and files it. docs/library.md gives the rules."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from emile.kg.artworks import Entry, View, absorb, get_entry, get_views, holders, put_entry, put_views
from emile.kg.pictures import drop_unused, get_reading
from emile.kg.store import Store
from emile.loaders.records import Record
from emile.ontology.values import Artwork

SAME_WORK = 0.9  # the cosine from which a file's new content is taken for a new photograph of the same work


class Filer:
    """Lasts one ingest, and remembers which artworks its rows have taken."""

    def __init__(self, store: Store, pixels_only: bool) -> None:
        self._store, self._pixels_only = store, pixels_only
        self._taken: set[str] = set()

    def file(self, record: Record, views: Sequence[View]) -> list[str]:
        """`views` are the record's pictures that could be read. Returns the ids of the artworks that it describes."""
        if not record.catalogued:
            return [id_ for view in views for id_ in self._file_loose(view)]
        id_ = record.artwork.id or self._id_for_row(record, views)
        earlier = self._minted_for(record, views) if record.artwork.id else []
        known = get_entry(self._store, id_) or next((get_entry(self._store, old) for old in earlier), None)
        artwork = replace(record.artwork, id=id_)
        if known:  # the first row of an ingest corrects the entry; further rows only fill its gaps
            older = replace(known.artwork, id=id_)
            artwork = _merged(artwork, older) if id_ in self._taken else _merged(older, artwork)
        minted = not record.artwork.id and (known is None or known.minted)
        self._put(Entry(artwork, minted, self._pixels_only), views)
        self._taken.add(id_)
        for old in earlier:
            if old != id_:
                self._show(id_, get_views(self._store, old))
                absorb(self._store, old, id_)
        return [id_]

    def _file_loose(self, view: View) -> list[str]:
        ids = holders(self._store, view.picture) or self._rephotographed(view) or [f"work-{view.picture[:12]}"]
        for id_ in ids:
            entry = get_entry(self._store, id_) or Entry(Artwork(id_), True, self._pixels_only)
            self._put(entry._replace(pixels_only=self._pixels_only), [view])
        return ids

    def _id_for_row(self, record: Record, views: Sequence[View]) -> str:
        """A row with no id is known by its picture, or failing that by its own words."""
        known = [id_ for view in views for id_ in holders(self._store, view.picture) or self._rephotographed(view)]
        entries = [entry for id_ in known if (entry := get_entry(self._store, id_))]
        words = record.artwork.title, record.artwork.artist
        same = [e.artwork.id for e in entries if (e.artwork.title, e.artwork.artist) == words]
        if found := same or [id_ for id_ in known if id_ not in self._taken]:
            return found[0]
        if not views or get_entry(self._store, _id_by_words(record)):
            return _id_by_words(record)
        first = f"work-{views[0].picture[:12]}"
        return next(id_ for n in count(1) if not get_entry(self._store, id_ := first if n == 1 else f"{first}-{n}"))

    def _minted_for(self, record: Record, views: Sequence[View]) -> list[str]:
        """The artworks that stood for this one before a catalogue gave it an id."""
        ids = {id_ for view in views for id_ in holders(self._store, view.picture)} - self._taken
        return [id_ for id_ in sorted(ids) if (entry := get_entry(self._store, id_)) and entry.minted]

    def _rephotographed(self, view: View) -> list[str]:
        """The artworks whose picture at this very place has given way to one that looks the same."""
        before = self._store.rows("SELECT artwork, picture FROM artwork_picture WHERE location = ?", view.location)
        found = []
        for id_, picture in before:
            old, new = get_reading(self._store, picture), get_reading(self._store, view.picture)
            if old.picture.encoder == new.picture.encoder and old.embedding @ new.embedding >= SAME_WORK:
                found.append(id_)
        return found

    def _put(self, entry: Entry, views: Sequence[View]) -> None:
        if entry != get_entry(self._store, entry.artwork.id):
            put_entry(self._store, entry)
        if views:
            self._show(entry.artwork.id, views)

    def _show(self, id_: str, views: Sequence[View]) -> None:
        """Add pictures. One replaces the old picture at its place; a copy elsewhere renames it only if it has moved."""
        before = get_views(self._store, id_)
        after = list(before)
        for view in views:
            if same := [old for old in after if old.picture == view.picture]:
                if same[0].location == view.location or not self._still_at(same[0]):
                    after[after.index(same[0])] = view
            elif there := [old for old in after if old.location == view.location]:
                after[after.index(there[0])] = view
            else:
                after.append(view)
        if after != before:
            put_views(self._store, id_, after)
            drop_unused(self._store, [view.picture for view in before])

    def _still_at(self, view: View) -> bool:
        path = self._store.value(
            "SELECT path FROM file WHERE location = ? AND picture = ?", view.location, view.picture
        )
        return path is not None and Path(self._store.folder, path).is_file()


def _id_by_words(record: Record) -> str:
    a = record.artwork
    words = [ref.name for ref in record.pictures], a.title, a.artist, a.date, sorted(a.fields.items())
    return f"work-{hashlib.sha256(repr(words).encode()).hexdigest()[:12]}"


def _merged(older: Artwork, newer: Artwork) -> Artwork:
    """A blank cell erases nothing, so that a bare list of ids and files can follow a full catalogue."""
    dated = newer if newer.date or newer.earliest or newer.latest else older
    return Artwork(
        newer.id, newer.title or older.title, newer.artist or older.artist, dated.date, dated.earliest, dated.latest,
        newer.collection or older.collection, newer.subjects or older.subjects, {**older.fields, **newer.fields},
    )  # fmt: skip
