"""What is asserted, as W3C Web Annotations and as IIIF annotation pages. A viewer would show a candidate as a fact."""

import json
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from emile.kg.artworks import View
from emile.kg.captions import Caption
from emile.kg.exports.claims import Placed, placed_works
from emile.kg.exports.documents import Node, web_address, write_array
from emile.kg.exports.selectors import Frame, canvas_frame, picture_frame
from emile.kg.fragments import percent_fragment
from emile.kg.rdf import Mapping
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.regions import Region
from emile.ontology.triples import segment, term
from emile.ontology.values import Box, Kind
from emile.ontology.wording import PLACE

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
    mapping = Mapping(store, knowledge)
    if not mapping.base.lower().startswith(("http://", "https://")):  # IIIF allows no other id
        mapping.base = f"https://emile.invalid/{segment(mapping.base.rstrip('/:').rpartition(':')[2])}/"
    write_array(out, _pages(mapping))


def _works(mapping: Mapping) -> Iterator[tuple[str, list[View], Caption, list[tuple[Placed, Region | None]]]]:
    """Each work's IRI, pictures, caption and asserted rows. A figure's class has the outline of the figure."""
    for artwork, views, seen, rows in placed_works(mapping.store, mapping.knowledge, candidates=False):
        figures = {(s.view, s.person): s for s in seen if s.concept.kind == Kind.PERSON}
        shaped = [figures.get((s.view, s.person)) if s and s.of_figure else s for s in (row.seen for row in rows)]
        regions = [s.region if s else None for s in shaped]
        caption = mapping.captioner.caption(mapping.store, artwork, seen)
        yield mapping.node("artwork", artwork).value, views, caption, list(zip(rows, regions, strict=True))


def _image(mapping: Mapping, view: View) -> str:
    return web_address(view) or mapping.node("picture", view.picture).value


def _annotations(mapping: Mapping) -> Iterator[Node]:
    confidence, double = term("confidence").value, term("xsd:double").value
    for work, views, caption, rows in _works(mapping):
        images = {view: {"id": _image(mapping, view), "type": "Image", "label": view.name} for view in views}
        yield {
            "id": f"{work}/annotation/caption",
            "type": "Annotation",
            "motivation": "describing",
            "generator": {"type": "Software", "name": "Emile (caption)"},
            "body": [_text(caption.alt, "describing"), _text(caption.label, "commenting")],
            "target": work,
        }
        for number, (placed, region) in enumerate(rows):
            row, concept, view, _ = placed
            target: Node = {"type": "SpecificResource", "source": work}
            if view:
                target |= {"source": images[view], "scope": work}
            if view and (box := row.box):  # in percent, which holds for the picture at any size
                frame = picture_frame(mapping.store, view) if region else None
                target["selector"] = _selector(percent_fragment(box), frame, region)
            named = concept.kind in {Kind.FIGURE, Kind.SCENE} or row.kind == PLACE
            purpose = "identifying" if named else "classifying"
            yield {
                "id": f"{work}/annotation/{number}",
                "type": "Annotation",
                "motivation": purpose,
                "generator": {"type": "Software", "name": f"Emile ({row.source})"},
                "body": _bodies(mapping, placed, region, purpose),
                "target": target,
                confidence: {"@value": str(row.confidence), "@type": double},
            }


def _pages(mapping: Mapping) -> Iterator[Node]:
    for work, views, caption, rows in _works(mapping):
        for position, view in enumerate(views):
            whole = view.canvas.partition("#")[0] or _image(mapping, view)
            frame = canvas_frame(view) if view.canvas else picture_frame(mapping.store, view)
            items = [
                {
                    "id": f"{work}/annotation/{number}",
                    "type": "Annotation",
                    "motivation": "tagging",
                    "body": _bodies(mapping, placed, region, "tagging"),
                    "target": _target(whole, frame, placed.row.box, region),
                }
                for number, (placed, region) in enumerate(rows)
                if placed.view == view
            ]
            if position == 0:
                label = {"id": f"{work}/annotation/caption", "type": "Annotation", "motivation": "commenting"}
                target = _target(whole, frame, None, None)
                items.insert(0, label | {"body": [_text(caption.label, "commenting")], "target": target})
            yield {
                "@context": IIIF_CONTEXT,
                "id": f"{work}/page/{position}",
                "type": "AnnotationPage",
                "label": {"none": [view.name]},
                **({} if position else {"summary": {"en": [caption.alt]}}),
                "items": items,
            }


def _text(value: str, purpose: str) -> Node:
    """With no `language`, which IIIF wants as a list where other readers of annotations expect a string."""
    return {"type": "TextualBody", "purpose": purpose, "format": "text/plain", "value": value}


def _bodies(mapping: Mapping, placed: Placed, region: Region | None, purpose: str) -> list[Node]:
    concept, concepts = placed.concept, mapping.knowledge.vocabulary.concepts
    label = f"{concept.group}: {concept.label}" if concept.kind == Kind.FACET else concept.label
    bodies = [
        _text(label, "tagging"),
        {"type": "SpecificResource", "purpose": purpose, "source": mapping.concepts[concept.id].value},
    ]
    if region and concept.kind != Kind.FACET:
        touched = ", ".join(concepts[id_].label for id_ in region.touches if id_ in concepts)
        notes = (region.order and f"figure {region.order}", region.grade, touched and f"touches {touched}")
        if note := ", ".join(filter(None, notes)):  # type: ignore[arg-type]
            bodies.append(_text(note, "describing"))
    return bodies


def _selector(fragment: str, frame: Frame | None, region: Region | None) -> Node | Sequence[Node]:
    """A client picks one of several selectors, so one that cannot draw an outline still has the box."""
    box = {"type": "FragmentSelector", "conformsTo": MEDIA_FRAGMENTS, "value": fragment}
    if frame and region and region.outline:
        return [box, {"type": "SvgSelector", "value": frame.svg(region.outline)}]
    return box


def _target(whole: str, frame: Frame | None, box: Box | None, region: Region | None) -> str | Node:
    """Without a frame the canvas has no known size, and only a box in percent can be given."""
    if box is None:
        return whole if frame is None or frame.fills else f"{whole}#{frame.fragment(Box(0, 0, 1, 1))}"
    if frame and region and region.outline:
        return {"type": "SpecificResource", "source": whole, "selector": _selector(frame.fragment(box), frame, region)}
    return f"{whole}#{frame.fragment(box) if frame else percent_fragment(box)}"
