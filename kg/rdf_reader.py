"""Reads an RDF file with rdflib into plain nodes. It opens no other file and no address."""

import codecs
import json
import warnings
from collections.abc import Iterator
from io import BufferedReader, FileIO
from pathlib import Path
from typing import Any, TypeVar

import rdflib
from rdflib.plugins.parsers.jsonld import to_rdf

from emile.ontology.errors import InputError
from emile.ontology.triples import term
from emile.ontology.vocabulary import SCHEMA_IRI

T = TypeVar("T")
FOREIGN = "not a library as `emile export` writes it in turtle, nquads or jsonld; catalogues go to `emile ingest`"
_HEAD_BYTES = 1 << 20  # an export names the schema within these, so a huge foreign file is refused at once
_SYNTAXES = {"turtle": "Turtle", "nquads": "N-Quads", "json-ld": "JSON-LD"}


class Node:
    """One subject's properties, under the names that `triples.term` takes. A wrong value raises ValueError."""

    __slots__ = ("iri", "values")

    def __init__(self, iri: str) -> None:
        self.iri = iri
        self.values: dict[str, tuple[Any, ...]] = {}

    def all(self, name: str, type_: type[T]) -> list[T]:
        found = self.values.get(term(name).value, ())
        if any(type(value) is not type_ for value in found):
            raise ValueError(f"the {name} of <{self.iri}> has the wrong type")
        return list(found)

    def optional(self, name: str, type_: type[T]) -> T | None:
        found = self.all(name, type_)
        if len(found) > 1:
            raise ValueError(f"<{self.iri}> has more than one {name}")
        return found[0] if found else None

    def one(self, name: str, type_: type[T]) -> T:
        found = self.optional(name, type_)
        if found is None:
            raise ValueError(f"<{self.iri}> has no {name}")
        return found

    def text(self, name: str) -> str:
        return self.optional(name, str) or ""

    def parts(self, name: str) -> list["Node"]:
        """In the order of the numbers that end their IRIs."""
        return sorted(self.all(name, Node), key=lambda part: (len(part.iri), part.iri))


class Nodes(rdflib.store.Store):
    """A sink for rdflib's parsers. Its own stores index each triple three ways, at several times the memory."""

    context_aware = graph_aware = True

    def __init__(self) -> None:
        super().__init__()
        self._nodes: dict[str, Node] = {}
        self._predicates: dict[Any, str] = {}

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, object_ = triple
        if isinstance(object_, rdflib.Literal):
            value = object_.toPython() if object_.datatype else str(object_)
        else:
            value = self._node(object_)
        values, key = self._node(subject).values, self._predicates.setdefault(predicate, str(predicate))
        if value not in (known := values.get(key, ())):
            values[key] = (*known, value)

    def add_graph(self, graph: Any) -> None:
        """All graphs are read as one."""

    def remove_graph(self, graph: Any) -> None:
        """The N-Quads parser drops an empty default graph."""

    def of_class(self, class_: str) -> Iterator[Node]:
        wanted = self._nodes.get(term(class_).value)
        return (node for node in self._nodes.values() if wanted in node.values.get(term("rdf:type").value, ()))

    def _node(self, name: Any) -> Node:
        iri = str(name)
        return self._nodes.get(iri) or self._nodes.setdefault(iri, Node(iri))


def read_nodes(path: Path) -> Nodes:
    """The syntax is told by the first character, since an export to standard output can be saved under any name."""
    nodes, syntax = Nodes(), "turtle"
    graph = rdflib.Graph(nodes, bind_namespaces="none")
    try:
        with BufferedReader(FileIO(path), _HEAD_BYTES) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # rdflib's parsers call its own deprecated names
            file.read(len(codecs.BOM_UTF8) if file.peek().startswith(codecs.BOM_UTF8) else 0)
            if SCHEMA_IRI.encode() not in file.peek():
                raise InputError(path, FOREIGN)
            start = file.peek().lstrip()[:1]
            if start in {b"[", b"{"}:
                syntax = "json-ld"
                to_rdf(json.load(file, object_hook=lambda node: _self_contained(node, path)), graph)
            else:
                if path.suffix.casefold() == ".nq" or (start == b"<" and path.suffix.casefold() != ".ttl"):
                    syntax = "nquads"
                graph.parse(file=file, format=syntax)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    except (InputError, MemoryError):
        raise
    except Exception as error:  # on bad input, rdflib's parsers raise anything from IndexError to AssertionError
        cause = " ".join(str(error).split())[:200]
        raise InputError(path, f"cut short, or not valid {_SYNTAXES[syntax]} ({cause})") from error
    return nodes


def _self_contained(node: dict[str, Any], path: Path) -> dict[str, Any]:
    contexts = node.get("@context")
    contexts = contexts if isinstance(contexts, list) else [contexts]
    if "@import" in node or not all(context is None or isinstance(context, dict) for context in contexts):
        raise InputError(path, f"refers to a JSON-LD context elsewhere, which Emile never fetches; it is {FOREIGN}")
    return node
