"""IIIF Presentation 2 and 3: manifests, and the collections that list them."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from emile.loaders.addresses import name_in
from emile.loaders.columns import is_accession_number
from emile.loaders.nodes import Node, children, id_of, listed, text_of, type_of, whole_number
from emile.loaders.records import PictureRef, Record
from emile.loaders.rows import RowReader
from emile.loaders.statements import Reading, add_field, make_artwork, one_line
from emile.ontology.errors import InputError
from emile.ontology.values import Artwork

Metadata = list[tuple[str, str]]
# An image request that is not what its service would give for the whole picture.
_DETAIL_OR_TURNED = re.compile(r"/(?:(?:pct:)?[\d.]+(?:,[\d.]+){3}/[^/]+/!?\d+|full/[^/]+/(?:!\d+|[1-9]\d*))/\w+\.\w+$")
_MEMBER_KEYS = ("items", "members", "collections", "manifests")


@dataclass(frozen=True, slots=True)
class Link:
    """A document that a collection lists, still to be fetched."""

    ref: PictureRef


def is_iiif(node: Node) -> bool:
    if type_of(node) not in {"Manifest", "Collection", "Canvas"}:
        return node.get("protocol") == "http://iiif.io/api/image"
    return "iiif.io" in str(node.get("@context")) or "@type" in node or "items" in node


def read_iiif(node: Node, reading: Reading) -> Iterator[Record | InputError | Link]:
    if type_of(node) == "Collection":
        yield from _collection(node, reading)
    elif type_of(node) in {"Manifest", "Canvas"}:
        yield from _manifest(node, reading)
    else:  # an image's info.json
        ref = reading.place.picture(id_of(node).rstrip("/"))
        yield Record(Artwork(""), (replace(ref, service=ref.location),), reading.source, catalogued=False)


def _collection(node: Node, reading: Reading) -> Iterator[Record | InputError | Link]:
    members = children(node, *_MEMBER_KEYS) or children(node, "first")
    for member in members + children(node, "next"):
        if is_iiif(member) and children(member, "sequences", *_MEMBER_KEYS):
            yield from read_iiif(member, reading)
        elif id_of(member):
            yield Link(reading.place.picture(id_of(member)))
        else:
            yield InputError(reading.source, "the IIIF collection lists an item that has no address")
    if not members and "within" not in node:  # the last page of a long collection may be empty
        yield InputError(reading.source, "the IIIF collection lists nothing")


def _manifest(node: Node, reading: Reading) -> Iterator[Record | InputError]:
    """One work if the manifest shows a single object; otherwise, as in a book or an album, a work for each canvas."""
    sequence = next(iter(children(node, "sequences")), node)
    canvases = [node] if type_of(node) == "Canvas" else children(sequence, "canvases", "items")
    label, metadata = _text(node.get("label")), _metadata(node)
    hints = [hint for part in (node, sequence) for key in ("behavior", "viewingHint") for hint in listed(part.get(key))]
    one_object = "paged" not in hints and any(is_accession_number(name) for name, _ in metadata)
    if len(canvases) <= 1 or one_object:
        if len(canvases) == 1 and canvases[0] is not node:
            metadata += _metadata(canvases[0])
        pictures = tuple(picture for canvas in canvases for picture in _pictures(canvas, reading))
        yield Record(_artwork(id_of(node), label, metadata, reading), pictures, reading.source)
        return
    whole = _artwork("", label, metadata, reading)
    # The subjects of a whole book are no evidence of what one page shows.
    shared = dict(whole.fields)
    add_field(shared, "Subjects of the whole", " | ".join(whole.subjects))
    for number, canvas in enumerate(canvases, 1):
        own = _text(canvas.get("label"))
        # A label such as "f. 33v" or "Page 2" is no title by itself.
        numbered = not re.search(r"[^\W\d]{4}", re.sub(r"(?i)page|folio|image|plate|recto|verso", "", own))
        title = f"{label}, {own.strip('- ') or number}" if numbered else own
        statements = [*_metadata(canvas), ("Part of", label), ("Manifest", id_of(node))]
        artwork = _artwork(id_of(canvas), title, statements, reading)
        dated = artwork if artwork.date else whole
        artwork = replace(
            artwork,
            artist=artwork.artist or whole.artist,
            date=dated.date,
            earliest=dated.earliest,
            latest=dated.latest,
            fields={**shared, **artwork.fields},
        )
        yield Record(artwork, tuple(_pictures(canvas, reading)), f"{reading.source}, canvas {number}")


def _artwork(id_: str, label: str, metadata: Metadata, reading: Reading) -> Artwork:
    """The metadata is read as a catalogue's row. The id stays the IIIF one, which is unique across institutions."""
    reader = RowReader(tuple(name for name, _ in metadata), reading)
    row = reader.record([value for _, value in metadata], "").artwork
    fields = dict(row.fields)
    for role in ("id", "image"):
        for position in reader.roles.get(role, ()):
            add_field(fields, *metadata[position])
    title = row.title or label
    add_field(fields, "Label", label if label != title else "")
    if "id" in reading.columns and row.id:
        return replace(row, title=title, fields=fields)
    years = row.earliest, row.latest
    return make_artwork(
        reading, id_, title=title, artist=row.artist, date=row.date, years=years, subjects=row.subjects, fields=fields
    )


def _metadata(node: Node) -> Metadata:
    pairs = children(node, "metadata", "requiredStatement")
    metadata = [(_text(pair.get("label")), " | ".join(_texts(pair.get("value")))) for pair in pairs]
    # `attribution` is a credit line here, though a catalogue's column of that name holds the artist.
    metadata = [("Credit" if name.lower() == "attribution" else name, value) for name, value in metadata]
    others = {"summary": "Description", "description": "Description", "attribution": "Credit"}
    others |= {"rights": "Rights", "license": "Rights"}
    return [pair for pair in metadata + [(name, _text(node.get(key))) for key, name in others.items()] if pair[1]]


def _text(value: Any) -> str:
    return "; ".join(_texts(value))


def _texts(value: Any) -> list[str]:
    """The values in English, or else in no language, or else in the first one given; without their HTML."""
    languages: dict[str, list[Any]] = {}
    for part in listed(value):
        if not isinstance(part, dict):
            part = {"none": part}
        elif "@value" in part or "@id" in part:
            part = {text_of(part.get("@language")): part.get("@value") or part.get("@id")}
        for language, texts in part.items():
            languages.setdefault(language.partition("-")[0], []).extend(listed(texts))
    chosen = map(text_of, next(filter(None, [*map(languages.get, ("en", "none", "")), *languages.values()]), []))
    return [plain for text in chosen if (plain := one_line(html.unescape(_without_tags(text))))]


def _without_tags(text: str) -> str:
    return re.sub(r"</?[a-zA-Z][^<>]*>", "", re.sub(r"(?i)<br ?/?>|</p>", " ", text))


def _pictures(canvas: Node, reading: Reading) -> Iterator[PictureRef]:
    size_wh = whole_number(canvas.get("width")), whole_number(canvas.get("height"))
    painted = children(canvas, "images") + [a for page in children(canvas, "items") for a in children(page, "items")]
    for annotation in painted:
        for body in children(annotation, "resource", "body"):
            if ref := _picture(body, reading):
                where = _xywh(children(annotation, "on", "target"), size_wh)
                yield replace(ref, canvas=id_of(canvas), canvas_wh=size_wh if all(size_wh) else None, canvas_xywh=where)


def _picture(body: Node, reading: Reading) -> PictureRef | None:
    if type_of(body) == "Choice":  # the first is the ordinary photograph, the others X-rays and the like
        choices = (_picture(choice, reading) for choice in children(body, "default", "items", "item"))
        return next(filter(None, choices), None)
    selector = next(iter(children(body, "selector")), {})
    region, rotation = text_of(selector.get("region")), text_of(selector.get("rotation"))
    if type_of(body) == "SpecificResource":
        body = next(iter(children(body, "source", "full")), {})
    if type_of(body) not in {"Image", ""} or body.get("id") == "rdf:nil":
        return None
    services = (s for s in children(body, "service") if re.search(r"ImageService|/image|level\d", str(s)))
    service = next((id_of(s).removesuffix("/info.json").rstrip("/") for s in services), "")
    url = id_of(body)
    if (region or rotation) and service:
        size = "max" if "ImageService3" in str(body) else "full"
        url = f"{service}/{region or 'full'}/{size}/{rotation or 0}/default.jpg"
    if not (url or service):
        return None
    ref = reading.place.picture(url or service)
    if not service or _DETAIL_OR_TURNED.search(url):
        return ref
    return replace(ref, name=name_in(service), service=reading.place.picture(service).location)


def _xywh(targets: list[Node], size_wh: tuple[int, int]) -> tuple[int, int, int, int] | None:
    for target in targets:
        fragments = [id_of(target), *(text_of(selector.get("value")) for selector in children(target, "selector"))]
        if found := re.search(r"xywh=(pixel:|percent:)?" + ",".join([r"(\d{1,9}(?:\.\d+)?)"] * 4), " ".join(fragments)):
            scales = [side / 100 for side in size_wh * 2] if found[1] == "percent:" else [1] * 4
            x, y, width, height = (round(float(n) * scale) for n, scale in zip(found.groups()[1:], scales, strict=True))
            return x, y, width, height
    return None
