"""Pictures that a visitor sends: to be read, to be added, or to search by."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from threading import Lock
from typing import BinaryIO

from emile.kg.artworks import holders
from emile.kg.store import Store
from emile.library import Library
from emile.loaders.formats import PICTURE_SUFFIXES
from emile.loaders.pictures import decode, picture_id
from emile.ontology.errors import InputError
from emile.ontology.values import Box
from emile.queries.similar import nearest
from emile.shelf import Shelf
from emile.web.desks import Desk
from emile.web.images import embedded
from emile.web.views.cards import Card, cards
from emile.web.views.lesson import Lesson, Teacher

MOST_MB = 100
ALIKE, SKETCH_MATCHES = 12, 30
_MODELS = Lock()  # they take over a gigabyte for each picture that is being read


@dataclass(frozen=True)
class Analysis:
    """A picture, read from its pixels alone. `held` lists the works that have this very file already."""

    lesson: Lesson
    held: list[Card]
    alike: list[Card]


@dataclass(frozen=True)
class Match:
    """`box` is where in the work's picture the sketch fits."""

    work: Card
    score: float
    box: Box


@contextmanager
def received(name: str, content: BinaryIO) -> Iterator[Path]:
    """The picture as a file of its own. Errors name it as its sender did."""
    plain = re.sub(r'[\x00-\x1f\ud800-\udfff<>:"|?*;#%]', "_", PurePosixPath(name.replace("\\", "/")).name)
    stem, suffix = os.path.splitext(plain)  # noqa: PTH122
    stem = stem.encode()[:150].decode(errors="ignore").strip(". ~") or "picture"
    with TemporaryDirectory(prefix="emile-") as folder:
        path = Path(folder, stem + (suffix if suffix.lower() in PICTURE_SUFFIXES else ".jpg"))
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        try:
            decode(path, 64)  # so that nothing but a picture reaches an ingest, which would follow a catalogue's links
            yield path
        except InputError as error:
            if path.name not in error.source:
                raise
            raise InputError(plain or "the picture", error.cause) from error


def analyse(desk: Desk, own: Path, picture: Path) -> Analysis:
    """It is ingested into a passing library that knows all that the one in `own` knows."""
    shelf, encoder = Shelf(own), desk.shelf.encoder
    with TemporaryDirectory(prefix="emile-") as folder, Library(folder) as scratch:
        for known in (shelf.vocabulary_folder, shelf.weights_folder, shelf.facets_folder, shelf.parts_folder):
            if known.is_dir():
                shutil.copytree(known, Path(folder, known.name))
        _ingest(scratch, picture, pixels_only=True, encoder=encoder)
        work = scratch.show(picture)
        lesson = Teacher(work, embedded(work.store)).lesson()
    store, vocabulary = desk.store, desk.knowledge.vocabulary
    held = holders(store, work.views[0].picture)
    alike = [id_ for id_ in nearest(store, encoder, work.readings[0].embedding, ALIKE)["artwork"] if id_ not in held]
    return Analysis(lesson, cards(store, vocabulary, held), cards(store, vocabulary, alike))


def add(desk: Desk, own: Path, picture: Path, title: str, artist: str, date: str) -> str:
    """The file goes into the library in `own`, beside a catalogue of one row. Returns the artwork's id."""
    id_ = picture_id(picture)
    if held := holders(desk.store, id_):  # an ingest would take the row for a correction of that work
        raise InputError(picture, f"it is in the library already, as {held[0]}")
    folder = own / "pictures" / "added" / id_[:16]
    folder.mkdir(parents=True, exist_ok=True)
    kept, catalogue = folder / picture.name, folder / "catalogue.json"
    shutil.copyfile(picture, kept)
    row = {"file": kept.name, "title": title, "artist": artist, "date": date}
    catalogue.write_text(json.dumps([row]), "utf-8")
    with Library(own) as library:
        _ingest(library, catalogue if title or artist or date else kept)
    with closing(Store(own)) as store:
        return holders(store, id_)[0]


def like_sketch(desk: Desk, sketch: Path) -> list[Match]:
    rows = {row["artwork"]: row for row in desk.search(sketch=sketch, limit=SKETCH_MATCHES).to_dict("records")}
    return [
        Match(card, rows[card.id]["score"], Box.clipped(*(rows[card.id][edge] for edge in ("x0", "y0", "x1", "y1"))))
        for card in cards(desk.store, desk.knowledge.vocabulary, list(rows))
    ]


def _ingest(library: Library, source: Path, pixels_only: bool = False, encoder: str | None = None) -> None:
    with _MODELS:
        report = library.ingest(source, pixels_only=pixels_only, encoder=encoder)
    if report.skipped:
        raise report.skipped[0]
