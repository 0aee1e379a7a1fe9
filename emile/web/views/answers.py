"""Users' queries, the questions that they can start from, and their rows with the works that they name."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

import pandas as pd

from emile.kg.store import IN_LIST, among
from emile.ontology.vocabulary import Vocabulary
from emile.queries.questions import list_questions, question
from emile.web.desks import Desk
from emile.web.views.cards import Card, Term, cards, term

STARTERS = Path(__file__).parents[1] / "starters"
# Columns in which "1480" is a date, even where a work has that id.
_WORDS = re.compile(r"(?i)(title|artist|date|year|label|kind|source|note|value)s?$")

Language = Literal["sparql", "cypher"]


@dataclass(frozen=True)
class Starter:
    """A question with its query. `parameters` has each one's default, which is empty if it must be given."""

    name: str
    asks: str
    language: Language
    query: str
    parameters: dict[str, str]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]


def starters(vocabulary: Vocabulary) -> list[Starter]:
    """The named questions, which are in Cypher, and some in SPARQL."""
    named = [question(name, vocabulary) for name in list_questions()["name"]]
    texts = {path.stem: path.read_text("utf-8") for path in sorted(STARTERS.glob("*.rq"))}
    return [
        *(
            Starter(name, text.partition("\n")[0].removeprefix("# "), "sparql", text, {})
            for name, text in texts.items()
        ),
        *(Starter(q.name, q.asks, "cypher", q.cypher, {p.name: p.default or "" for p in q.parameters}) for q in named),
    ]


def run(desk: Desk, language: Language, query: str, parameters: Mapping[str, Any]) -> Table:
    return table((desk.sparql if language == "sparql" else desk.cypher)(query, parameters))


def ask(desk: Desk, name: str, typed: Mapping[str, str]) -> Table:
    for starter in starters(desk.vocabulary):
        if starter.name == name and starter.language == "sparql":
            return run(desk, "sparql", starter.query, typed)
    checked = {key: desk.artwork_id(text) if key == "artwork" else text for key, text in typed.items()}
    return table(desk.ask(name, **checked))


def run_typed(desk: Desk, language: Language, query: str, typed: Mapping[str, str]) -> Table:
    """With parameters as a person types them. A named question that is as it was takes names in place of ids."""
    for starter in starters(desk.vocabulary):
        if language == starter.language == "cypher" and query.split() == starter.query.split():
            return ask(desk, starter.name, {name: typed[name] for name in starter.parameters if typed.get(name)})
    return run(desk, language, query, {name: _value(text) for name, text in typed.items() if text})


def table(found: pd.DataFrame) -> Table:
    """Every cell as JSON can hold it."""
    text = json.dumps(found.astype(object).where(found.notna(), None).to_numpy().tolist(), default=_plain)
    return Table([str(column) for column in found.columns], json.loads(text, parse_constant=str))


def mentioned(desk: Desk, columns: list[str], rows: list[list[Any]]) -> list[list[Card | Term | None]]:
    """What each cell names: a work by its id, IRI, file name or node, or a concept by its id, IRI or node."""
    store, vocabulary = desk.store, desk.knowledge.vocabulary
    keys = [[key if isinstance(key := _key(cell), str) else "" for cell in row] for row in rows]
    texts = {key for row in keys for key in row}
    start = f"{store.base_iri}artwork/"
    ids = {text: unquote(text.removeprefix(start)) if text.startswith(start) else text for text in texts}
    files = f"SELECT name, artwork FROM artwork_picture WHERE name {IN_LIST} GROUP BY name HAVING count(*) = 1"
    ids |= dict(store.rows(files, among(texts)))
    works = {card.id: card for card in cards(store, vocabulary, list(ids.values()))}
    named = {key: term(c) for c in vocabulary.concepts.values() for key in (c.id, c.iri) if key in texts}
    return [
        [
            None if _WORDS.search(column) else named.get(key) or works.get(ids[key])
            for column, key in zip(columns, row, strict=True)
        ]
        for row in keys
    ]


def _key(cell: Any) -> Any:
    return cell.get("id") if isinstance(cell, dict) else cell


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
