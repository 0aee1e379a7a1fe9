"""Ladybug has dropped rows and columns of `terms.cypher` in silence, depending on the plan that it chose."""

import pandas as pd
import pytest

from emile.kg.workbench import workbench
from emile.ontology.values import Kind
from emile.queries.scoring import terms


@pytest.mark.parametrize("kind", [Kind.FIGURE, Kind.SCENE])
def test_scoring_all_works_at_once_gives_the_terms_of_each(store, knowledge, kind):
    works = store.column("SELECT id FROM artwork")
    with workbench(store, knowledge, works, claims=True) as graph:
        together, apart = terms(graph, kind), pd.concat([terms(graph, kind, work) for work in works])
    assert together["reason"].value_counts().to_dict() == apart["reason"].value_counts().to_dict()
    assert together["value"].sum() == pytest.approx(apart["value"].sum())


def test_a_title_counts_in_the_value_but_not_in_the_pixels_value(store, knowledge):
    with workbench(store, knowledge, store.column("SELECT id FROM artwork"), claims=True) as graph:
        named = terms(graph, Kind.SCENE).query("reason == 'catalogue'")
    assert (named["value"].min() > 0, named["pixels_value"].max()) == (True, 0)
