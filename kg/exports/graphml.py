"""GraphML for Gephi: works joined to what they are asserted to show."""

import re
from typing import BinaryIO
from xml.sax.saxutils import escape

from emile.kg.captions import Captioner
from emile.kg.listing import all_ids, all_works, century, shown
from emile.kg.rdf import SHOWS
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.triples import segment

# Gephi takes the keys `label` and `weight` for its own.
_KEYS = {
    "node": "label:string kind:string identifier:string family:string iconclass:string artist:string date:string "
    "earliest:long latest:long century:long collection:string file:string alt_text:string",
    "edge": "weight:double relation:string basis:string",
}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    def write(tag: str, attributes: str, **data: object) -> None:
        cells = (f'<data key="{key}">{_text(value)}</data>' for key, value in data.items() if value not in (None, ""))
        out.write(f"<{tag} {attributes}>{''.join(cells)}</{tag}>\n".encode())

    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for element, keys in _KEYS.items():
        for name, type_ in (key.split(":") for key in keys.split()):
            write("key", f'id="{name}" for="{element}" attr.name="{name}" attr.type="{type_}"')
    out.write(b'<graph edgedefault="directed">\n')
    for id_ in store.column("SELECT DISTINCT concept FROM claim WHERE asserted ORDER BY concept"):
        if (c := knowledge.vocabulary.concepts.get(id_)) and c.kind in SHOWS:
            write(
                "node",
                f'id="concept:{id_}"',
                label=c.label,
                kind=c.kind,
                identifier=id_,
                family=c.group,
                iconclass=c.iconclass,
            )
    captioner = Captioner(knowledge.vocabulary)
    for a, views in all_works(store):
        file = views[0].name if views else ""
        write(
            "node", f'id="artwork:{segment(a.id)}"', label=a.title or file or a.id, kind="artwork", identifier=a.id,
            artist=a.artist, date=a.date, earliest=a.earliest, latest=a.latest, century=century(a),
            collection=a.collection, file=file, alt_text=captioner.caption(store, a.id).alt,
        )  # fmt: skip
    for id_ in all_ids(store):
        for c, claim in shown(store, knowledge, id_):
            if c.kind in SHOWS:
                ends = f'source="artwork:{segment(id_)}" target="concept:{c.id}"'
                write("edge", ends, weight=claim.confidence, relation=SHOWS[c.kind], basis=claim.source)
    out.write(b"</graph>\n</graphml>\n")


def _text(value: object) -> str:
    """XML cannot hold most control characters, even escaped."""
    return escape(_NOT_XML.sub("\ufffd", str(value)), {"\r": "&#13;"})
