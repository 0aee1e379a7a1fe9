"""Brings an RDF export back into a library, all of it or none. docs/exports.md has the rules of merging."""

import heapq
import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from math import isqrt
from pathlib import Path
from typing import NamedTuple

from emile.kg import artworks
from emile.kg.artworks import Entry, View
from emile.kg.exports.rdf import FORMAT
from emile.kg.fragments import fragment_box
from emile.kg.own_models import adopting_models
from emile.kg.own_vocabulary import adopt
from emile.kg.pictures import drop_unused, get_picture, put_observations
from emile.kg.rdf_reader import FOREIGN, Node, Nodes, read_nodes
from emile.kg.store import Store
from emile.ontology.errors import InputError
from emile.ontology.knowledge import Knowledge
from emile.ontology.regions import Region
from emile.ontology.values import Artwork, Channel, Effort, Observation

# No file has this time, so a file that an export names counts as the picture only after it has been hashed here.
_UNCHECKED_NS = -1


class _Decided(NamedTuple):
    """A row of the table `decision`."""

    number: int
    artwork: str
    concept: str
    accepted: bool
    who: str
    made: str
    note: str
    undone: str | None


def import_rdf(store: Store, knowledge: Knowledge, path: Path) -> int:
    """Returns how many artworks the file holds, and leaves them due to be scored.

    It may add to the library's vocabulary and models and set its base IRI, so load the knowledge anew afterwards.
    """
    nodes = read_nodes(path)
    try:
        works = list(nodes.of_class("Artwork"))
        library = _library(nodes, len(works), path)
        with store.writing():
            empty = not store.value("SELECT EXISTS (SELECT 1 FROM artwork)")
            if empty:
                store.insert("meta", [("base_iri", library.one("base_iri", str))], "REPLACE")
            pictures = [_put_picture(store, node) for node in nodes.of_class("Picture")]
            in_file = {node.one("id", str) for node in works}
            for id_, aliases in [_put_artwork(store, node, in_file) for node in works]:
                store.insert("alias", [(alias, _known_as(store, id_)) for alias in aliases], "IGNORE")
            _merge_decisions(store, [decision for node in works for decision in _decisions(store, node)])
            drop_unused(store, pictures)
            files = {f.one("path", str): f.optional("bytes", bytes) or b"" for f in library.parts("vocabulary_file")}
            pieces = [(piece.one("path", str), piece.one("bytes", bytes)) for piece in library.parts("model_piece")]
            with adopting_models(store, pieces):
                adopt(store, knowledge, files, {c.one("id", str): c.iri for c in nodes.of_class("Concept")}, empty)
    except (ValueError, OverflowError, OSError, sqlite3.IntegrityError) as error:
        raise InputError(path, f"nothing was imported, because {error}") from error
    store.base_iri = store.meta("base_iri")
    return len(works)


def _library(nodes: Nodes, works: int, path: Path) -> Node:
    libraries = list(nodes.of_class("Library"))
    if not libraries and not works:
        raise InputError(path, FOREIGN)
    if len(libraries) > 1:
        raise InputError(path, f"holds {len(libraries)} libraries; import one export at a time")
    if libraries and (found := libraries[0].optional("format", int) or 0) > FORMAT:
        raise InputError(path, f"has format {found} and this Emile reads up to {FORMAT}; upgrade Emile")
    if not libraries or libraries[0].optional("artwork_count", int) != works:
        raise InputError(path, "cut short: part of the export is missing")
    return libraries[0]


def _concept(node: Node) -> str:
    return node.one("concept", Node).one("id", str)


def _observation(node: Node, channel: Channel, detail: str) -> Observation:
    extractor, box = node.one("prov:wasAttributedTo", Node), node.text("box")
    observation = Observation(
        _concept(node), channel, extractor.text("extractor"), extractor.text("model"), node.one("confidence", float),
        fragment_box(box) if box else None, node.optional("person_number", int), bool(node.optional("asserted", bool)),
        node.text(detail),
    )  # fmt: skip
    try:
        _check_region(Region.of(observation))
    except (ValueError, TypeError, LookupError, RecursionError):
        raise ValueError(f"the detail of <{node.iri}> is not a region") from None
    return observation


def _check_region(region: Region | None) -> None:
    """Every index and export reads it, so a wrong one would stop them all."""
    if region and not (
        all(len(ring) >= 3 and all(0 <= x <= 1 and 0 <= y <= 1 for x, y in ring) for ring in region.outline)
        and all(isinstance(text, str) for text in (region.grade, *region.touches))
        and (region.order is None or (type(region.order) is int and 0 < region.order < 2**31))
    ):
        raise ValueError


def _put_picture(store: Store, node: Node) -> str:
    """The library keeps its own reading of a picture, unless the file's took more effort with the same encoder."""
    id_, encoder, effort = node.one("id", str), node.text("encoder"), Effort(node.one("effort", str))
    size_wh = node.one("width", int), node.one("height", int)
    if not re.fullmatch("[0-9a-f]{64}", id_) or min(size_wh) < 1:
        raise ValueError(f"<{node.iri}> lacks a SHA-256 for its id, or a size")
    known = get_picture(store, id_)
    if known is None or (known.encoder == encoder and known.effort.rank < effort.rank):
        store.sql.execute(
            "INSERT INTO picture VALUES (?, ?, ?, ?, ?, ?, ?, '', 0) ON CONFLICT DO UPDATE SET "
            "effort = excluded.effort, extractors = excluded.extractors",
            (id_, *size_wh, encoder, effort, node.text("extractors"), node.text("caption")),
        )
        store.sql.execute("DELETE FROM removed WHERE kind = 'picture' AND id = ?", (id_,))
        store.sql.execute("DELETE FROM heat WHERE picture = ?", (id_,))
        store.insert("heat", [(id_, _concept(heat), _square(heat)) for heat in node.parts("heat")])
        seen = [_observation(o, Channel(o.one("channel", str)), "detail") for o in node.parts("observed")]
        put_observations(store, id_, seen, node.text("knowledge"))
    embeddings = [_embedding(part) for part in node.parts("embedding")]
    if (encoder, effort) not in [embedding[:2] for embedding in embeddings]:
        raise ValueError(f"<{node.iri}> has no embedding")
    store.insert("embedding", [(id_, *embedding) for embedding in embeddings], "IGNORE")
    copies = [
        (copy.text("location"), copy.text("file"), copy.text("path"), copy.one("size", int), _UNCHECKED_NS, id_)
        for copy in node.parts("copy")
    ]
    store.insert("file", copies, "IGNORE")
    return id_


def _square(heat: Node) -> bytes:
    cells = heat.one("bytes", bytes)
    if not cells or isqrt(len(cells)) ** 2 != len(cells):
        raise ValueError(f"<{heat.iri}> is not a square")
    return cells


def _embedding(node: Node) -> tuple[str, str, bytes, bytes]:
    whole, people = node.one("bytes", bytes), node.optional("people_bytes", bytes) or b""
    if not whole or len(whole) % 2 or len(people) % len(whole):
        raise ValueError(f"<{node.iri}> does not hold whole vectors")
    return node.text("encoder"), node.one("effort", str), whole, people


def _entry(node: Node, id_: str) -> Entry:
    subjects = json.loads(node.text("subject_list") or "[]")
    if not isinstance(subjects, list) or not all(isinstance(subject, str) for subject in subjects):
        raise ValueError(f"the subjects of <{node.iri}> are not a list of texts")
    artwork = Artwork(
        id_, node.text("title"), node.text("artist"), node.text("date"), node.optional("earliest", int),
        node.optional("latest", int), node.text("collection"), tuple(subjects),
        {field.text("name"): field.text("value") for field in node.parts("field")},
    )  # fmt: skip
    return Entry(artwork, node.one("minted", bool), node.one("pixels_only", bool))


def _view(node: Node) -> View:
    return View(
        node.one("picture", Node).one("id", str), node.text("location"), node.text("file"), node.text("canvas"),
        node.optional("canvas_width", int), node.optional("canvas_height", int),
    )  # fmt: skip


def _known_as(store: Store, id_: str) -> str | None:
    """The library's artwork that has this id, or had it earlier."""
    found = store.column("SELECT id FROM artwork WHERE id = ?", id_)
    return next(iter(found or store.column("SELECT artwork FROM alias WHERE id = ?", id_)), None)


def _put_artwork(store: Store, node: Node, in_file: set[str]) -> tuple[str, set[str]]:
    """Returns its id in this library, and its other ids. Works that the file keeps apart stay apart."""
    written, views = node.one("id", str), [_view(part) for part in node.parts("view")]
    if not written:
        raise ValueError(f"<{node.iri}> has no id")
    # Of two works with one picture, the one whose id was minted gives way.
    holders = {
        id_: minted
        for view in views
        for id_, minted in store.rows(
            "SELECT id, minted FROM artwork_picture JOIN artwork ON id = artwork WHERE picture = ?", view.picture
        )
        if id_ not in in_file
    }
    minted = node.one("minted", bool)
    id_ = _known_as(store, written) or (min(holders) if minted and holders else written)
    aliases = {written, *node.all("alias", str)} - {id_}
    replaced = {other for other, its_minted in holders.items() if its_minted and not minted}
    replaced |= {alias for alias in aliases - in_file if _known_as(store, alias) == alias}
    entry = _entry(node, id_)
    if known := artworks.get_entry(store, id_):
        entry = _completed(known, entry)
    for other in sorted(replaced - {id_}):
        views += artworks.get_views(store, other)
        entry = _completed(entry, artworks.get_entry(store, other) or entry)
    artworks.put_entry(store, entry)
    if not known:
        artworks.put_statements(
            store, {id_: [_observation(o, Channel.CATALOGUE, "words") for o in node.parts("stated")]}
        )
    merged: dict[str, View] = {}
    for view in (*artworks.get_views(store, id_), *views):
        merged.setdefault(view.picture, view)
    artworks.put_views(store, id_, list(merged.values()))
    for other in sorted(replaced - {id_}):
        artworks.absorb(store, other, id_)
    store.sql.execute("UPDATE artwork SET change = ? WHERE id = ?", (store.change, id_))
    return id_, aliases


def _completed(entry: Entry, other: Entry) -> Entry:
    """The entry, with its gaps filled from the other."""
    a, b = entry.artwork, other.artwork
    dated = a if a.date or a.earliest is not None or a.latest is not None else b
    artwork = replace(
        a, title=a.title or b.title, artist=a.artist or b.artist, collection=a.collection or b.collection,
        date=dated.date, earliest=dated.earliest, latest=dated.latest,
        subjects=(*a.subjects, *(subject for subject in b.subjects if subject not in a.subjects)),
        fields={**a.fields, **{name: value for name, value in b.fields.items() if not a.fields.get(name)}},
    )  # fmt: skip
    return entry._replace(artwork=artwork)


def _decisions(store: Store, node: Node) -> list[_Decided]:
    artwork = _known_as(store, node.one("id", str))
    assert artwork is not None
    return [
        _Decided(
            d.one("number", int), artwork, _concept(d), d.one("accepted", bool), d.text("who"), d.text("made"),
            d.text("note"), d.optional("undone", str),
        )
        for d in (*node.parts("decided"), *node.parts("decided_earlier"))
    ]  # fmt: skip


def _merge_decisions(store: Store, theirs: Iterable[_Decided]) -> None:
    """A decision that both sides have is kept once, and is undone if either undid it. The latest made holds."""
    histories: dict[tuple[str, str], list[_Decided]] = defaultdict(list)
    for decision in sorted(theirs, key=lambda d: d.number):
        histories[decision.artwork, decision.concept].append(decision)
    new: list[_Decided] = []
    later: list[_Decided] = []
    for key, history in histories.items():
        rows = store.rows("SELECT * FROM decision WHERE artwork = ? AND concept = ? ORDER BY number", *key)
        unmatched, first_new = [_Decided(*row) for row in rows], None
        for decision in history:
            if twin := next((d for d in unmatched if d[1:-1] == decision[1:-1]), None):
                unmatched.remove(twin)
                undo = "UPDATE decision SET undone = coalesce(undone, ?) WHERE number = ?"
                store.sql.execute(undo, (decision.undone, twin.number))
            else:
                new.append(decision)
                first_new = min(first_new or _instant(decision), _instant(decision))
        if first_new:  # the highest number holds, so those made after a new one must follow it
            after = [d.number for d in map(_Decided._make, rows) if _instant(d) > first_new]
            move = "DELETE FROM decision WHERE artwork = ? AND concept = ? AND number >= ? RETURNING *"
            later += map(_Decided._make, store.rows(move, *key, after[0]) if after else [])
    in_order = heapq.merge(*(sorted(side, key=lambda d: d.number) for side in (later, new)), key=_instant)
    store.insert("decision", [(None, *decision[1:]) for decision in in_order])


def _instant(decision: _Decided) -> datetime:
    made = datetime.fromisoformat(decision.made)
    return made if made.tzinfo else made.replace(tzinfo=UTC)
