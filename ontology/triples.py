"""Python values as RDF terms. Text only ever becomes a literal or a percent-encoded part of an IRI."""

import re
from base64 import b64encode
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad

from emile.ontology.prefixes import PREFIXES

SCHEMA = Path(__file__).with_name("schema.ttl")
SHAPES = Path(__file__).with_name("shapes.ttl")

Value = NamedNode | Literal | str | float | bytes | None
_TERMS = (NamedNode, Literal)


def camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)


@cache
def term(name: str) -> NamedNode:
    """A prefixed name, or a name of Emile's schema: `shows_scene` is `emile:showsScene`."""
    prefix, _, local = name.rpartition(":")
    return NamedNode(PREFIXES[prefix] + local if prefix else PREFIXES["emile"] + camel(local))


@lru_cache(maxsize=4096)  # the same few hundred concepts come up in every work
def segment(text: str) -> str:
    """Any text as one step of an IRI's path. Parsers would resolve `..` away."""
    return quote(text, safe="") if text.strip(".") else text.replace(".", "%2E")


def iri(text: str) -> NamedNode:
    """An IRI that a user supplied, such as a namespace. It is kept as it is if it is valid."""
    try:
        return NamedNode(text)
    except ValueError:
        return NamedNode("urn:emile:text:" + quote(text))


def below(parent: NamedNode, *steps: str | int) -> NamedNode:
    return NamedNode("/".join([parent.value, *(segment(str(step)) for step in steps)]))


def link(subject: NamedNode, predicate: str, value: Value) -> Quad:
    if isinstance(value, bytes):
        value = Literal(b64encode(value).decode(), datatype=term("xsd:base64Binary"))
    return Quad(subject, term(predicate), value if isinstance(value, _TERMS) else Literal(value))  # type: ignore[arg-type]


def describe(subject: NamedNode, class_: str, **properties: Value) -> list[Quad]:
    """A node's class and properties. None and empty text give no triple."""
    quads = [link(subject, name, value) for name, value in properties.items() if value is not None and value != ""]
    return [link(subject, "rdf:type", term(class_)), *quads] if class_ else quads
