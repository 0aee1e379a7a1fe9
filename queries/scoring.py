"""Scores scenes and figures: the graph gives the terms, and `probabilities` turns their sums into chances."""

import numpy as np
import pandas as pd

from emile.kg.engine import Cypher
from emile.ontology.values import Kind
from emile.queries.files import query_text

_ONE_ARTWORK = " {id: $artwork}"
_ITS_PICTURES = "-[:HAS_PICTURE]->(p:Picture)"
_UNION = "UNION ALL\n"


def terms(graph: Cypher, kind: Kind, artwork: str | None = None) -> pd.DataFrame:
    """The rows of `terms.cypher` for one artwork, or for all in the graph."""
    text = query_text("terms.cypher")
    if kind == Kind.SCENE:
        text = _UNION.join(part for part in text.split(_UNION) if not part.startswith("// Figures only"))
    if artwork is None:
        return graph.run(text.replace(_ONE_ARTWORK, ""), {"kind": kind.value})
    parameters = {"kind": kind.value, "artwork": artwork}
    pictures = graph.run(f"MATCH (:Artwork{_ONE_ARTWORK}){_ITS_PICTURES} RETURN p.id AS id", {"artwork": artwork})
    if len(pictures) != 1:
        return graph.run(text, parameters)
    # Unless a picture is named by its id, Ladybug also reads the observations of the 2,047 that are stored beside it.
    named = text.replace(_ITS_PICTURES, ", (p:Picture {id: $picture})")
    return graph.run(named, parameters | {"picture": pictures["id"].item()})


def probabilities(found: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    """One row for each artwork and target of the terms, with `log_odds`, `confidence` and `pixels_confidence`.

    Figures do not compete, since a work shows several. Scenes compete with each other and with "none",
    whose log-odds are 0.
    """
    sums = found.groupby(["artwork", "target", "prior"], as_index=False)[["value", "pixels_value"]].sum()
    scores = sums[["artwork", "target"]].assign(log_odds=sums["prior"] + sums["value"])
    for column, values in (("confidence", "value"), ("pixels_confidence", "pixels_value")):
        odds = pd.Series(np.exp((sums["prior"] + sums[values]).to_numpy(float).clip(-50, 50)))
        rivals = odds.groupby(sums["artwork"]).transform("sum") if kind == Kind.SCENE else odds
        scores[column] = odds / (1 + rivals)
    return scores
