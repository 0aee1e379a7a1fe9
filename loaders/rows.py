"""Catalogues with a row for each artwork: CSV, TSV and workbooks, and the rows of flat JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from emile.loaders.addresses import is_url, name_in
from emile.loaders.columns import describes_artworks, find_roles, listing, missing_columns, plain_name, role_of
from emile.loaders.formats import PICTURE_SUFFIXES
from emile.loaders.records import NotACatalogueError, PictureRef, Record
from emile.loaders.statements import Reading, add_field, make_artwork, stated_years
from emile.ontology.errors import InputError
from emile.ontology.tables import NotATableError, read_chunks

if TYPE_CHECKING:
    import pandas as pd

_AFTER_A_SUFFIX = "|".join(rf"(?<=\{suffix})" for suffix in PICTURE_SUFFIXES)
# Commas and semicolons also occur inside names and addresses.
_BETWEEN_PICTURES = re.compile(rf"[|\n]|(?=[;,])(?:{_AFTER_A_SUFFIX})[;,]|[;,]?\s+(?=https?://)|;(?=https?://)", re.I)
_BETWEEN_SUBJECTS = re.compile(r"[|\n]|;(?![^()]*\))")
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|totale|totaal|summe|gesamt)[ :\d]*", re.I)
_NO_VALUE = {"", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null", "\\n"}
# Saved beside the pictures and ingested with them, these would turn the machine's claims into the catalogue's.
_OWN_TABLES = ({"artwork", "concept"}, {"artwork", "figures", "scenes", "symbols"}, {"concept", "verdict"})
# The Web Gallery of Art's catalogue links to each picture's page, which has the picture's own path.
_WGA_PAGE = re.compile(r"(https?://(?:www\.)?wga\.hu)/html/(.+)\.html")


class RowReader:
    """Makes records from the rows under one header."""

    def __init__(self, headers: tuple[str, ...], reading: Reading) -> None:
        self.reading = reading
        self.roles = find_roles(headers, tuple(reading.columns.items()))
        self._names = [header or f"column {number}" for number, header in enumerate(headers, 1)]
        # `Image 1` and `Image 2` are two pictures, but `file` and `image_url` are two ways to one.
        by_name = groupby(self.roles.get("image", ()), lambda position: role_of(headers[position]))
        self._picture_columns = [list(positions) for _, positions in by_name]
        self._previous = ("", "")

    def record(self, cells: Sequence[str], origin: str) -> Record:
        used: set[int] = set()

        def first(role: str, keep: bool = False, columns: int | None = None) -> str:
            for position in self.roles.get(role, ())[:columns]:
                if cells[position].lower() not in _NO_VALUE:
                    if not keep:
                        used.add(position)
                    return cells[position]
            return ""

        # A second id column numbers the works differently, so it can't stand in for the first.
        id_, collection = first("id", columns=1), first("collection", keep=True)
        if id_ == self._previous[0] and id_ and not collection:  # a row that only adds a picture
            collection = self._previous[1]
        self._previous = id_, collection
        title, artist, date = first("title"), first("artist"), first("date")
        years = stated_years(first("earliest", keep=True), first("latest", keep=True))
        subject_columns = self.roles.get("subject", ())
        used.update(subject_columns)
        subjects = [part for n in subject_columns if cells[n] for part in _BETWEEN_SUBJECTS.split(cells[n])]
        pictures = self._pictures(cells, id_, used)
        fields: dict[str, str] = {}
        for position, cell in enumerate(cells):
            if cell and position not in used:
                add_field(fields, self._names[position], cell)
        artwork = make_artwork(
            self.reading,
            id_,
            title=title,
            artist=artist,
            date=date,
            years=years,
            collection=collection,
            subjects=[subject for subject in subjects if subject.lower() not in _NO_VALUE],
            fields=fields,
        )
        return Record(artwork, pictures, origin)

    def _pictures(self, cells: Sequence[str], id_: str, used: set[int]) -> tuple[PictureRef, ...]:
        place = self.reading.place
        ways = [(way, names) for way in self._picture_columns if (names := [*self._written(cells, way)])]
        if len(ways) > 1:  # a file that isn't here gives way to an address
            ways = [way for way in ways if any(is_url(name) or place.find(name) for name in way[1])] or ways
        if ways:
            used.update(ways[0][0])
            return tuple(dict.fromkeys(map(self._picture, ways[0][1])))
        for position in self.roles.get("link", ()):
            link = _WGA_PAGE.sub(r"\1/art/\2.jpg", cells[position])
            if link.lower().partition("?")[0].endswith(PICTURE_SUFFIXES):
                return (self._picture(link),)
        named_by_id = place.find(id_) if id_ and not self._picture_columns and "/" not in id_ else None
        return (named_by_id,) if named_by_id and named_by_id.name.lower().endswith(PICTURE_SUFFIXES) else ()

    def _written(self, cells: Sequence[str], positions: list[int]) -> Iterator[str]:
        for position in positions:
            parts = _BETWEEN_PICTURES.split(cells[position])
            if len(parts) > 1 and self.reading.place.find(cells[position]):
                parts = [cells[position]]
            yield from (name for part in parts if (name := part.strip()).lower() not in _NO_VALUE)

    def _picture(self, written: str) -> PictureRef:
        ref = self.reading.place.picture(written)
        if is_url(ref.location) and ref.location.endswith("/info.json"):
            service = ref.location.removesuffix("/info.json")
            return replace(ref, location=service, name=name_in(service), service=service)
        return ref


def _chunks(path: Path, columns: Mapping[str, str]) -> Iterator["pd.DataFrame | InputError"]:
    chosen = {plain_name(header) for header in columns.values()}
    return read_chunks(path, lambda key: plain_name(key) in chosen or role_of(key) is not None)


def wrong_columns(path: Path, columns: Mapping[str, str]) -> str:
    """A message if no sheet of a table has the columns that the user named. Other faults are left to the reading."""
    problem = ""
    with suppress(InputError):
        for chunk in _chunks(path, columns):
            if not isinstance(chunk, InputError):
                problem = missing_columns(list(chunk.columns), columns)
                if not problem or not chunk.attrs["sheet"]:
                    break
    return problem


def read_rows(path: Path, reading: Reading) -> Iterator[Record | InputError]:
    """The records of every sheet that lists artworks."""
    readers: dict[str, RowReader] = {}
    bad_rows: list[InputError] = []  # held until the table is known to be a catalogue
    refusal: InputError | None = NotACatalogueError(reading.source, "has a header but no rows")
    try:
        for chunk in _chunks(path, reading.columns):
            if isinstance(chunk, InputError):
                bad_rows.append(InputError(reading.source, chunk.cause))
                continue
            sheet, headers = chunk.attrs["sheet"], tuple(chunk.columns)
            reader = readers.setdefault(sheet, RowReader(headers, reading))
            if problem := _refusal(reader, headers):
                if not sheet:
                    raise problem
                refusal = refusal and problem
                continue
            if bad_rows or len(chunk):
                refusal = None
            yield from bad_rows
            bad_rows.clear()
            where = f"{reading.source}, sheet {sheet}" if sheet else reading.source
            for number, cells in zip(chunk.index, chunk.to_numpy().tolist(), strict=True):
                record = reader.record(cells, f"{where}, row {number}")
                work = record.artwork
                if not (work.id or work.title or work.artist or record.pictures):
                    yield InputError(record.origin, "has no id, title, artist or image")
                elif record.pictures or not _is_total(cells):
                    yield record
    except NotATableError as error:
        raise NotACatalogueError(reading.source, error.cause) from error
    if refusal:
        raise refusal


def _is_total(cells: list[str]) -> bool:
    """Whether a row is the sum at the foot of a spreadsheet: that word, and only numbers."""
    first, *others = filter(None, cells)
    return bool(_TOTAL.fullmatch(first)) and not any(map(str.isalpha, "".join(others)))


def _refusal(reader: RowReader, headers: tuple[str, ...]) -> InputError | None:
    reading = reader.reading
    if not reading.columns and any(own <= set(headers) for own in _OWN_TABLES):
        cause = "a table of Emile's own claims or decisions, not a catalogue; to read it all the same, pass --column"
        return NotACatalogueError(reading.source, cause)
    if not describes_artworks(reader.roles, reading.named):
        cause = f"not a catalogue of artworks: it has no title or image column among {listing(headers)}"
        return NotACatalogueError(reading.source, cause)
    missing = missing_columns(headers, reading.columns)
    return InputError(reading.source, missing) if missing else None
