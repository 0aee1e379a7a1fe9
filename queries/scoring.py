"""Scores scenes and figures: the graph gives the terms, and `probabilities` turns their sums into chances."""

import numpy as np
import pandas as pd

from emile.kg.engine import Cypher
from emile.ontology.values import Kind
from emile.queries.files import query_text

_ONE_ARTWORK = " {id: $artwork}"


def terms(graph: Cypher, kind: Kind, artwork: str | None = None) -> pd.DataFrame:
    """The rows of `terms.cypher` for one artwork, or for all in the graph."""
    text = query_text("terms.cypher")
    if artwork is None:
        return graph.run(text.replace(_ONE_ARTWORK, ""), {"kind": kind.value})
    return graph.run(text, {"kind": kind.value, "artwork": artwork})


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
