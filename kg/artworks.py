"""Artworks in the record: their catalogue entries, pictures, claims and people's decisions."""

import json
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from emile.kg.pictures import box_cells, cells_box, drop_unused
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.errors import UsageError
from emile.ontology.values import Artwork, Channel, Claim, Decision, Kind, Observation


class Entry(NamedTuple):
    """An artwork with how it came into the library."""

    artwork: Artwork
    minted: bool
    pixels_only: bool


class View(NamedTuple):
    """One of an artwork's pictures, and where the artwork's source has it."""

    picture: str
    location: str
    name: str
    canvas: str = ""
    canvas_width: int | None = None
    canvas_height: int | None = None


def get_entry(store: Store, id_: str) -> Entry | None:
    for *cells, subjects, fields, minted, pixels_only in store.rows(
        "SELECT title, artist, date, earliest, latest, collection, subjects, fields, minted, pixels_only "
        "FROM artwork WHERE id = ?",
        id_,
    ):
        artwork = Artwork(id_, *cells, subjects=tuple(json.loads(subjects)), fields=json.loads(fields))  # type: ignore[misc]
        return Entry(artwork, bool(minted), bool(pixels_only))
    return None


def put_entry(store: Store, entry: Entry) -> None:
    """Add or replace the catalogue entry. Pictures and decisions stay; claims become due."""
    a = entry.artwork
    subjects, fields = (json.dumps(value, ensure_ascii=False) for value in (a.subjects, dict(a.fields)))
    store.sql.execute(
        "INSERT INTO artwork VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, '', 0) ON CONFLICT DO UPDATE SET "
        "(title, artist, date, earliest, latest, collection, subjects, fields, minted, pixels_only, knowledge) = "
        "(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, '')",
        (a.id, a.title, a.artist, a.date, a.earliest, a.latest, a.collection, subjects, fields, *entry[1:]),
    )
    store.sql.execute("DELETE FROM removed WHERE kind = 'artwork' AND id = ?", (a.id,))


def get_views(store: Store, artwork: str) -> list[View]:
    """The chief picture comes first."""
    return [
        View(*row)
        for row in store.rows(
            "SELECT picture, location, name, canvas, canvas_width, canvas_height FROM artwork_picture "
            "WHERE artwork = ? ORDER BY position",
            artwork,
        )
    ]


def put_views(store: Store, artwork: str, views: Sequence[View]) -> None:
    store.sql.execute("DELETE FROM artwork_picture WHERE artwork = ?", (artwork,))
    store.insert("artwork_picture", [(artwork, view.picture, n, *view[1:]) for n, view in enumerate(views)])
    make_due(store, artwork)


def make_due(store: Store, artwork: str) -> None:
    store.sql.execute("UPDATE artwork SET knowledge = '' WHERE id = ?", (artwork,))


def due(store: Store, knowledge: str, limit: int) -> list[str]:
    """Artworks whose claims were not made by this version of the knowledge."""
    return store.column("SELECT id FROM artwork WHERE knowledge < ?1 OR knowledge > ?1 LIMIT ?2", knowledge, limit)


def holders(store: Store, picture: str) -> list[str]:
    return store.column("SELECT artwork FROM artwork_picture WHERE picture = ? ORDER BY artwork", picture)


def absorb(store: Store, old: str, new: str) -> None:
    """Replace one artwork by another that exists: its decisions move, and its id still finds the work."""
    for table in ("decision", "alias"):
        store.sql.execute(f"UPDATE {table} SET artwork = ? WHERE artwork = ?", (new, old))
    store.sql.execute("UPDATE OR IGNORE listing SET artwork = ? WHERE artwork = ?", (new, old))
    store.insert("alias", [(old, new)], "REPLACE")
    make_due(store, new)
    remove(store, [old])


def remove(store: Store, ids: Sequence[str]) -> None:
    """Remove artworks, and the pictures that no other artwork has."""
    pictures = store.column(f"SELECT picture FROM artwork_picture WHERE artwork {IN_LIST}", among(ids))
    store.sql.execute(f"DELETE FROM artwork WHERE id {IN_LIST}", (among(ids),))
    store.insert("removed", [("artwork", id_, store.change) for id_ in ids], "REPLACE")
    drop_unused(store, pictures)


def id_batches(store: Store, size: int, table: str = "artwork") -> Iterator[list[str]]:
    """The ids of all artworks (or pictures) in order, without holding them all."""
    last = ""
    while ids := store.column(f"SELECT id FROM {table} WHERE id > ? ORDER BY id LIMIT ?", last, size):
        yield ids
        last = ids[-1]


def resolve(store: Store, name: Path | str) -> str:
    """The artwork named by an id, an old id, a path, a copy of its picture, a file name or an accession number."""
    text = str(name).encode(errors="replace").decode()
    composed = unicodedata.normalize("NFC", text)
    found = (
        store.column("SELECT id FROM artwork WHERE id IN (?, ?)", text, composed)
        or store.column("SELECT artwork FROM alias WHERE id = ?", text)
        or (_by_content(store, Path(text)) if os.path.isfile(text) else _by_name(store, text))  # noqa: PTH113
        or store.column(
            "SELECT id FROM artwork WHERE collection <> '' AND substr(id, length(collection) + 2) = ?1 "
            "AND id = collection || '/' || ?1 ORDER BY id",
            composed,
        )
    )
    if not found:
        raise UsageError(f"no artwork in {store.folder} has the id, file name or path {text!r}")
    if len(found) > 1:
        raise UsageError(f"{text!r} could be {len(found)} artworks; give one of their ids: {', '.join(found[:10])}")
    return str(found[0])


def _by_content(store: Store, path: Path) -> list[str]:
    """Those that have this very file come before those that have a copy. A file edited since is known by its place."""
    from emile.loaders.pictures import picture_id

    here = set(
        store.column("SELECT artwork FROM artwork_picture WHERE location = ?", str(path.parent.resolve() / path.name))
    )
    alike = holders(store, picture_id(path))
    return [id_ for id_ in alike if id_ in here] or alike or sorted(here)


def _by_name(store: Store, text: str) -> list[str]:
    """By a location or a file name, in either form of its accents. Folders before the name narrow the choice."""
    written = unicodedata.normalize("NFC", text.replace("\\", "/"))
    name = written.rpartition("/")[2]
    asked = text, name, unicodedata.normalize("NFD", name)
    rows = store.rows(
        "SELECT artwork, location FROM artwork_picture WHERE location = ? OR name IN (?, ?)", *asked
    ) or store.rows(
        "SELECT artwork, file.location FROM file JOIN artwork_picture USING (picture) "
        "WHERE file.location = ? OR file.name IN (?, ?)",
        *asked,
    )
    ending = "/" + written.lstrip("./")
    closer = [row for row in rows if unicodedata.normalize("NFC", f"/{row[1]}").endswith(ending)]
    return sorted({id_ for id_, _ in closer or rows})


def get_statements(store: Store, artwork: str) -> list[Observation]:
    return [
        Observation(concept, Channel.CATALOGUE, extractor, model, confidence, detail=detail)
        for concept, extractor, model, confidence, detail in store.rows(
            "SELECT concept, extractor, model, confidence, detail FROM statement WHERE artwork = ? ORDER BY number",
            artwork,
        )
    ]


def put_statements(store: Store, statements: Mapping[str, Iterable[Observation]]) -> None:
    store.sql.execute(f"DELETE FROM statement WHERE artwork {IN_LIST}", (among(statements),))
    rows = [
        (artwork, number, o.concept, o.extractor, o.model, o.confidence, o.strength, o.detail)
        for artwork, observations in statements.items()
        for number, o in enumerate(observations)
    ]
    store.insert("statement", rows)


def get_claims(store: Store, artwork: str) -> list[Claim]:
    """The likeliest first."""
    return [
        Claim(concept, Kind(kind), confidence, pixels, bool(asserted), source, cells_box(box))
        for concept, kind, confidence, pixels, asserted, source, *box in store.rows(
            "SELECT concept, kind, confidence, pixels_confidence, asserted, source, x0, y0, x1, y1 FROM claim "
            "WHERE artwork = ? ORDER BY confidence DESC, concept",
            artwork,
        )
    ]


def put_claims(store: Store, claims: Mapping[str, Iterable[Claim]], knowledge: str) -> None:
    store.sql.execute(f"DELETE FROM claim WHERE artwork {IN_LIST}", (among(claims),))
    rows = [
        (artwork, c.concept, c.kind, c.confidence, c.pixels_confidence, c.asserted, c.source, *box_cells(c.box))
        for artwork, its in claims.items()
        for c in its
    ]
    store.insert("claim", rows)
    store.sql.execute(
        f"UPDATE artwork SET knowledge = ?, change = ? WHERE id {IN_LIST}", (knowledge, store.change, among(claims))
    )


def get_decisions(store: Store, artworks: Iterable[str]) -> list[Decision]:
    """The decisions that hold: for each artwork and concept, the latest that is not undone."""
    return [
        Decision(artwork, concept, bool(accepted), who, made, note)
        for artwork, concept, accepted, who, made, note in store.rows(
            f"SELECT artwork, concept, accepted, who, made, note FROM standing_decision WHERE artwork {IN_LIST}",
            among(artworks),
        )
    ]
