"""Linked Art objects, in version 1.0 and in the drafts before it."""

from collections.abc import Iterator

from emile.loaders.nodes import Node, children, id_of, text_of, type_of
from emile.loaders.records import Record
from emile.loaders.statements import Reading, add_field, make_artwork, stated_years

# Getty AAT concepts
ACCESSION_NUMBER = "300312355"
PRIMARY_NAME = "300404670"
TITLE = "300195168"


def is_linked_art(node: Node) -> bool:
    return type_of(node) in {"HumanMadeObject", "ManMadeObject"}


def read_linked_art(node: Node, reading: Reading, origin: str) -> Record:
    accession = next((n for n in children(node, "identified_by") if _is(n, ACCESSION_NUMBER)), {})
    production = children(node, "produced_by")
    production += [part for whole in production for part in children(whole, "part")]
    span = next((span for part in production for span in children(part, "timespan")), {})
    artists = (_name(actor) for part in production for actor in children(part, "carried_out_by"))
    title = _name(node)
    fields: dict[str, str] = {}
    add_field(fields, "URI", id_of(node))
    for statement in children(node, "identified_by", "referred_to_by"):
        if statement is not accession and _content(statement) != title:
            kinds = [_label(kind) for kind in children(statement, "classified_as")]
            add_field(fields, next(filter(None, [*kinds, _label(statement)]), "Note"), _content(statement))
    for key, name in {"classified_as": "Classification", "made_of": "Material", "current_location": "Location"}.items():
        for value in children(node, key):
            add_field(fields, name, _name(value))
    artwork = make_artwork(
        reading,
        _content(accession) or id_of(node),
        title=title,
        artist="; ".join(dict.fromkeys(filter(None, artists))),
        date=_name(span),
        years=stated_years(text_of(span.get("begin_of_the_begin")), text_of(span.get("end_of_the_end"))),
        collection=next(map(_name, children(node, "current_owner")), "") if _content(accession) else "",
        subjects=_subjects(node),
        fields=fields,
    )
    return Record(artwork, tuple(map(reading.place.picture, dict.fromkeys(_pictures(node)))), origin)


def _is(node: Node, concept: str) -> bool:
    return any(id_of(kind).endswith(concept) for kind in children(node, "classified_as"))


def _content(node: Node) -> str:
    return text_of(node.get("content", node.get("value")))


def _label(node: Node) -> str:
    return text_of(node.get("_label") or node.get("label"))


def _name(node: Node) -> str:
    names = [name for name in children(node, "identified_by") if type_of(name) == "Name" or _is(name, TITLE)]
    names.sort(key=lambda name: not _is(name, PRIMARY_NAME))
    return next(filter(None, map(_content, names)), _label(node))


def _subjects(node: Node) -> Iterator[str]:
    for item in [node, *children(node, "shows")]:
        for subject in children(item, "represents", "represents_instance_of_type", "about", "depicts"):
            yield from (id_of(s) for s in [subject, *children(subject, "equivalent")] if "iconclass.org" in id_of(s))
            yield _name(subject)


def _pictures(node: Node) -> Iterator[str]:
    images: list[tuple[str, str]] = []
    for item in children(node, "representation") + children(node, "shows"):
        # The copies under one visual item are sizes of one picture.
        copies = [
            (id_of(point), text_of(copy.get("format")))
            for copy in children(item, "digitally_shown_by")
            for point in children(copy, "access_point") or [copy]
        ]
        drafted = item in children(node, "representation") and "digitally_shown_by" not in item
        images += copies[:1] or ([(id_of(item), text_of(item.get("format")))] if drafted else [])
    images = [(url, kind) for url, kind in images if url and (not kind or kind.startswith("image"))]
    # A TIFF listed beside JPEGs is their master: the same picture, a hundred times the download.
    yield from [url for url, kind in images if kind != "image/tiff"] or [url for url, _ in images]
