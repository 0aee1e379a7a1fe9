"""The way in: any mixture of folders, archives, catalogues, pictures and addresses, as one stream of records."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from emile.loaders.addresses import is_url, name_in, origin_of, trusted_origin
from emile.loaders.archives import split_member
from emile.loaders.columns import ROLES
from emile.loaders.fetch import Downloader
from emile.loaders.folders import files_in, members_in
from emile.loaders.formats import (
    CATALOGUE_SUFFIXES,
    JSON_LINES_SUFFIXES,
    PICTURE_FORMATS,
    PICTURE_SUFFIXES,
    TABLE_SUFFIXES,
    format_of,
)
from emile.loaders.iiif import Link
from emile.loaders.json_catalogues import read_json
from emile.loaders.lido import read_lido
from emile.loaders.places import Disk, InFolder, OnTheWeb, Place, Tree, Zipped
from emile.loaders.records import NotACatalogueError, PictureRef, Record
from emile.loaders.rows import read_rows, wrong_columns
from emile.loaders.statements import Reading
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Artwork

MAX_LINKED_DOCUMENTS = 100_000  # under one source; a server can make up pages without end

Items = Iterator[Record | InputError]


def load(
    sources: Sequence[str], downloader: Downloader, columns: Mapping[str, str] | None = None, collection: str = ""
) -> Items:
    """Stream the records of every source, with an error in place of each thing that is skipped."""
    return chain.from_iterable(load_each(sources, downloader, columns, collection).values())


def load_each(
    sources: Sequence[str], downloader: Downloader, columns: Mapping[str, str] | None = None, collection: str = ""
) -> dict[str, Items]:
    """A stream for each source, by its absolute path or its address.

    `columns` maps a role to the header that plays it. A wrong call raises UsageError before anything is read.
    """
    columns = dict(columns or {})
    for role, header in columns.items():
        if role not in ROLES:
            raise UsageError(f"{role!r} is not a column's role; choose from {', '.join(ROLES)}")
        if not header.strip():
            raise UsageError(f"no column is named for the role {role}")
    locations = [_location(source, columns) for source in sources]
    loader = _Loader(downloader, columns, collection.strip())
    return {location: loader.source(location) for location in locations}


def _location(source: str, columns: Mapping[str, str]) -> str:
    if is_url(source):
        return source
    if not os.path.exists(os.path.expanduser(source)):  # noqa: PTH110, PTH111 (pathlib takes "" for this folder)
        cause = "only http and https addresses can be read" if "://" in source else "no such file or folder"
        raise UsageError(f"{source}: {cause}")
    path = Path(source).expanduser()
    # A linked file keeps its own name, and its neighbours are those of the link.
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if str(path).encode(errors="replace").decode() != str(path):
        raise UsageError(f"{os.fsencode(path).decode(errors='replace')}: its name is not UTF-8; rename it")
    is_table = path.suffix.lower() in TABLE_SUFFIXES and path.is_file()
    if columns and is_table and (problem := wrong_columns(path, columns)):
        raise UsageError(f"{source} {problem}")
    return path.as_posix()


class _Loader:
    def __init__(self, downloader: Downloader, columns: Mapping[str, str], collection: str) -> None:
        self.downloader, self.columns, self.collection = downloader, columns, collection
        self.disk = Disk()

    def source(self, location: str) -> Items:
        try:
            if is_url(location):
                yield from self._address(location)
            elif Path(location).is_dir():
                yield from self._tree(location, self.disk, files_in(location))
            else:
                yield from self._file(location)
        except InputError as error:
            yield error

    def _file(self, location: str) -> Items:
        ref = self.disk.ref(location)
        if location.lower().endswith(PICTURE_SUFFIXES) or format_of(self.downloader.fetch(ref)) in PICTURE_FORMATS:
            yield self._loose(ref)
        elif location.lower().endswith(".zip"):
            yield from self._archive(location)
        else:
            place = InFolder(self.disk, posixpath.dirname(location))
            yield from self._catalogue(Path(location), self._reading(location, place))

    def _address(self, url: str) -> Items:
        ref = PictureRef(url, name_in(url))
        # A picture's download is left to the caller, who can do several at a time.
        if url.lower().partition("?")[0].endswith(PICTURE_SUFFIXES):
            yield self._loose(ref)
            return
        path, final_url = self.downloader.document(url)
        found = format_of(path)
        if found in PICTURE_FORMATS:
            yield self._loose(ref)
        elif found == "zip" and not ref.name.lower().endswith(TABLE_SUFFIXES):
            yield from self._archive(url if url.lower().endswith(".zip") else f"{url}#.zip")
        else:
            yield from self._catalogue(path, self._reading(url, OnTheWeb(final_url, origin_of(url))))

    def _archive(self, location: str) -> Items:
        tree = self._zipped(location, None)
        yield from self._tree(location, tree, members_in(tree.members))

    def _tree(self, location: str, tree: Tree, paths: Iterable[str | InputError]) -> Items:
        """The catalogues in a folder or an archive, then the pictures that none of them names."""
        pictures: dict[str, PictureRef] = {}
        catalogues: list[str] = []
        empty = True
        for path in paths:
            if isinstance(path, InputError):
                empty = False
                yield path
            elif path.lower().endswith(CATALOGUE_SUFFIXES):
                catalogues.append(path)
            elif path.lower().endswith(PICTURE_SUFFIXES) or (tree is self.disk and _is_bare_picture(path)):
                ref = tree.ref(path)
                pictures[ref.location] = ref
        for path in catalogues:
            for item in self._found_catalogue(tree, path):
                empty = False
                for ref in item.pictures if isinstance(item, Record) else ():
                    pictures.pop(ref.location, None)
                yield item
        yield from map(self._loose, pictures.values())
        if empty and not pictures:
            yield InputError(location, "holds no pictures and no catalogue")

    def _found_catalogue(self, tree: Tree, path: str) -> Items:
        ref = tree.ref(path)
        reading = self._reading(ref.location, InFolder(tree, posixpath.dirname(path)), named=False)
        try:
            yield from self._catalogue(self.downloader.fetch(ref), reading)
        except NotACatalogueError:
            return
        except InputError as error:
            yield error

    def _catalogue(self, path: Path, reading: Reading) -> Items:
        """A catalogue's records, and those of the documents that it lists, depth first and each once."""
        links: list[PictureRef] = []
        seen = {reading.source}

        def read(path: Path, reading: Reading) -> Items:
            listed = []
            for item in _joined(_read(path, reading)):
                if isinstance(item, Record):
                    yield replace(item, catalogue=reading.source)
                elif isinstance(item, InputError):
                    yield item
                elif item.ref.location not in seen:
                    seen.add(item.ref.location)
                    listed.append(item.ref)
            links.extend(reversed(listed))

        yield from read(path, reading)
        for _ in range(MAX_LINKED_DOCUMENTS):
            if not links:
                return
            try:
                yield from read(*self._linked(links.pop()))
            except InputError as error:
                yield error
        if links:
            yield InputError(reading.source, f"stopped after {MAX_LINKED_DOCUMENTS:,} documents; name a smaller part")

    def _linked(self, ref: PictureRef) -> tuple[Path, Reading]:
        inside = split_member(ref.location)
        if is_url(ref.location) and not inside:
            path, final_url = self.downloader.document(ref.location, ref.named_origin)
            return path, self._reading(
                ref.location, OnTheWeb(final_url, trusted_origin(ref.location, ref.named_origin))
            )
        path = self.downloader.fetch(ref)  # first, as it refuses what the link may not reach
        tree, name = (self._zipped(inside[0], ref.named_origin), inside[1]) if inside else (self.disk, path.as_posix())
        return path, self._reading(ref.location, InFolder(tree, posixpath.dirname(name)))

    def _zipped(self, location: str, named_origin: str | None) -> Zipped:
        members = self.downloader.archive(location, named_origin).members
        return Zipped(location, members, trusted_origin(location, named_origin) if is_url(location) else None)

    def _reading(self, source: str, place: Place, named: bool = True) -> Reading:
        return Reading(source, place, self.columns, self.collection, named)

    def _loose(self, ref: PictureRef) -> Record:
        return Record(Artwork("", collection=self.collection), (ref,), ref.location, catalogued=False)


def _read(path: Path, reading: Reading) -> Iterator[Record | InputError | Link]:
    """Read a catalogue by its content. Errors name it as the user knows it, not by the path of a stored copy."""
    try:
        found = format_of(path)
        if found == "JSON" or (not found and reading.source.lower().endswith((".json", *JSON_LINES_SUFFIXES))):
            yield from read_json(path, reading)
        elif found == "XML":
            yield from read_lido(path, reading)
        elif found in {"", "workbook"} or (found == "zip" and reading.source.lower().endswith(TABLE_SUFFIXES)):
            yield from read_rows(path, reading)
        else:
            cause = f"neither a picture nor a catalogue: its content is of another kind ({found})"
            raise NotACatalogueError(path, "the file is empty" if found == "empty" else cause)
    except InputError as error:
        if error.source != str(path):
            raise
        raise type(error)(reading.source, error.cause) from error


def _joined(items: Iterable[Record | InputError | Link]) -> Iterator[Record | InputError | Link]:
    """Neighbouring rows of one id pool their subjects, as databases export a row for each keyword."""
    rows: list[Record] = []

    def pooled() -> list[Record]:
        if len(rows) < 2:
            return rows
        subjects = tuple(dict.fromkeys(subject for row in rows for subject in row.artwork.subjects))
        return [replace(rows[0], artwork=replace(rows[0].artwork, subjects=subjects)), *rows[1:]]

    try:
        for item in items:
            id_ = item.artwork.id if isinstance(item, Record) else ""
            if rows and id_ != rows[0].artwork.id:
                yield from pooled()
                rows = []
            if isinstance(item, Record) and id_:
                rows.append(item)
            else:
                yield item
    except InputError:  # a file that breaks off keeps the records before the break
        yield from pooled()
        raise
    yield from pooled()


def _is_bare_picture(path: str) -> bool:
    """Scans are often named by accession number alone, like `1939.1.218`."""
    if posixpath.splitext(path)[1][1:2].isalpha() or not Path(path).is_file():
        return False
    try:
        return format_of(Path(path)) in PICTURE_FORMATS
    except InputError:
        return False
