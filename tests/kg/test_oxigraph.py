import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pyoxigraph
import pytest

from benchmarks.synthetic import fill
from emile.kg import artworks, oxigraph, pictures
from emile.kg.graph import TABLE, owned_rows
from emile.kg.oxigraph import snapshot
from emile.kg.rdf import Mapping
from emile.kg.store import Store
from emile.ontology.prefixes import PREFIXES

DOCS = Path(__file__).parents[2] / "docs" / "rdf.md"
WORKS = "SELECT ?id { ?work a emile:Artwork ; emile:id ?id }"


@pytest.fixture(scope="module")
def indexed(knowledge, tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("sparql"), create=True)) as store:
        fill(store, knowledge, 12)
        snapshot(store, knowledge)
    return store.folder


@pytest.fixture
def small(indexed, tmp_path):
    with closing(Store(shutil.copytree(indexed, tmp_path / "small"))) as store:
        yield store


@pytest.fixture
def no_rebuild(monkeypatch):
    monkeypatch.setattr(oxigraph, "_build", lambda *_: pytest.fail("the index was rebuilt"))


def select(folder, query):
    rows = pyoxigraph.Store.read_only(str(folder)).query(query, prefixes=PREFIXES)
    return [tuple(cell and cell.value for cell in row) for row in rows]


def named(quads):
    """Blank nodes, which only the schema has, get new names at every parse."""
    return {text for quad in quads if "_:" not in (text := str(quad))}


def test_catching_up_gives_what_a_fresh_mapping_does(small, knowledge, graphs, no_rebuild):
    for number, edit in enumerate(["add", "remove", "retitle", "reread", "share", "decide"]):
        graphs.edit(small, knowledge, edit, number)
        snapshot(small, knowledge)
    graphs.edit(small, knowledge, "unshare", 4)
    with small.writing():  # the last use of an extractor goes
        for id_ in small.column("SELECT id FROM picture"):
            kept = [o for o in pictures.get_observations(small, id_) if o.extractor != "yolo"]
            pictures.put_observations(small, id_, kept, knowledge.version)
    held = pyoxigraph.Store.read_only(str(snapshot(small, knowledge)))
    assert named(held) == named(Mapping(small, knowledge).graph())


def test_with_no_change_the_same_folder_comes_back(small, knowledge, no_rebuild):
    assert [snapshot(small, knowledge)] == list((small.folder / "index" / "oxigraph").iterdir())


def test_a_reader_keeps_its_state_until_the_snapshot_expires(small, knowledge):
    old = snapshot(small, knowledge)
    with small.writing():
        artworks.remove(small, ["work-000000"])
    new = snapshot(small, knowledge)
    assert (len(select(old, WORKS)), len(select(new, WORKS))) == (12, 11)
    for folder in (old, new):
        os.utime(folder, (0, 0))
    assert snapshot(small, knowledge) == new
    assert not old.exists()
    assert len(select(new, WORKS)) == 11


@pytest.mark.parametrize("harm", ["lost", "cut", "overwritten"])
def test_a_damaged_index_is_rebuilt(small, knowledge, harm):
    folder = snapshot(small, knowledge)
    largest = max(folder.glob("*.sst"), key=lambda path: path.stat().st_size)
    if harm == "lost":
        shutil.rmtree(small.folder / "index")
    else:
        status = largest.stat()
        largest.write_bytes(b"" if harm == "cut" else bytes(status.st_size))
    assert len(select(snapshot(small, knowledge), WORKS)) == 12


def test_new_knowledge_rebuilds_it(small, knowledge):
    weights = replace(knowledge.weights, offsets={"peter prior": 100.0})
    folder = snapshot(small, replace(knowledge, weights=weights, version="other"))
    assert float(select(folder, "SELECT ?prior { icon:peter emile:prior ?prior }")[0][0]) > 50


def test_the_index_of_a_copy_that_went_its_own_way_is_not_trusted(small, knowledge, tmp_path):
    with closing(Store(shutil.copytree(small.folder, tmp_path / "twin"))) as twin:
        for library, id_ in ((small, "work-000001"), (twin, "work-000002")):
            with library.writing():
                artworks.remove(library, [id_])
        shutil.copytree(snapshot(twin, knowledge).parent, small.folder / "index" / "oxigraph", dirs_exist_ok=True)
    found = select(snapshot(small, knowledge), WORKS)
    assert ("work-000002",) in found
    assert ("work-000001",) not in found


CATCH_UP = """
import os, signal, sys
from pathlib import Path
from emile.kg import oxigraph
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
if sys.argv[2] == "die":
    oxigraph.Mapping.rarity_quads = lambda self: os.kill(os.getpid(), signal.SIGKILL)
print(oxigraph.snapshot(Store(Path(sys.argv[1])), Knowledge.load()))
"""


def test_a_killed_catch_up_harms_nothing_and_rivals_agree(small, knowledge):
    old = snapshot(small, knowledge)
    fill(small, knowledge, 2, first=12)
    command = [sys.executable, "-c", CATCH_UP, str(small.folder)]
    assert subprocess.run([*command, "die"], check=False).returncode == -9
    assert len(select(old, WORKS)) == 12
    rivals = [subprocess.Popen([*command, "live"], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    [new] = {rival.communicate()[0].strip() for rival in rivals}
    assert len(select(new, WORKS)) == 14
    assert set(old.parent.iterdir()) == {old, Path(new)}


@pytest.mark.parametrize("table", ["DEPICTS", "SHOWS_SCENE", "SHOWS_SYMBOL", "SHOWS_POSE"])
def test_the_shortcuts_are_the_edges_of_the_property_graph(small, knowledge, table):
    predicate = re.sub("_(.)", lambda match: match[1].upper(), table.lower())
    query = f"SELECT ?work ?concept {{ [ emile:id ?work ] emile:{predicate} [ emile:id ?concept ] }}"
    edges = owned_rows(small, knowledge, TABLE[table], small.column("SELECT id FROM artwork"))
    assert edges
    assert sorted(select(snapshot(small, knowledge), query)) == sorted(row[:2] for row in edges)


def test_an_artwork_has_the_properties_of_the_property_graph(small, knowledge):
    names = list(TABLE["Artwork"].properties)
    optional = " ".join(f"OPTIONAL {{ ?work emile:{name} ?{name} }}" for name in names)
    query = f"SELECT ?{' ?'.join(names)} {{ ?work a emile:Artwork {optional} }} ORDER BY ?id"
    rows = owned_rows(small, knowledge, TABLE["Artwork"], small.column("SELECT id FROM artwork"))
    assert select(snapshot(small, knowledge), query) == [tuple(c and str(c) for c in row) for row in sorted(rows)]


def test_every_documented_query_finds_something(store, knowledge):
    folder, queries = snapshot(store, knowledge), re.findall(r"```sparql\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
    assert len(queries) >= 6
    assert [query for query in queries if not select(folder, query)] == []
