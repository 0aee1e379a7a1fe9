import re
from pathlib import Path

import pyoxigraph
import pytest

from emile.kg.graph import TABLES
from emile.kg.oxigraph import snapshot
from emile.ontology.prefixes import PREFIXES
from emile.queries.questions import list_questions

PAGE = (Path(__file__).parents[2] / "docs" / "graph.md").read_text("utf-8")
PAIRS = re.findall(r"```cypher\n(.*?)```\s*```sparql\n(.*?)```", PAGE, re.DOTALL)


def test_every_example_comes_in_both_languages():
    assert len(PAIRS) == PAGE.count("```cypher") == PAGE.count("```sparql") > 0


@pytest.mark.parametrize(("cypher", "sparql"), PAIRS, ids=range(len(PAIRS)))
def test_both_languages_give_the_same_rows(gallery, classed_works, cypher, sparql):
    gallery = classed_works if re.search("HAS_FACET|TOUCHES|OUTLINES", cypher) else gallery
    triples = pyoxigraph.Store.read_only(str(snapshot(gallery.store, gallery.knowledge)))
    solutions = [[cell.value for cell in row] for row in triples.query(sparql, prefixes=PREFIXES)]
    assert gallery.graph.run(cypher).astype(str).to_numpy().tolist() == solutions != []


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_the_schema_has_every_table_with_its_properties(table):
    assert table.name in PAGE.split("```mermaid")[1].split("```")[0]
    [properties] = re.findall(rf"^\| [`A-Z_, ]*`{table.name}`[^|]*\|([^|]*)\|", PAGE, re.MULTILINE)
    assert re.findall(r"\w+", properties) == list(table.properties)


def test_every_named_question_is_on_the_page():
    for name, question, _ in list_questions().to_numpy().tolist():
        assert f"| `{name}` | {question.partition('?')[0]}? |" in PAGE
