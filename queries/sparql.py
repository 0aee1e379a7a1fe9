"""Scoring and linking in SPARQL. They give the rows of their Cypher twins, which the commands use."""

import re
from collections.abc import Mapping as Values

import pandas as pd
import pyoxigraph

from emile.kg.oxigraph import snapshot
from emile.kg.rdf import Mapping
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.prefixes import PREFIXES
from emile.ontology.values import Kind
from emile.queries.files import query_text
from emile.queries.linking import blend, lists


class Sparql:
    """The library as it was when this was made. The texts are standard SPARQL 1.1, given `PREFIXES`."""

    def __init__(self, store: Store, knowledge: Knowledge) -> None:
        self.graph = pyoxigraph.Store.read_only(str(snapshot(store, knowledge)))
        self._mapping = Mapping(store, knowledge)

    def terms(self, kind: Kind, artwork: str) -> pd.DataFrame:
        """`scoring.probabilities` takes these rows."""
        return self._rows(self.terms_text(kind, artwork), numbers=["prior", "value", "pixels_value"])

    def related(self, artwork: str, limit: int = 10) -> pd.DataFrame:
        return self._rows(self.related_text(artwork, limit), numbers=["score"])

    def terms_text(self, kind: Kind, artwork: str) -> str:
        return _filled("terms.rq", {"work": self._mapping.node("artwork", artwork), "kind": pyoxigraph.Literal(kind)})

    def related_text(self, artwork: str, limit: int = 10) -> str:
        named = lists(self._mapping.knowledge.vocabulary)
        return _filled(
            "related.rq",
            {name: pyoxigraph.Literal(weight) for name, weight in blend().items()}
            | {"work": self._mapping.node("artwork", artwork), "limit": int(limit)}
            | {name: ", ".join(str(pyoxigraph.Literal(item)) for item in items) for name, items in named.items()},
        )

    def _rows(self, query: str, numbers: list[str]) -> pd.DataFrame:
        solutions = self.graph.query(query, prefixes=PREFIXES)
        assert isinstance(solutions, pyoxigraph.QuerySolutions)
        columns = [variable.value for variable in solutions.variables]
        rows = [[cell.value for cell in row] for row in solutions]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(numbers, float))


def _filled(name: str, values: Values[str, object]) -> str:
    """Oxigraph plans far better with constants than with bindings. A user's id enters only percent-encoded."""
    return re.sub(r"\$(\w+)", lambda match: str(values[match[1]]), query_text(name))
