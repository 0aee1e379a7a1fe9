"""Reads the text of a Cypher query, to judge what it may do."""

import re
from typing import NamedTuple

from emile.kg.graph import EVIDENCE
from emile.ontology.errors import QueryError

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\r\n]*|/\*.*?\*/)
    |(?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    |(?P<quoted>(?:`[^`\\]*`)+)
    |(?P<number>0[xo][0-9a-fA-F]+|[0-9]+(?:\.[0-9]+)?(?:[eE]-?[0-9]+)?)
    |(?P<word>[^\W\d]\w*)
    |(?P<unclosed>['"`]|/\*)
    |(?P<symbol>[-+*/%^=<>!~|&.,:;$?()\[\]{}])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
STARTS = {"MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"}
# None of these is reserved. One is a clause, and not somebody's variable or property, only when a name follows it.
_CLAUSES = {"CREATE", "MERGE", "INSERT", "SET", "REMOVE", "DELETE", "DETACH", "LOAD", "USE", "SHOW", "TERMINATE"}
_CLAUSES_OF_PATTERNS = {"CREATE", "MERGE", "INSERT", "FOREACH"}
_AFTER_A_VALUE = STARTS | {
    "AND", "OR", "XOR", "AS", "IN", "IS", "CONTAINS", "STARTS", "ENDS", "WHEN", "THEN", "ELSE", "END", "WHERE", "ORDER",
    "ASC", "ASCENDING", "DESC", "DESCENDING", "SKIP", "OFFSET", "LIMIT", "UNION", "HINT", "JOIN",
}  # fmt: skip
_PROCEDURES = {
    "show_tables", "table_info", "show_connection", "show_functions",
    "db.labels", "db.relationshiptypes", "db.propertykeys", "db.schema.nodetypeproperties",
    "db.schema.reltypeproperties",
}  # fmt: skip
# Neo4j's own. Any other namespace is a plug-in's, whose functions may run queries or call out.
_NAMESPACES = {"date", "datetime", "duration", "localdatetime", "localtime", "time", "point", "vector"}
_QUOTES = {"\\u0027": "\\'", "\\u0022": '\\"', "\\u005c": "\\\\"}


class Token(NamedTuple):
    kind: str
    text: str

    @property
    def word(self) -> str:
        return self.text.upper() if self.kind == "word" else ""

    @property
    def name(self) -> str:
        return self.text.strip("`") if self.kind in {"word", "quoted"} else ""


class Checked(NamedTuple):
    """A query that only reads the graph."""

    text: str
    parameters: set[str]


def checked(query: str) -> Checked:
    """Raises QueryError unless this is one query that only reads the graph. Run the text returned, not the one given.

    The engines disagree on where a comment or a string ends, so that text has no comments and no disguised quotes.
    """
    everything = tokenised(query)
    while everything and (everything[-1].kind == "space" or everything[-1].text == ";"):
        everything.pop()
    tokens = [token for token in everything if token.kind != "space"]
    if not tokens:
        raise QueryError("the query is empty")
    tokens += [Token("end", "")] * 2
    first = tokens[tokens[0].word in {"EXPLAIN", "PROFILE"}]
    for place in range(len(tokens) - 2):
        _check(tokens, place)
    if first.word not in STARTS:
        raise QueryError(
            f"a query starts with MATCH, WITH, UNWIND or RETURN, not {first.text[:40]!r}; it may only read the graph"
        )
    names = {tokens[n + 1].name or tokens[n + 1].text for n, token in enumerate(tokens) if token.text == "$"}
    return Checked("".join(map(_plain, everything)), names)


def needs_evidence(query: str) -> bool:
    """Whether it could follow an edge of the `EVIDENCE`: by naming one, or by an edge with no label."""
    tokens = [token for token in tokenised(query) if token.kind != "space"] + [Token("end", "")] * 3
    for place in range(len(tokens) - 3):
        token, following, third, fourth = tokens[place : place + 4]
        if token.text in {":", "|"} and following.name.upper() in EVIDENCE:
            return True
        labelled = third.text == ":" or (bool(third.name) and fourth.text == ":")
        if token.text == "-" and (following.text == "-" or (following.text == "[" and not labelled)):
            return True
    return False


def tokenised(query: str) -> list[Token]:
    return [Token(str(match.lastgroup), match[0]) for match in _TOKEN.finditer(query)]


def _plain(token: Token) -> str:
    if token.kind == "space":
        return re.sub(r"[^\n]", " ", token.text)  # an error's line and column stay true
    if token.kind == "string":  # Neo4j decodes \u0027 before it looks for the end of the string
        return re.sub(r"\\u[0-9a-fA-F]{4}|\\.", lambda escape: _QUOTES.get(escape[0].lower(), escape[0]), token.text)
    return token.text


def _check(tokens: list[Token], place: int) -> None:
    token, following, third = tokens[place : place + 3]
    before = tokens[place - 1]
    if token.kind == "unclosed":
        also = ", or the name in it has a backslash" if token.text == "`" else ""
        raise QueryError(f"the query has a {token.text} that is never closed{also}")
    if token.kind == "stray":
        raise QueryError(f"the query has {token.text!r} outside a string; strings go in straight quotes")
    if token.text == ";":
        raise QueryError("give one query at a time")
    names_something = bool(following.name) and (following.word not in _AFTER_A_VALUE or third.text == ".")
    if (
        (token.word in _CLAUSES and names_something)
        or (token.word in _CLAUSES_OF_PATTERNS and following.text == "(" and before.text != ".")
        or (token.word, following.word, third.word) == ("LOAD", "WITH", "HEADERS")
    ):
        raise QueryError(f"{token.word} is refused: a query may only read the graph")
    if token.word == "CALL" and names_something:
        name, _ = _dotted(tokens, place + 1)
        if name.lower() not in _PROCEDURES:
            raise QueryError(f"CALL {name} is refused: a query may only call what describes the schema")
    elif token.name and not (before.text == "." and tokens[place - 2].name):
        name, after = _dotted(tokens, place)
        known = name.lower() in _PROCEDURES or name.partition(".")[0].lower() in _NAMESPACES
        if "." in name and after.text == "(" and not known:
            raise QueryError(f"{name}() is refused: a query may only use the engine's own functions")


def _dotted(tokens: list[Token], place: int) -> tuple[str, Token]:
    """A name such as `db.schema.x`, and the token after it."""
    parts = [tokens[place].name]
    while tokens[place + 1].text == "." and tokens[place + 2].name:
        place += 2
        parts.append(tokens[place].name)
    return ".".join(parts), tokens[place + 1]
