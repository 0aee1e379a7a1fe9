"""Linked Art 1.0 records. They state only what is asserted."""

from typing import BinaryIO

from emile.kg.artworks import View
from emile.kg.exports.documents import Node, filled, web_address, write_array
from emile.kg.listing import all_works, shown
from emile.kg.rdf import HAS_TYPE, REPRESENTS, Mapping, crm_property
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Artwork, Kind

CONTEXT = "https://linked.art/ns/v1/linked-art.json"
_ARTWORK = {"id": "http://vocab.getty.edu/aat/300133025", "type": "Type", "_label": "Artwork"}
_PRIMARY_NAME = {"id": "http://vocab.getty.edu/aat/300404670", "type": "Type", "_label": "Primary Name"}
_DESCRIPTION = {"id": "http://vocab.getty.edu/aat/300411780", "type": "Type", "_label": "Description"}
_DIGITAL_IMAGE = {"id": "http://vocab.getty.edu/aat/300215302", "type": "Type", "_label": "Digital Image"}


def write_linked_art(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    mapping = Mapping(store, knowledge)
    write_array(out, (_record(mapping, artwork, views) for artwork, views in all_works(store)))


def _record(mapping: Mapping, a: Artwork, views: list[View]) -> Node:
    id_ = mapping.node("artwork", a.id).value
    title = [{"type": "Name", "classified_as": [_PRIMARY_NAME], "content": a.title}] if a.title else []
    production = filled(timespan=_timespan(a), carried_out_by=a.artist and [{"type": "Person", "_label": a.artist}])
    notes = [*a.fields.items(), *(("Subject", subject) for subject in a.subjects)]
    caption = mapping.captioner.caption(mapping.store, a.id)
    texts = [
        {"type": "LinguisticObject", "_label": name, "classified_as": [_DESCRIPTION], "content": text}
        for name, text in (("Alt text", caption.alt), ("Wall label", caption.label))
    ]
    visual = {"id": f"{id_}/visual", "type": "VisualItem", "_label": a.title or a.id, "referred_to_by": texts}
    return {"@context": CONTEXT} | filled(
        id=id_,
        type="HumanMadeObject",
        _label=a.title or a.id,
        classified_as=[_ARTWORK],
        identified_by=[*title, {"type": "Identifier", "content": a.id}],
        produced_by=production and {"type": "Production", **production},
        member_of=a.collection and [{"type": "Set", "_label": a.collection}],
        referred_to_by=[{"type": "LinguisticObject", "_label": name, "content": text} for name, text in notes if text],
        shows=[visual | _subjects(mapping, a.id)],
        representation=[_image(view) for view in views],
    )


def _subjects(mapping: Mapping, artwork: str) -> Node:
    subjects: dict[str, dict[str, Node]] = {}
    for concept, claim in shown(mapping.store, mapping.knowledge, artwork):
        crm, id_ = crm_property(concept, claim), mapping.concepts[concept.id].value
        subject: Node = {"id": id_, "type": "Type", "_label": concept.label}
        if concept.kind == Kind.FACET and crm == REPRESENTS:
            subject["type"] = "Place"
        elif concept.kind == Kind.FACET:  # which facet it is a class of
            facet = {"id": mapping.node("facet", concept.group).value, "type": "Type", "_label": concept.group}
            subject["classified_as"] = [facet]
        # Linked Art drops CIDOC-CRM's numbers.
        subjects.setdefault("classified_as" if crm == HAS_TYPE else crm.partition("_")[2], {})[id_] = subject
        if concept.iconclass:  # not `equivalent`, since the notation may be wider than the concept
            code = {"id": concept.iconclass_iri, "type": "Type", "_label": concept.iconclass}
            subjects.setdefault("about", {})[concept.iconclass] = code
    return {key: list(its.values()) for key, its in subjects.items()}


def _timespan(a: Artwork) -> Node:
    span = filled(
        identified_by=a.date and [{"type": "Name", "content": a.date}],
        begin_of_the_begin=a.earliest is not None and f"{_year(a.earliest)}-01-01T00:00:00Z",
        end_of_the_end=a.latest is not None and f"{_year(a.latest)}-12-31T23:59:59Z",
    )
    return span and {"type": "TimeSpan", **span}


def _year(year: int) -> str:
    return f"{year:05}" if year < 0 else f"{year:04}"


def _image(view: View) -> Node:
    address = web_address(view)
    copy = filled(
        type="DigitalObject",
        _label=view.name,
        classified_as=[_DIGITAL_IMAGE],
        access_point=address and [{"id": address, "type": "DigitalObject"}],
    )
    return {"type": "VisualItem", "digitally_shown_by": [copy]}
