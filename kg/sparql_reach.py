"""Tells whether a SPARQL query could touch the evidence: the claims and observations, which are most of the graph.

Where the text leaves any doubt, it could.
"""

import re
from collections.abc import Iterator

from emile.kg.sparql_text import tokenised
from emile.ontology.prefixes import PREFIXES
from emile.ontology.triples import term

# Every class and property, but for `rdf:type`, of the triples that `Mapping` leaves out without its evidence.
EVIDENCE = frozenset(
    term(name).value
    for name in (
        "Claim", "claims", "concept", "confidence", "pixels_confidence", "asserted", "source", "box",
        "Observation", "observed", "channel", "strength", "person_number", "prov:wasAttributedTo",
        "outline", "reading_order", "grade", "touches", "Extractor", "extractor", "model",
    )
)  # fmt: skip
_EVIDENCE_NODE = re.compile(r"/(?:claim|observation|extractor)/")
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:")
_LISTING = {"SELECT", "BY", "VALUES"}  # variables follow each other here, in no triple
_EDGE = "", ""


def needs_evidence(query: str) -> bool:
    """If not, the graph without the evidence gives the same answer."""
    if "\\u" in query.lower():  # an escape may spell anything
        return True
    tokens = [_EDGE, _EDGE, *_resolved([token for token in tokenised(query) if token[0] != "space"]), _EDGE, _EDGE]
    listing = False
    for place in range(2, len(tokens) - 2):
        earlier, before, (kind, text), after, beyond = tokens[place - 2 : place + 3]
        word = text.upper() if kind == "word" else ""
        listing = word in _LISTING or (listing and text not in {"{", "}"})
        if word.startswith("DESCRIBE"):
            return True
        if kind == "iri" and (text in EVIDENCE or _EVIDENCE_NODE.search(text) or not _ABSOLUTE.match(text)):
            return True
        any_class = text == term("rdf:type").value and (after[0] != "iri" or beyond[1] == "," or before[1] == "^")
        any_property = kind == "variable" and not listing and _ends_subject(before) and _starts_object(after, beyond)
        all_but = text == "!" and (after[0] == "iri" or after[1] == "^" or (after[1] == "(" and _is_path(beyond)))
        # A path of length zero joins every node to itself, unless an end is named or another step leads to it.
        tied = after[0] == "iri" or (before[0] == "iri" and (earlier[0] == "iri" or earlier[1] == "/"))
        any_node = text in {"*", "?"} and (before[0] == "iri" or before[1] == ")") and not tied
        if any_class or any_property or all_but or (any_node and not after[1].isdecimal()):
            return True
    return False


def _resolved(tokens: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """With every name, and `a`, as a whole IRI."""
    prefixes = dict(PREFIXES)
    for before, (kind, text), after in zip([_EDGE, *tokens], tokens, [*tokens[1:], _EDGE], strict=False):
        prefix, colon, local = text.partition(":")
        if kind == "name" and prefix == "_":  # a blank node
            yield "variable", text
        elif kind == "name" and colon:
            if before[1].upper() == "PREFIX":
                prefixes[prefix] = after[1][1:-1]
            # An unknown prefix may be Emile's with a keyword run into it.
            yield "iri", prefixes.get(prefix, PREFIXES["emile"]) + local.replace("\\", "")
        elif kind == "iri":
            yield kind, text[1:-1]
        else:
            yield ("iri", term("rdf:type").value) if text == "a" else (kind, text)


def _ends_subject(token: tuple[str, str]) -> bool:
    """A list can be a subject too, but only the schema has any."""
    return token[0] in {"variable", "iri"} or token[1] in {"[", "]", ";"}


def _starts_object(token: tuple[str, str], following: tuple[str, str]) -> bool:
    kind, text = token
    if text == ".":  # as in .5
        return following[1].isdecimal()
    if kind == "word":
        return text.lower().startswith(("true", "false"))
    return kind != "symbol" or text.isdecimal() or text in {"[", "(", "+", "-", "<"}


def _is_path(token: tuple[str, str]) -> bool:
    return token[0] == "iri" or token[1] in {"^", ")"}
