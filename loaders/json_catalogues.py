"""JSON and JSON Lines: finds the records in a document, whatever wraps them, and hands each to its reader."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from emile.loaders.columns import Roles, describes_artworks, find_roles
from emile.loaders.formats import JSON_LINES_SUFFIXES
from emile.loaders.iiif import Link, is_iiif, read_iiif
from emile.loaders.linked_art import is_linked_art, read_linked_art
from emile.loaders.nodes import Node, text_of
from emile.loaders.records import NotACatalogueError, Record
from emile.loaders.rows import RowReader
from emile.loaders.statements import Reading
from emile.ontology.errors import InputError
from emile.ontology.tables import open_text, read_text

MAX_JSON_BYTES = 200 << 20  # a document is parsed whole
# An accession number such as 1939.10 must not become 1939.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None, strict=False)
_NO_RECORD = "not the record of an artwork"
_SPACE = re.compile(r"\s*")
_VALUE_KEYS = ("name", "title", "label", "term", "text", "value", "@value", "en", "display_name", "description")
_ADDRESS_KEYS = ("file", "path", "url", "src", "filename", "image_url", "web", "@id")


def read_json(path: Path, reading: Reading) -> Iterator[Record | InputError | Link]:
    lines = reading.source.lower().partition("?")[0].endswith(JSON_LINES_SUFFIXES)
    if lines:
        with open_text(path) as text:
            lines = text.readline(100).strip() not in {"[", "{"}  # ordinary JSON under the wrong name
    found = 0
    faults: list[InputError] = []  # held until the file is known to be a catalogue
    try:
        for where, document in _lines(path, reading) if lines else _documents(path, reading):
            if isinstance(document, InputError):
                faults.append(document)
                continue
            before = found
            among_works = bool(found and isinstance(document, dict) and _roles(document, reading))
            for node in _works(document, reading, among_works):
                found += 1
                yield from _read(node, reading, where or f"{reading.source}, record {found}")
            if found == before and (found or lines):
                faults.append(InputError(where or reading.source, _NO_RECORD))
            if found:
                yield from faults
                faults.clear()
    except RecursionError:
        raise InputError(reading.source, "the JSON is nested too deeply") from None
    if found:
        yield from faults
    elif broken := [fault for fault in faults if fault.cause != _NO_RECORD]:
        # In a folder, broken JSON is worth a word only if it looks like a catalogue's.
        with path.open("rb") as file:
            likely = re.search(rb'"(?:title|acno|@context)"', file.read(1 << 16), re.I)
        raise (InputError if likely else NotACatalogueError)(broken[0].source, broken[0].cause)
    else:
        cause = "no artworks in it: neither IIIF, nor a Linked Art object, nor records with a title or an image"
        raise NotACatalogueError(reading.source, cause)


def _lines(path: Path, reading: Reading) -> Iterator[tuple[str, Any]]:
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            where = f"{reading.source}, line {number}"
            try:
                if line.strip():
                    yield where, _DECODER.decode(line)
            except ValueError as error:
                yield where, InputError(where, f"not valid JSON: {getattr(error, 'msg', error)}")


def _documents(path: Path, reading: Reading) -> Iterator[tuple[str, Any]]:
    """Exports often hold several documents in a row."""
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(reading.source, f"JSON over {MAX_JSON_BYTES >> 20} MB; save it as JSON Lines (.jsonl) or CSV")
    text, position = read_text(path), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = _DECODER.raw_decode(text, space.end())
        except ValueError as error:
            yield "", InputError(reading.source, f"not valid JSON: {error}")
            return
        yield "", document


def _roles(node: Node, reading: Reading) -> Roles:
    return find_roles(tuple(node), tuple(reading.columns.items()))


def _works(value: Any, reading: Reading, among_works: bool = False) -> Iterator[Node]:
    """Among other works, any object is taken for one, so that none is dropped without a word."""
    if isinstance(value, list):
        among_works = any(isinstance(item, dict) and _is_row(item, reading) for item in value)
        for item in value:
            yield from _works(item, reading, among_works)
    elif isinstance(value, dict):
        sparse = among_works and not _wraps_works(value, reading)
        if is_iiif(value) or is_linked_art(value) or sparse or _is_row(value, reading):
            yield value
        elif "linked.art" not in str(value.get("@context")) or "type" not in value:  # not a person, place or set
            for inner in value.values():
                yield from _works(inner, reading)


def _is_row(node: Node, reading: Reading) -> bool:
    return describes_artworks(_roles(node, reading), reading.named) and not _wraps_works(node, reading)


def _wraps_works(node: Node, reading: Reading) -> bool:
    """Whether this is an export's envelope, which may have a title and a date of its own."""
    roles = _roles(node, reading)
    for key, value in node.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            inner = _roles(value[0], reading)
            if len(inner) > len(roles) and "title" in inner:
                return True
            if key.lower() in {"items", "records", "works", "artworks", "objects", "data", "results"}:
                return describes_artworks(inner, sure=True)
    return False


def _read(node: Node, reading: Reading, origin: str) -> Iterator[Record | InputError | Link]:
    if is_iiif(node):
        yield from read_iiif(node, reading)
    elif is_linked_art(node):
        yield read_linked_art(node, reading, origin)
    elif not _roles(node, reading):
        yield InputError(origin, _NO_RECORD)
    else:
        reader = RowReader(tuple(map(text_of, node)), reading)
        role_at = {position: role for role, positions in reader.roles.items() for position in positions}
        yield reader.record([_cell(value, role_at.get(n)) for n, value in enumerate(node.values())], origin)


def _cell(value: Any, role: str | None) -> str:
    """A value as a table would hold it. One that plays no role keeps its structure, as JSON."""
    if not isinstance(value, dict | list):
        return text_of(value)
    if role is None:
        return text_of(json.dumps(value, ensure_ascii=False)) if value else ""
    leaves = _leaves(value, _ADDRESS_KEYS if role in {"image", "link"} else _VALUE_KEYS)
    return ("|" if role in {"image", "subject"} else "; ").join(filter(None, leaves))


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item, keys)
    elif not isinstance(value, dict):
        yield text_of(value)
    else:
        # In a tree of subjects, such as Tate's, the branches are only headings.
        inner = next((value[key] for key in ("children", *keys) if value.get(key)), None)
        yield from _leaves(inner or [item for key, item in value.items() if key != "id"][:1], keys)
