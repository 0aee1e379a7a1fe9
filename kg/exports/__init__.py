"""The library in formats that other programs read. docs/exports.md describes each."""

from importlib import import_module
from typing import BinaryIO, NamedTuple

from emile.kg.exports.claims import ClaimRow, claim_rows
from emile.kg.store import Store
from emile.ontology.errors import UsageError
from emile.ontology.knowledge import Knowledge

__all__ = ["FORMATS", "ClaimRow", "Format", "claim_rows", "export"]


class Format(NamedTuple):
    suffix: str
    description: str
    writer: str  # module and function, imported only when asked for


FORMATS = {
    "csv": Format(".csv", "one row a claim, candidates included", "claims.write_claims"),
    "works": Format(".csv", "one row a work, with its subjects and Iconclass codes", "works.write_works"),
    "turtle": Format(".ttl", "the whole library as RDF, in Turtle", "rdf.write_turtle"),
    "nquads": Format(".nq", "the whole library as RDF, in N-Quads", "rdf.write_nquads"),
    "jsonld": Format(".jsonld", "the whole library as RDF, in JSON-LD", "rdf.write_jsonld"),
    "linked-art": Format(".json", "a Linked Art record for each work", "linked_art.write_linked_art"),
    "annotations": Format(".json", "W3C Web Annotations with regions", "annotations.write_annotations"),
    "iiif": Format(".json", "a IIIF annotation page for each picture", "annotations.write_iiif"),
    "graphml": Format(".graphml", "works joined to what they show, for Gephi", "graphml.write_graphml"),
}


def export(store: Store, knowledge: Knowledge, format: str, out: BinaryIO) -> None:
    """Write one state of the library, whatever another process does to it meanwhile. `out` is left open."""
    if format not in FORMATS:
        raise UsageError(f"there is no export format {format!r}; choose one of {', '.join(FORMATS)}")
    module, function = FORMATS[format].writer.split(".")
    with store.reading():
        _ = store.change  # the first read fixes the state, and must come before the first write
        getattr(import_module(f"{__name__}.{module}"), function)(store, knowledge, out)
