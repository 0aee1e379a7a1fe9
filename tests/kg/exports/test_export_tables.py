import csv
import io
import subprocess
import sys
from contextlib import closing

import networkx
import pytest

from emile.kg import artworks
from emile.kg.exports import FORMATS, claim_rows, export
from emile.kg.exports.cells import spreadsheet_safe
from emile.kg.store import Store
from emile.ontology.errors import UsageError


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t1", "\r1", "  =1", "＝1", "-1+1"])
def test_a_formula_becomes_text(text):
    assert spreadsheet_safe(text) == "'" + text


@pytest.mark.parametrize("value", ["", "St Peter", "a=b", "-50", -50, 0.5, None, True])
def test_other_cells_are_unchanged(value):
    assert spreadsheet_safe(value) is value


def test_the_claims_table_keeps_the_contract(rich, exported, odd):
    data = exported(rich, "csv")
    assert data.splitlines()[0] == b"artwork,file,kind,concept,confidence,asserted,source,x0,y0,x1,y1"
    rows = [",".join(list(row.values())[1:]) for row in table(data) if row["artwork"] == "'" + odd]
    assert rows[0].startswith("'+a b.jpg,figure,peter,")
    assert [row for row in rows if ",figure," not in row and ",scene," not in row] == [
        "'+a b.jpg,symbol,lily,1.0,true,review,,,,",  # accepted, though never seen
        "'+a b.jpg,symbol,keys,0.9,true,regions,0.1,0.2,0.3,0.5",  # its rejection was undone
        "back.jpg,symbol,lamb,0.9,true,regions,0.5,0.5,1.0,1.0",
        f"'+a b.jpg,symbol,sword,0.8,false,regions,0.0,0.0,{1 / 3},1.0",  # rejected
        "'+a b.jpg,symbol,keys,0.3,false,regions,0.5,0.5,0.6,0.6",
        "'+a b.jpg,person,person,0.95,true,yolo,0.05,0.1,0.5,0.9",
        "'+a b.jpg,pose,praying,0.4,true,pose,0.05,0.1,0.5,0.9",  # accepted
    ]


@pytest.mark.parametrize(("kind", "least"), [("figure", 10), ("scene", 5)])
def test_candidates_are_listed_with_their_concluded_scores(rich, knowledge, kind, least):
    rows = [row for row in claim_rows(rich, knowledge) if (row.artwork, row.kind) == ("work-000001", kind)]
    claims = [claim for claim in artworks.get_claims(rich, "work-000001") if claim.kind == kind]
    assert len(rows) >= least
    assert [row[3:7] for row in rows] == [(c.concept, c.confidence, c.asserted, c.source) for c in claims]


def test_the_works_table_has_a_row_for_each_work(rich, exported, odd, vocabulary):
    rows = {row["artwork"]: row for row in table(exported(rich, "works"))}
    row = rows["'" + odd]
    assert len(rows) == 5
    assert (row["title"], row["artist"], row["earliest"]) == ("'" + odd, "'@Giotto", "-50")
    assert (row["figures"], row["symbols"]) == ("peter", "lily | keys | lamb")
    assert row["iconclass"].split(" | ") == [vocabulary[id_].iconclass for id_ in ("peter", "lily", "keys", "lamb")]


def test_graphml_joins_works_to_what_they_show(rich, exported, odd):
    graph = networkx.parse_graphml(exported(rich, "graphml").decode())
    [work] = [node for node, label in graph.nodes(data="label") if label == odd.replace("\x01", "\ufffd")]
    assert graph.nodes[work]["earliest"] == -50
    assert set(graph[work]) == {f"concept:{id_}" for id_ in ("peter", "lily", "keys", "lamb", "praying")}
    assert graph[work]["concept:keys"] == {"weight": 0.9, "relation": "shows_symbol", "basis": "pixels"}
    assert all(kind for _, kind in graph.nodes(data="kind"))


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_is_of_one_state(rich, knowledge, exported, format):
    class Interrupted(io.BytesIO):
        def write(self, data):
            if self.tell() > 200 and other.value("SELECT count(*) FROM artwork"):
                with other.writing():
                    artworks.remove(other, other.column("SELECT id FROM artwork"))
            return super().write(data)

    before, out = exported(rich, format), Interrupted()
    with closing(Store(rich.folder)) as other:
        export(rich, knowledge, format, out)
    assert out.getvalue() == before
    assert b"work-000001" not in exported(rich, format)


def test_an_unknown_format_lists_the_known_ones(rich, exported):
    with pytest.raises(UsageError, match="csv, works, turtle"):
        exported(rich, "xlsx")


def test_exporting_imports_nothing_heavy(rich):
    script = """
import io, sys, pathlib
from emile.kg.exports import FORMATS, export
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
store, knowledge = Store(pathlib.Path(sys.argv[1])), Knowledge.load()
for format in FORMATS:
    export(store, knowledge, format, io.BytesIO())
print(sorted({"rdflib", "torch", "owlready2"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script, rich.folder], text=True) == "[]\n"
