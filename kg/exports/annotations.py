"""What is asserted, as W3C Web Annotations and as IIIF annotation pages. A viewer would show a candidate as a fact."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from emile.kg.artworks import View, get_views
from emile.kg.exports.claims import ClaimRow, placed_rows
from emile.kg.exports.documents import Node, web_address, write_array
from emile.kg.fragments import percent_fragment, pixel_fragment
from emile.kg.listing import all_ids
from emile.kg.rdf import Mapping
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.triples import term
from emile.ontology.values import Box, Kind

W3C_CONTEXT = "http://www.w3.org/ns/anno.jsonld"
IIIF_CONTEXT = "http://iiif.io/api/presentation/3/context.json"
MEDIA_FRAGMENTS = "http://www.w3.org/TR/media-frags/"


def write_annotations(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    mapping = Mapping(store, knowledge)
    id_ = mapping.node("export", "annotations").value
    page = {"id": f"{id_}/page", "type": "AnnotationPage", "startIndex": 0, "items": []}
    collection = {"@context": W3C_CONTEXT, "id": id_, "type": "AnnotationCollection", "label": "Emile", "first": page}
    before, _, after = json.dumps(collection).encode().rpartition(b"[]")
    out.write(before)
    write_array(out, _annotations(mapping))
    out.write(after + b"\n")


def write_iiif(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    write_array(out, _pages(Mapping(store, knowledge)))


def _asserted(mapping: Mapping, artwork: str, views: list[View]) -> list[tuple[str, View | None, ClaimRow]]:
    """Each with the IRI of its annotation."""
    return [
        (mapping.node("artwork", artwork, "annotation", str(number)).value, view, row)
        for number, (view, row) in enumerate(placed_rows(mapping.store, mapping.knowledge, artwork, views))
        if row.asserted
    ]


def _image(mapping: Mapping, view: View) -> str:
    return web_address(view) or mapping.node("picture", view.picture).value


def _annotations(mapping: Mapping) -> Iterator[Node]:
    for artwork in all_ids(mapping.store):
        work = mapping.node("artwork", artwork).value
        for id_, view, row in _asserted(mapping, artwork, get_views(mapping.store, artwork)):
            target: Node = {"type": "SpecificResource", "source": work}
            if view:
                target |= {"source": {"id": _image(mapping, view), "type": "Image", "label": view.name}, "scope": work}
            if view and row.box:  # in percent, which holds for the picture at any size
                value = percent_fragment(row.box)
                target["selector"] = {"type": "FragmentSelector", "conformsTo": MEDIA_FRAGMENTS, "value": value}
            purpose = "identifying" if row.kind in {Kind.FIGURE, Kind.SCENE} else "classifying"
            yield {
                "id": id_,
                "type": "Annotation",
                "motivation": purpose,
                "generator": {"type": "Software", "name": f"Emile ({row.source})"},
                "body": _bodies(mapping, row, purpose),
                "target": target,
                term("confidence").value: {"@value": str(row.confidence), "@type": term("xsd:double").value},
            }


def _pages(mapping: Mapping) -> Iterator[Node]:
    for artwork in all_ids(mapping.store):
        views = get_views(mapping.store, artwork)
        rows = _asserted(mapping, artwork, views)
        for position, view in enumerate(views):
            items = [
                {
                    "id": id_,
                    "type": "Annotation",
                    "motivation": "tagging",
                    "body": _bodies(mapping, row, "tagging"),
                    "target": _region(mapping, view, row.box),
                }
                for id_, its_view, row in rows
                if its_view == view
            ]
            yield {
                "@context": IIIF_CONTEXT,
                "id": mapping.node("artwork", artwork, "page", str(position)).value,
                "type": "AnnotationPage",
                "label": {"none": [view.name]},
                "items": items,
            }


def _bodies(mapping: Mapping, row: ClaimRow, purpose: str) -> list[Node]:
    label = mapping.knowledge.vocabulary[row.concept].label
    return [
        {"type": "TextualBody", "purpose": "tagging", "format": "text/plain", "language": "en", "value": label},
        {"type": "SpecificResource", "purpose": purpose, "source": mapping.concepts[row.concept].value},
    ]


def _region(mapping: Mapping, view: View, box: Box | None) -> str:
    """On the canvas if there is one; otherwise in the pixels of the picture."""
    whole = view.canvas.partition("#")[0] or _image(mapping, view)
    if box is None:
        return whole
    if not view.canvas:
        [size_wh] = mapping.store.rows("SELECT width, height FROM picture WHERE id = ?", view.picture)
        return f"{whole}#{pixel_fragment(box, size_wh)}"
    if place := view.canvas.partition("#xywh=")[2]:  # the picture covers only this part of its canvas
        x, y, *size_wh = map(int, place.split(","))
        left, top, right, bottom = box.pixels((size_wh[0], size_wh[1]))
        return f"{whole}#xywh={x + left},{y + top},{right - left},{bottom - top}"
    if view.canvas_width and view.canvas_height:
        return f"{whole}#{pixel_fragment(box, (view.canvas_width, view.canvas_height))}"
    return f"{whole}#{percent_fragment(box)}"
