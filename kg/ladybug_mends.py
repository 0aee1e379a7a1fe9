"""Rewords a user's query where the pinned Ladybug would answer it wrongly in silence.

docs/neo4j.md shows each fault. Built-in queries avoid them, and a test holds each to Neo4j's answer.
"""

from collections.abc import Iterator
from typing import NamedTuple

from emile.kg.cypher_text import STARTS, Token, tokenised
from emile.ontology.errors import QueryError

AGGREGATES = {
    "avg", "collect", "count", "count_if", "count_star", "histogram", "max", "min", "percentilecont", "percentiledisc",
    "sum",
}  # fmt: skip
_KEYWORDS = STARTS | {"ORDER", "SKIP", "LIMIT", "WHERE", "UNION"}
# After one of these a keyword is only a name, or the second half of STARTS WITH.
_BEFORE_A_VALUE = {
    *"+-/%^=<>!~|&.,:$", "AND", "OR", "XOR", "NOT", "AS", "IN", "BY", "CONTAINS", "STARTS", "ENDS", "CASE", "WHEN",
    "THEN", "ELSE", "DISTINCT", "WITH", "RETURN", "WHERE", "UNWIND",
}  # fmt: skip

Tokens = list[Token]


class Part(NamedTuple):
    """A query without UNION."""

    text: str
    acyclic: str  # the same query, to run in its place if Ladybug plans an INTERSECT
    columns: list[int]  # where the last columns that the user asked for are in its rows, counted from the end


def mended(query: str) -> tuple[list[Part], bool]:
    """The queries to run in turn, and whether repeated rows are to go, as they are under UNION without ALL.

    Ladybug mixes up the columns of a union whose first part returns one expression twice, so the parts run singly.
    """
    words = tokenised(query)
    if _solid(words)[0].word in {"EXPLAIN", "PROFILE"}:
        return [Part(query, query, [])], False
    clauses = list(_clauses(words))
    unions = {len(_solid(clause)) == 1 for clause in clauses if clause[0].word == "UNION"}
    if len(unions) > 1:
        raise QueryError("a query can join its parts by UNION or by UNION ALL, not by both")
    parts: list[list[Tokens]] = [[]]
    for clause in clauses:
        if clause[0].word == "UNION" and [token.word for token in _solid(clause)[1:]] in ([], ["ALL"]):
            parts.append([])
        else:
            parts[-1].append(clause)
    if not all(parts):
        raise QueryError("UNION needs a query on each side")
    return list(map(_part, parts)), True in unions


def _part(clauses: list[Tokens]) -> Part:
    totals: set[str] = set()  # the variables that hold an aggregate, or were computed from one
    text, columns = "", []
    for clause in clauses:
        if clause[0].word not in {"WITH", "RETURN"}:
            text += _text(clause)
            continue
        opening, items = _projection(clause)
        used = [name for item in items for name in _variables(item)] + [*totals] * (_text(items[0]).strip() == "*")
        written = [_copied(item, {name for name in totals if used.count(name) > 1}) for item in items]
        totals |= {_alias(item) for item in items if _aggregates(item) or totals & set(_variables(item))}
        order = _distinct_last(items)
        if order == sorted(order):
            text += opening + ",".join(written)
        else:
            text += f"{opening} {','.join(written[place] for place in order)} "
            if clause[0].word == "RETURN":
                columns = [order.index(place) - len(order) for place in range(len(order))]
    return Part(text, _acyclic(text), columns)


def _acyclic(query: str) -> str:
    """Ladybug closes a cycle in a pattern by an INTERSECT, which counts several edges between two nodes as one.

    So where an edge leads to a node that is named already, it leads here to a new node with the same id.
    """
    text, scopes = "", [set[str]()]
    for clause in _clauses(tokenised(query)):
        recent, pending = "", ""
        for token in clause:
            piece, name = token.text, token.name.lower()
            if pending and piece in {"{", ")"}:
                # A map may give `id` already, and takes no key twice. But a subquery takes no `_ID`.
                piece, pending = f"{{_ID: id({pending}), " if piece == "{" else f" {{id: {pending}.id}})", ""
            elif name and name in scopes[-1] and recent.endswith(("]-(", "]->(", "--(", "-->(")):
                piece, pending = "", piece
            elif name and recent.endswith("("):
                scopes[-1].add(name)
            if token.text == "{":
                scopes.append(set(scopes[-1]))
            elif token.text == "}" and len(scopes) > 1:
                scopes.pop()
            text += piece
            recent = recent if token.kind == "space" else recent[-3:] + token.text[0]
        if clause[0].word == "WITH":
            items = _projection(clause)[1]
            scopes[-1] = set(map(_alias, items)) | (scopes[-1] if _text(items[0]).strip() == "*" else set())
    return text


def _distinct_last(items: list[Tokens]) -> list[int]:
    """In a group, Ladybug gives 0 or null for every plain aggregate that follows one with DISTINCT."""
    kinds = list(map(_aggregates, items))
    if all(kinds) or set().union(*kinds) != {False, True}:
        return list(range(len(items)))
    if {False, True} in kinds:
        raise QueryError(
            f"Ladybug would get {_text(items[kinds.index({False, True})]).strip()[:80]} wrong, since it has aggregates "
            "with and without DISTINCT; name each in a WITH clause, and combine them in the next clause"
        )
    return sorted(range(len(items)), key=lambda place: True in kinds[place])


def _copied(item: Tokens, totals: set[str]) -> str:
    """Once `n AS works` renames a total, Ladybug takes any other `n` for a new aggregate. A copy keeps the name."""
    solid = [token for token in _solid(item) if token.text not in "()"]
    if len(solid) == 3 and solid[1].word == "AS" and solid[0].name.lower() in totals:
        return f" coalesce({solid[0].text}) AS {solid[2].text} "
    return _text(item)


def _aggregates(item: Tokens) -> set[bool]:
    """For each aggregate, whether it has DISTINCT."""
    solid = _solid(item)
    calls = zip(solid, solid[1:], solid[2:], strict=False)
    return {
        first.word == "DISTINCT" for name, mark, first in calls if name.name.lower() in AGGREGATES and mark.text == "("
    }


def _variables(item: Tokens) -> list[str]:
    """Ladybug ignores their case."""
    solid = _solid(item)
    pairs = zip([Token("end", ""), *solid], solid, strict=False)
    return [token.name.lower() for before, token in pairs if token.name and before.text.upper() not in {".", "$", "AS"}]


def _alias(item: Tokens) -> str:
    return "".join(token.name.lower() for token in _solid(item)[-1:])


def _clauses(query: Tokens) -> Iterator[Tokens]:
    """Each starts at its keyword. ORDER BY, SKIP, LIMIT and WHERE count as clauses."""
    clause: Tokens = []
    before = ""
    for token, depth in _depths(query):
        is_keyword = not depth and token.word in _KEYWORDS and before not in _BEFORE_A_VALUE
        if is_keyword and clause:
            yield clause
            clause = []
        clause.append(token)
        if token.kind != "space":
            only_a_name = token.word and before in {".", "$", ":", "AS"}
            before = "" if only_a_name else token.text.upper()
    yield clause


def _projection(clause: Tokens) -> tuple[str, list[Tokens]]:
    """The keywords that open a WITH or RETURN, and its items."""
    first = _solid(clause)[1:2]
    start = clause.index(first[0]) + 1 if first and first[0].word == "DISTINCT" else 1
    items: list[Tokens] = [[]]
    for token, depth in _depths(clause[start:]):
        if token.text == "," and not depth:
            items.append([])
        else:
            items[-1].append(token)
    return _text(clause[:start]), items


def _depths(query: Tokens) -> Iterator[tuple[Token, int]]:
    depth = 0
    for token in query:
        depth += (token.text in {"(", "[", "{"}) - (token.text in {")", "]", "}"})
        yield token, depth


def _solid(some: Tokens) -> Tokens:
    return [token for token in some if token.kind != "space"]


def _text(some: Tokens) -> str:
    return "".join(token.text for token in some)
