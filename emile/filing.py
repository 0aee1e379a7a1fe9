"""Decides which artwork a record is, and files it. docs/library.md gives the rules."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import count

from emile.kg.artworks import Entry, View, absorb, get_entry, get_views, holders, put_entry, put_views
from emile.kg.pictures import drop_unused, get_reading, picture_path
from emile.kg.store import Store
from emile.loaders.records import Record
from emile.ontology.values import Artwork

SAME_WORK = 0.9  # the cosine from which a file's new content is taken for a new photograph of the same work
MINTED = "work-"

Filed = tuple[Record, Sequence[View]]  # with those of the record's pictures that could be read


class Filer:
    """Lasts one ingest, and remembers which artworks its rows have taken."""

    def __init__(self, store: Store, pixels_only: bool) -> None:
        self._store, self._pixels_only = store, pixels_only
        self.conflicts: list[str] = []  # the rows that repeat an id under another title
        self._taken: set[str] = set()
        self._catalogue = ""
        # For each work that the present catalogue gives pictures: those that it gave before and has not given yet.
        self._unlisted: dict[str, tuple[str, ...]] = {}
        self._at_hand: Container[str] = ()
        self._let_go: list[str] = []

    def file(self, batch: Sequence[Filed], last: bool) -> list[str]:
        """Returns the ids of the artworks that the records describe. Call it inside a transaction."""
        self._at_hand = {view.picture for _, views in batch for view in views}
        ids = []
        for record, views in batch:
            if record.catalogue != self._catalogue:
                self._close_catalogue()
                self._catalogue = record.catalogue
            if record.catalogued:
                ids.append(self._file_row(record, views))
            else:
                ids += [id_ for view in views for id_ in self._file_loose(view, record.artwork.collection)]
        if last:
            self._close_catalogue()
        drop_unused(self._store, self._let_go)  # only now, since two works may have exchanged their pictures
        self._let_go.clear()
        return ids

    def _file_row(self, record: Record, views: Sequence[View]) -> str:
        given = record.artwork.id
        if given.startswith(MINTED):  # from an export, which a catalogue may have overtaken since
            given = self._store.value("SELECT artwork FROM alias WHERE id = ?", given) or given
        id_ = given or self._id_for_row(record, views)
        earlier = [old for old in self._stand_ins(record, views) if old != id_]
        stored = get_entry(self._store, id_)
        artwork = record.artwork if id_ == record.artwork.id else replace(record.artwork, id=id_)
        if stored and id_ in self._taken:  # the first row of an ingest corrects the entry; others only fill its gaps
            if artwork.title and stored.artwork.title not in {"", artwork.title}:
                self.conflicts.append(record.origin)
            artwork = _merged(artwork, stored.artwork)
        elif known := stored or next((get_entry(self._store, old) for old in earlier), None):
            artwork = _merged(known.artwork, artwork)
        entry = Entry(artwork, stored.minted if stored else not given, self._pixels_only)
        if entry != stored:
            put_entry(self._store, entry)
        self._taken.add(id_)
        for old in earlier:
            self._show(id_, get_views(self._store, old))
            absorb(self._store, old, id_)
        if record.pictures:
            self._show(id_, views, listing=True)
            self._list(id_, views, whole=len(views) == len(record.pictures))
        return id_

    def _file_loose(self, view: View, collection: str) -> list[str]:
        ids = self._owners(view) or [self._new_id(view)]
        for id_ in ids:
            stored = get_entry(self._store, id_)
            artwork = stored.artwork if stored else Artwork(id_, collection=collection)
            if (entry := Entry(artwork, not stored or stored.minted, self._pixels_only)) != stored:
                put_entry(self._store, entry)
            self._show(id_, [view])
        return ids

    def _id_for_row(self, record: Record, views: Sequence[View]) -> str:
        """A row with no id is known by its picture, by where its picture was, or failing that by its own words."""
        known = [id_ for view in views for id_ in self._owners(view)]
        if not views:
            known = [id_ for ref in record.pictures for id_, _ in self._shown_at(ref.location)]
        entries = [entry for id_ in known if (entry := get_entry(self._store, id_))]
        words = record.artwork.title, record.artwork.artist
        same = [e.artwork.id for e in entries if (e.artwork.title, e.artwork.artist) == words]
        if found := same or [id_ for id_ in known if id_ not in self._taken]:
            return found[0]
        by_words = _id_by_words(record)
        return self._new_id(views[0]) if views and not self._is_bare(by_words) else by_words

    def _new_id(self, view: View) -> str:
        first = MINTED + view.picture[:12]
        used = "SELECT 1 FROM artwork WHERE id = ?1 UNION ALL SELECT 1 FROM alias WHERE id = ?1"
        return next(id_ for n in count(1) if not self._store.rows(used, id_ := first if n == 1 else f"{first}-{n}"))

    def _stand_ins(self, record: Record, views: Sequence[View]) -> list[str]:
        """The artworks that stood for this one before a catalogue gave it an id, or before its picture came."""
        if not record.artwork.id:
            return [id_ for id_ in [_id_by_words(record)] if views and self._is_bare(id_)]
        found: list[str] = []
        for view in views:
            entries = [get_entry(self._store, id_) for id_ in self._owners(view) if id_ not in self._taken]
            minted = [entry.artwork for entry in entries if entry and entry.minted]
            # Where several share the picture, each of the others waits for its own row.
            found += [work.id for work in sorted(minted, key=lambda work: work.title != record.artwork.title)[:1]]
        return list(dict.fromkeys(found))

    def _is_bare(self, id_: str) -> bool:
        return get_entry(self._store, id_) is not None and not get_views(self._store, id_)

    def _shown_at(self, location: str) -> list[tuple[str, str]]:
        return self._store.rows("SELECT artwork, picture FROM artwork_picture WHERE location = ? ORDER BY 1", location)

    def _owners(self, view: View) -> list[str]:
        """The artworks that have this picture, or else had one that looks the same at this very place."""
        return holders(self._store, view.picture) or [
            id_
            for id_, picture in self._shown_at(view.location)
            if picture not in self._at_hand and self._look_alike(picture, view.picture)
        ]

    def _look_alike(self, one: str, other: str) -> bool:
        old, new = get_reading(self._store, one), get_reading(self._store, other)
        return old.picture.encoder == new.picture.encoder and bool(old.embedding @ new.embedding >= SAME_WORK)

    def _show(self, id_: str, views: Sequence[View], listing: bool = False) -> None:
        """Add pictures. One replaces the old picture at its place.

        A copy elsewhere renames the picture if that has moved, or if this is the first catalogue to give it.
        """
        before = get_views(self._store, id_)
        after, given = list(before), {view.picture for view in views}
        for view in views:
            if old := next((old for old in after if old.picture == view.picture), None):
                if old.location != view.location:
                    if not picture_path(self._store, old.picture, old.location):
                        self._store.rows(
                            "DELETE FROM file WHERE (location, picture) = (?, ?)", old.location, old.picture
                        )
                    elif not (view.canvas or (listing and not self._is_listed(id_, old.picture))):
                        continue
            else:
                old = next((old for old in after if old.location == view.location and old.picture not in given), None)
            if old is None:
                after.append(view)
            else:  # a file on its own does not know its canvas
                after[after.index(old)] = view if view.canvas else View(*view[:3], *old[3:])
        self._put_views(id_, before, after)

    def _put_views(self, id_: str, before: Sequence[View], after: Sequence[View]) -> None:
        if after != before:
            put_views(self._store, id_, after)
            self._let_go += [view.picture for view in before]

    def _list(self, id_: str, views: Sequence[View], whole: bool) -> None:
        """A row with a picture that could not be read takes none away."""
        key, pictures = (id_, self._catalogue), {view.picture for view in views}
        earlier = self._unlisted.get(id_)
        if earlier is None:
            earlier = tuple(self._store.column("SELECT picture FROM listing WHERE artwork = ? AND catalogue = ?", *key))
        self._unlisted[id_] = tuple(picture for picture in earlier if whole and picture not in pictures)
        self._store.insert("listing", [(*key, picture) for picture in pictures], "IGNORE")

    def _is_listed(self, id_: str, picture: str) -> bool:
        return bool(self._store.rows("SELECT 1 FROM listing WHERE artwork = ? AND picture = ?", id_, picture))

    def _close_catalogue(self) -> None:
        """Take away the pictures that it no longer gives, unless another catalogue does."""
        for id_, pictures in self._unlisted.items():
            for picture in pictures:
                self._store.rows(
                    "DELETE FROM listing WHERE (artwork, catalogue, picture) = (?, ?, ?)", id_, self._catalogue, picture
                )
                if not self._is_listed(id_, picture):
                    before = get_views(self._store, id_)
                    self._put_views(id_, before, [view for view in before if view.picture != picture])
        self._unlisted.clear()


def _id_by_words(record: Record) -> str:
    a = record.artwork
    words = [ref.name for ref in record.pictures], a.title, a.artist, a.date, sorted(a.fields.items())
    return MINTED + hashlib.sha256(repr(words).encode()).hexdigest()[:12]


def _merged(older: Artwork, newer: Artwork) -> Artwork:
    """A blank cell erases nothing, so that a bare list of ids and files can follow a full catalogue."""
    dated = newer if newer.date or newer.earliest or newer.latest else older
    return Artwork(
        newer.id, newer.title or older.title, newer.artist or older.artist, dated.date, dated.earliest, dated.latest,
        newer.collection or older.collection, newer.subjects or older.subjects, {**older.fields, **newer.fields},
    )  # fmt: skip
