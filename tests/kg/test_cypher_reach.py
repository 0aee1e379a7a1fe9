import re
from contextlib import closing
from pathlib import Path

import pytest

from emile.kg.cypher_index import CypherIndex
from emile.kg.cypher_text import needs_evidence

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("pattern", "needs"),
    [
        ("(a)-[:DEPICTS|SHOWS_SCENE]->(b)", False),
        ("(a)<-[r:HAS_PICTURE {position: 0}]-(b) WHERE b.title = '-[:CLAIMS]-' // (a)--(b)\n", False),
        ("(a:Concept)-[:BROADER*1..3]->(b)", False),
        ("(a)-[:claims]->(b)", True),
        ("(a)-[r:DEPICTS | `OBSERVED`]->(b)", True),
        ("(a)-[r]->(b)", True),
        ("(a)-[r {asserted: true}]->(b)", True),
        ("(a)< - /* any */ -(b)", True),
        ("(a:Artwork)-[*1..1]->(b)", True),
    ],
)
def test_only_a_query_that_could_follow_the_evidence_needs_it(store, knowledge, pattern, needs):
    query = f"MATCH {pattern} RETURN count(*) AS claims"
    with closing(CypherIndex(store)) as whole, closing(CypherIndex(store, evidence=False)) as brief:
        differ = not whole.engine(knowledge).run(query).equals(brief.engine(knowledge).run(query))
    assert needs_evidence(query) == differ == needs


def test_the_manual_gets_the_same_rows_from_the_brief_index(store, knowledge):
    queries = re.findall(r"```cypher\n(.*?)```", (ROOT / "docs" / "graph.md").read_text("utf-8"), re.DOTALL)
    everyday = [re.sub(r"LIMIT \d+", "", query) for query in queries if not needs_evidence(query)]
    assert 2 < len(everyday) < len(queries)
    with closing(CypherIndex(store)) as whole, closing(CypherIndex(store, evidence=False)) as brief:
        for query in everyday:
            assert len({len(index.engine(knowledge).run(query)) for index in (whole, brief)}) == 1, query


def test_the_whole_index_is_built_only_when_a_query_needs_it_and_both_follow_the_record(library):
    whole, depicts = library.folder / "index" / "cypher", "MATCH (a)-[:DEPICTS]->(:Concept {id: 'lucy'}) RETURN a.file"
    assert library.cypher(depicts).empty and len(library.ask("scene_counts"))
    assert not whole.exists()
    claims = "MATCH (a)-[c:CLAIMS]->(:Concept {id: 'lucy'}) WHERE c.asserted RETURN a.file"
    assert library.cypher(claims).empty
    assert whole.exists()
    library.review.accept("drawing-1.png", "lucy")
    assert [library.cypher(query)["a.file"].tolist() for query in (depicts, claims)] == [["drawing-1.png"]] * 2
