"""Pictures in the record: what was seen in them, their embeddings, and where their files are."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np

from emile.extractors.weight_files import LARGER_ENCODER
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.values import Box, Channel, Effort, Observation, Picture, Reading

_HALF = np.dtype("<f2")


def box_cells(box: Box | None) -> tuple[float | None, ...]:
    return box.xyxy if box else (None,) * 4


def cells_box(cells: Sequence[Any]) -> Box | None:
    return None if cells[0] is None else Box(*cells)


def put_reading(store: Store, reading: Reading, knowledge: str) -> None:
    """Store a picture or replace what was seen in it. The claims of its artworks become due."""
    picture = reading.picture
    store.sql.execute(
        "INSERT INTO picture VALUES (?, ?, ?, ?, ?, ?, ?, '', 0) ON CONFLICT DO UPDATE SET "
        "encoder = excluded.encoder, effort = excluded.effort, extractors = excluded.extractors",
        (
            picture.id,
            picture.width,
            picture.height,
            picture.encoder,
            picture.effort,
            picture.extractors,
            picture.caption,
        ),
    )
    vectors = (array.astype(_HALF).tobytes() for array in (reading.embedding, reading.people))
    store.insert("embedding", [(picture.id, picture.encoder, picture.effort, *vectors)], "REPLACE")
    if reading.larger is not None:
        row = picture.id, LARGER_ENCODER, picture.effort, reading.larger.astype(_HALF).tobytes(), b""
        store.insert("embedding", [row], "REPLACE")
    store.sql.execute("DELETE FROM heat WHERE picture = ?", (picture.id,))
    store.insert(
        "heat", [(picture.id, c, (m * 255).round().astype(np.uint8).tobytes()) for c, m in reading.heat.items()]
    )
    store.sql.execute("DELETE FROM removed WHERE kind = 'picture' AND id = ?", (picture.id,))
    put_observations(store, picture.id, reading.observations, knowledge)


def put_observations(store: Store, picture: str, observations: Iterable[Observation], knowledge: str) -> None:
    store.sql.execute("DELETE FROM observation WHERE picture = ?", (picture,))
    rows = [
        (picture, number, o.concept, o.channel, o.extractor, o.model, o.confidence, o.strength, o.asserted, o.person,
         *box_cells(o.box), o.detail)
        for number, o in enumerate(observations)
    ]  # fmt: skip
    store.insert("observation", rows)
    store.sql.execute("UPDATE picture SET knowledge = ?, change = ? WHERE id = ?", (knowledge, store.change, picture))
    store.sql.execute(
        "UPDATE artwork SET knowledge = '' WHERE id IN (SELECT artwork FROM artwork_picture WHERE picture = ?)",
        (picture,),
    )


def get_picture(store: Store, id_: str) -> Picture | None:
    for width, height, encoder, effort, extractors, caption in store.rows(
        "SELECT width, height, encoder, effort, extractors, caption FROM picture WHERE id = ?", id_
    ):
        return Picture(id_, width, height, encoder, Effort(effort), extractors, caption)
    return None


def get_observations(store: Store, picture: str) -> tuple[Observation, ...]:
    return tuple(
        Observation(concept, Channel(channel), extractor, model, confidence, cells_box(box), person, bool(sure), detail)
        for concept, channel, extractor, model, confidence, person, sure, detail, *box in store.rows(
            "SELECT concept, channel, extractor, model, confidence, person, asserted, detail, x0, y0, x1, y1 "
            "FROM observation WHERE picture = ? ORDER BY number",
            picture,
        )
    )


def get_reading(store: Store, id_: str) -> Reading:
    picture = get_picture(store, id_)
    if picture is None:
        raise KeyError(id_)
    rows = store.rows(
        "SELECT encoder, whole, people FROM embedding WHERE (picture, effort) = (?, ?)", id_, picture.effort
    )
    vectors = {encoder: (_vector(whole), _vector(people)) for encoder, whole, people in rows}
    embedding, people = vectors.pop(picture.encoder)
    larger = vectors[LARGER_ENCODER][0] if picture.effort == Effort.THOROUGH and LARGER_ENCODER in vectors else None
    heat = {
        concept: np.frombuffer(cells, np.uint8).reshape(isqrt(len(cells)), -1) / 255
        for concept, cells in store.rows("SELECT concept, map FROM heat WHERE picture = ?", id_)
    }
    return Reading(picture, get_observations(store, id_), embedding, people.reshape(-1, len(embedding)), heat, larger)


def embeddings(store: Store, encoder: str, batch: int = 4096) -> Iterator[tuple[list[str], np.ndarray]]:
    """Picture ids and their whole-picture embeddings under one encoder, a batch at a time."""
    cursor = store.sql.execute(
        "SELECT e.picture, e.whole FROM embedding AS e JOIN picture AS p "
        "ON p.id = e.picture AND p.encoder = e.encoder AND p.effort = e.effort WHERE e.encoder = ?",
        (encoder,),
    )
    while rows := cursor.fetchmany(batch):
        yield [id_ for id_, _ in rows], _vector(b"".join(whole for _, whole in rows)).reshape(len(rows), -1)


def put_file(store: Store, location: str, name: str, path: Path, picture: str, stamp: tuple[int, int]) -> None:
    """`stamp` is the size and modification time that the file had when it was hashed."""
    kept = path.relative_to(store.folder) if path.is_relative_to(store.folder) else path
    row = (location, unicodedata.normalize("NFC", name), str(kept), *stamp, picture)
    if store.rows("SELECT * FROM file WHERE location = ?", location) != [row]:
        store.insert("file", [row], "REPLACE")


def file_stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def picture_at(store: Store, location: str, stamp: tuple[int, int]) -> str | None:
    """The picture last found at a location, if the file there has not changed."""
    return store.value("SELECT picture FROM file WHERE location = ? AND size = ? AND modified_ns = ?", location, *stamp)


def picture_path(store: Store, picture: str, location: str | None = None) -> Path | None:
    """A file on this machine that still holds the picture; with `location`, only the one from there."""
    from emile.loaders.pictures import picture_id

    for kept, *stamp in store.rows(
        "SELECT path, size, modified_ns FROM file WHERE picture = ? AND location = coalesce(?, location)",
        picture,
        location,
    ):
        path = store.folder / kept
        if path.is_file() and (list(file_stamp(path)) == stamp or picture_id(path) == picture):
            return path
    return None


def drop_unused(store: Store, pictures: Iterable[str]) -> None:
    """Remove those of the pictures that no artwork has."""
    unused = store.column(
        f"DELETE FROM picture WHERE id {IN_LIST} "
        "AND NOT EXISTS (SELECT 1 FROM artwork_picture WHERE picture = picture.id) RETURNING id",
        among(pictures),
    )
    store.insert("removed", [("picture", id_, store.change) for id_ in unused], "REPLACE")


def _vector(cells: bytes) -> np.ndarray:
    return np.frombuffer(cells, _HALF).astype(np.float32)
