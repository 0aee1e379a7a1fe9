"""Reads the text of a SPARQL query, to judge what it may do and to write its parameters in."""

import re
import secrets
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyoxigraph

from emile.ontology.errors import QueryError

_TOKEN = re.compile(
    r'''(?P<space>\s+|\#[^\r\n]*)
    |(?P<string>"""(?:"{0,2}(?:[^"\\]|\\.))*+"""|\'\'\'(?:'{0,2}(?:[^'\\]|\\.))*+\'\'\'
        |"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')
    |(?P<iri><(?![?$=])(?:(?!&&)[^<>"{}|^`\x00-\x20])*+>)
    |(?P<variable>[?$]\w+)
    |(?P<name>(?:[^\W\d][\w.-]{0,99}+)?:(?:[\w:%-]|\\.|\.(?=[\w:%-]))*+|@[\w-]+)
    |(?P<word>[^\W\d]\w*)
    |(?P<symbol>.)''',
    re.VERBOSE | re.DOTALL,
)
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY"}
_SERVICE = re.compile("service", re.IGNORECASE)


def checked(query: str, parameters: Mapping[str, Any]) -> str:
    """The query with each parameter in the place of its variable. Raises QueryError if it does more than read."""
    tokens = tokenised(query)
    if all(kind == "space" for kind, _ in tokens):
        raise QueryError("the query is empty")
    for kind, text in tokens:
        if kind == "word" and text.upper() in {*_UPDATES, "SERVICE"}:
            raise QueryError(f"{text.upper()} is refused: a query may only read this library's graph")
    if unknown := parameters.keys() - {text[1:] for kind, text in tokens if kind == "variable"}:
        raise QueryError(f"the query has no variable ${min(unknown)}")
    return _filled(tokens, {name: _term(name, value) for name, value in parameters.items()})


def tokenised(query: str) -> list[tuple[str, str]]:
    """Each token's kind and text."""
    return [(str(match.lastgroup), match[0]) for match in _TOKEN.finditer(query)]


def disarmed(query: str) -> str | None:
    """A twin that parses only if the query does without the keyword SERVICE; None if those letters are not in it.

    Oxigraph needs no space around a keyword (`trueSERVICE:x`), so only its own parser can tell. In a string, a name
    or a comment, other letters do as well.
    """
    others: dict[str, str] = defaultdict(lambda: "s" + "".join(secrets.choice("hjkqvwxz") for _ in range(6)))
    twin, count = _SERVICE.subn(lambda match: others[match[0]], query)
    return twin if count else None


def _term(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(_term(name, item) for item in value)  # for IN ($name)
    if type(value) is int:
        return f" {value} "  # bare, as LIMIT needs it
    if isinstance(value, pyoxigraph.NamedNode | pyoxigraph.Literal):
        return str(value)
    if isinstance(value, str | bool | float):
        return f"{pyoxigraph.Literal(value)} "
    raise QueryError(f"the parameter {name} must be a text, a number, a truth value or a list of them, not {value!r}")


def _filled(tokens: list[tuple[str, str]], terms: Mapping[str, str]) -> str:
    """Oxigraph's own substitution reaches neither a subquery nor a variable that is not selected."""
    pieces: list[str] = []
    clause, brackets, braces = "", 0, 0
    recent = [0, 0]  # the places of the last two pieces that are not space
    for kind, text in tokens:
        if kind == "variable" and (term := terms.get(text[1:])) is not None:
            if pieces and pieces[recent[0]].upper() == "BOUND":
                pieces[recent[0]], term = "", "true"
            if brackets == 0 and clause == "SELECT":
                # A subquery may not bind what the query around it binds too.
                text = f"({term} AS {text}{f'_{len(pieces)}' if braces else ''})"
            else:
                text = f"({term})" if brackets == 0 and clause == "BY" else term
        elif kind == "word" and text.upper() in {"SELECT", "BY", "WHERE", "LIMIT", "OFFSET", "VALUES"}:
            clause = text.upper()
        elif kind == "symbol":
            brackets += (text == "(") - (text == ")")
            braces += (text == "{") - (text == "}")
            clause = "" if text in "{}" else clause
        if kind != "space":
            recent = [recent[1], len(pieces)]
        pieces.append(text)
    return "".join(pieces)
