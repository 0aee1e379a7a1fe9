"""The named questions. Each is a file in `questions/`, headed by what it asks and by its parameters:

// Which works show a figure's symbols without depicting that figure?
// $figure (figure, default virgin_mary): whose symbols
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Any

import pandas as pd

from emile.kg.engine import Cypher
from emile.ontology.errors import UsageError
from emile.ontology.values import Kind
from emile.ontology.vocabulary import Vocabulary
from emile.queries.concepts import facet_called, facet_names
from emile.queries.files import FOLDER, query_text
from emile.queries.limits import MOST_ROWS
from emile.queries.search import artists_called

_PARAMETER = re.compile(r"^// \$(\w+) \(([\w ]+)(?:, default (\S+))?\): (.+)$", re.MULTILINE)
_KINDS = {
    "figure": (Kind.FIGURE,),
    "scene": (Kind.SCENE,),
    "symbol": (Kind.SYMBOL,),
    "part": (Kind.PART,),
    "concept": (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL, Kind.POSE, Kind.FACET, Kind.PART),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # figure, scene, symbol, part, concept, facet, subject kind, artwork, artist, count or confidence
    default: str | None  # None if it must be given
    description: str


@dataclass(frozen=True)
class Question:
    name: str
    asks: str
    parameters: tuple[Parameter, ...]
    cypher: str

    @property
    def usage(self) -> str:
        """Such as "figure=virgin_mary limit=50"."""
        return " ".join(f"{p.name}={p.default or p.type.upper()}" for p in self.parameters)


@cache
def _questions() -> dict[str, Question]:
    questions = {}
    for path in sorted((FOLDER / "questions").glob("*.cypher")):
        text = query_text(f"questions/{path.name}")
        parameters = tuple(Parameter(*match.groups()) for match in _PARAMETER.finditer(text))
        questions[path.stem] = Question(path.stem, text.partition("\n")[0].removeprefix("// "), parameters, text)
    return questions


def list_questions(vocabulary: Vocabulary | None = None) -> pd.DataFrame:
    """`name, question, parameters`, by name."""
    rows = [(name, q.asks, question(name, vocabulary).usage) for name, q in _questions().items()]
    return pd.DataFrame(rows, columns=["name", "question", "parameters"])


def question(name: str, vocabulary: Vocabulary | None = None) -> Question:
    """A default that the vocabulary lacks is no default."""
    key = re.sub(r"[\s-]+", "_", name.strip().casefold())
    if key not in _questions():
        close = get_close_matches(key[:100], _questions(), n=3)
        advice = f"did you mean {' or '.join(close)}?" if close else "`emile queries` lists them"
        raise UsageError(f"no question is called {name!r}; {advice}")
    asked = _questions()[key]
    return replace(asked, parameters=tuple(_fitted(p, vocabulary) for p in asked.parameters)) if vocabulary else asked


def _fitted(parameter: Parameter, vocabulary: Vocabulary) -> Parameter:
    known = facet_names(vocabulary) if parameter.type == "facet" else vocabulary.concepts
    lacking = parameter.type in {"facet", *_KINDS} and parameter.default not in known
    return replace(parameter, default=None) if lacking else parameter


def ask(graph: Cypher, vocabulary: Vocabulary, name: str, arguments: Mapping[str, str]) -> pd.DataFrame:
    """The rows that answer a named question. A parameter that is not in `arguments` takes its default."""
    asked = question(name, vocabulary)
    if unknown := sorted(arguments.keys() - {parameter.name for parameter in asked.parameters}):
        raise UsageError(f"{asked.name} has no parameter {unknown[0]!r}; it takes {asked.usage}")
    values: dict[str, Any] = {}
    if "$bodily" in asked.cypher:
        values["bodily"] = [*vocabulary.families.bodily] or ["-"]  # Ladybug cannot type an empty list
    for parameter in asked.parameters:
        text = arguments.get(parameter.name, parameter.default)
        if text is None:
            raise UsageError(f"{asked.name} needs {parameter.name}: {parameter.description}")
        try:
            values[parameter.name] = _value(graph, vocabulary, parameter.type, text.strip())
        except UsageError as error:
            raise UsageError(f"{parameter.name}: {error}") from None
    # Engines collect a list in no fixed order.
    return graph.run(asked.cypher, values).map(lambda cell: sorted(cell) if isinstance(cell, list) else cell)


def _value(graph: Cypher, vocabulary: Vocabulary, type_: str, text: str) -> Any:
    match type_:
        case "artist":
            names = graph.run("MATCH (a:Artwork) WHERE a.artist IS NOT NULL RETURN DISTINCT a.artist AS artist")
            return artists_called(names["artist"], text) or [""]  # Ladybug cannot type an empty list
        case "artwork":
            return text
        case "facet":
            return facet_called(vocabulary, text)
        case "subject kind":
            if (kind := text.casefold().removesuffix("s")) not in (Kind.FIGURE, Kind.SCENE):
                raise UsageError(f"give figure or scene, not {text!r}")
            return kind
        case "count":
            if not (re.fullmatch(r"\d{1,9}", text) and 1 <= int(text) <= MOST_ROWS):
                raise UsageError(f"give a whole number from 1 to {MOST_ROWS:,}, not {text!r}")
            return int(text)
        case "confidence":
            if not (re.fullmatch(r"\d*[.,]?\d+", text) and (number := float(text.replace(",", "."))) <= 1):
                raise UsageError(f"give a number from 0 to 1, not {text!r}")
            return number
    return _concept(vocabulary, text, _KINDS[type_])


def _concept(vocabulary: Vocabulary, text: str, kinds: tuple[Kind, ...]) -> str:
    """A name that a figure shares with a scene or symbol is not ambiguous where only one kind will do."""
    fitting = [concept for concept in vocabulary.find(text) if concept.kind in kinds]
    concept = fitting[0] if len(fitting) == 1 else vocabulary.one(text)
    if concept.kind not in kinds:
        raise UsageError(f"{concept.id} is a {concept.kind}; give a {' or '.join(kinds)}")
    return concept.id
