import json
import re
import tempfile
import threading
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.synthetic import fill
from emile.kg import artworks
from emile.kg.artworks import Entry
from emile.kg.exports import export
from emile.kg.importing import import_rdf
from emile.kg.store import Store
from emile.ontology.errors import InputError
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Artwork, Relation
from emile.ontology.vocabulary import Vocabulary
from emile.queries.concluding import conclude

SYNTAXES = ["turtle", "nquads", "jsonld"]
# Counters and file times belong to one library on one machine, and claims are made again.
NOT_CARRIED = {"meta", "history", "removed", "skipped", "listing", "sqlite_sequence", "claim"}
LOCAL = {("artwork", "change"), ("artwork", "knowledge"), ("picture", "change"), ("file", "modified_ns")}


def record(store):
    """Every row of every table, so a table or column that is added later must be carried too."""
    rows = {}
    for table in set(store.column("SELECT name FROM sqlite_schema WHERE type = 'table'")) - NOT_CARRIED:
        columns = [c for c in store.column("SELECT name FROM pragma_table_info(?)", table) if (table, c) not in LOCAL]
        rows[table] = set(store.rows(f"SELECT {', '.join(columns)} FROM {table}"))
    return rows


@pytest.fixture(scope="module")
def bare(knowledge):
    """Without the vocabulary's triples, an export is read in a moment. Concepts travel by their ids."""
    return replace(knowledge, vocabulary=Vocabulary([]))


@pytest.fixture
def carry(exported, bare, tmp_path):
    def run(source, target, format="nquads", edit=lambda data: data, ours=bare, theirs=bare):
        (tmp_path / "export.txt").write_bytes(edit(exported(source, format, theirs)))
        return import_rdf(target, ours, tmp_path / "export.txt")

    return run


def decide(store, artwork, concept, accepted, made):
    with store.writing():
        store.insert("decision", [(None, artwork, concept, accepted, "cy", made, "", None)])


def standing(store, artwork):
    return {decision.concept: decision.accepted for decision in artworks.get_decisions(store, [artwork])}


@pytest.mark.parametrize("format", SYNTAXES)
def test_a_library_comes_back_without_loss(rich, new_library, knowledge, carry, exported, format):
    new = new_library()
    assert carry(rich, new, format, ours=knowledge, theirs=knowledge) == 5
    assert all(record(rich).values())
    assert record(new) == record(rich)
    assert new.base_iri == "https://example.org/art/"
    due = artworks.due(new, knowledge.version, 10)
    assert sorted(due) == sorted(new.changes_since(0).artworks) == sorted(rich.column("SELECT id FROM artwork"))
    with new.writing():
        artworks.put_claims(new, conclude(new, knowledge, due), knowledge.version)
    assert exported(new, format).splitlines() == exported(rich, format).splitlines()


@settings(max_examples=25)
@given(st.text(min_size=1), st.text(), st.sampled_from(SYNTAXES))
@example("a\0b", '\0\x7f\x85\\n"""\ufeff\uffff ', "turtle")
@example(".", "\0\x0b\x0c\x1c\x85\u2029\\\\t\\U0001", "nquads")
def test_any_text_comes_back(bare, id_, text, format):
    artwork = Artwork(id_, text, text, text, None, 0, text, (text, id_), {text: id_, id_: text})
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Store(Path(folder, "old"), create=True)) as old,
        closing(Store(Path(folder, "new"), create=True)) as new,
    ):
        with old.writing():
            artworks.put_entry(old, Entry(artwork, True, False))
        with Path(folder, "export").open("wb") as out:
            export(old, bare, format, out)
        import_rdf(new, bare, Path(folder, "export"))
        assert artworks.get_entry(new, id_) == Entry(artwork, True, False)


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(rich, new_library, carry):
    for format in SYNTAXES:
        new = new_library(format)
        carry(rich, new, format, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
        assert record(new) == record(rich)


def test_importing_a_library_into_itself_changes_nothing(rich, carry):
    before = record(rich)
    carry(rich, rich)
    assert record(rich) == before


def test_a_merge_keeps_both_sides_and_the_base_iri(rich, new_library, knowledge, carry):
    new = new_library()
    base_iri = new.base_iri
    fill(new, knowledge, 2, first=2)
    with new.writing():
        artworks.put_entry(new, Entry(Artwork("work-000002", title="Ours"), False, False))
    carry(rich, new)
    merged, theirs = (artworks.get_entry(store, "work-000002").artwork for store in (new, rich))
    assert merged == replace(theirs, title="Ours")
    assert (new.value("SELECT count(*) FROM artwork"), new.base_iri) == (6, base_iri)


def test_decisions_merge_by_time_in_both_directions(rich, new_library, carry, odd):
    new = new_library()
    carry(rich, new)
    decide(new, odd, "lamb", False, "2025-03-01T09:00:00+00:00")
    decide(rich, odd, "lamb", True, "2025-03-01T10:00:00+02:00")  # an hour earlier
    decide(rich, odd, "sword", True, "2025-04-01T00:00:00+00:00")
    with rich.writing():
        rich.sql.execute("UPDATE decision SET undone = '2025-05-01' WHERE concept = 'lily'")
    for source, target in [(rich, new), (new, rich), (rich, new)]:
        carry(source, target)
        assert standing(target, odd) == {"lamb": False, "sword": True, "praying": True}
        assert target.value("SELECT count(*) FROM decision") == 9


@pytest.mark.parametrize("loose_is_here", [True, False])
def test_a_loose_picture_and_its_catalogued_work_become_one(new_library, knowledge, carry, loose_is_here):
    loose, catalogued = new_library("loose"), new_library("catalogued")
    for store in (loose, catalogued):
        fill(store, knowledge, 1)
    with loose.writing():
        artworks.put_entry(loose, Entry(Artwork("minted"), True, False))
        artworks.put_views(loose, "minted", artworks.get_views(loose, "work-000000"))
        artworks.remove(loose, ["work-000000"])
    decide(loose, "minted", "peter", True, "2025-01-01")
    source, target = (catalogued, loose) if loose_is_here else (loose, catalogued)
    for _ in range(2):
        carry(source, target)
    assert target.column("SELECT id FROM artwork") == ["work-000000"]
    assert target.rows("SELECT * FROM alias") == [("minted", "work-000000")]
    assert target.rows("SELECT artwork, concept FROM decision") == [("work-000000", "peter")]


def test_a_work_under_an_earlier_id_is_replaced(rich, new_library, carry, odd):
    new = new_library()
    with new.writing():
        artworks.put_entry(new, Entry(Artwork("old id", fields={"Room": "4"}), True, False))
    decide(new, "old id", "dog", True, "2024-01-01")
    carry(rich, new)
    assert artworks.get_entry(new, "old id") is None
    assert artworks.get_entry(new, odd).artwork.fields["Room"] == "4"
    assert standing(new, odd)["dog"]


def own_vocabulary(store, **tables):
    folder = store.folder / "vocabulary"
    folder.mkdir(exist_ok=True)
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return Knowledge.load(folder, f"{store.base_iri}concept/")


THEIRS = {
    "figures": "id,label,attributes,it\nodo,Odo,keys=0.5 | loaf_tin,Oddone\npeter,Their Peter,keys,\n",
    "symbols": "id,label\nloaf_tin,loaf tin\n",
    "meanings": "symbol,meaning,concept\nloaf_tin,charity,odo\n",
}


def test_an_empty_library_takes_the_whole_vocabulary(rich, new_library, knowledge, carry):
    theirs, new = own_vocabulary(rich, **THEIRS), new_library()
    carry(rich, new, ours=knowledge, theirs=theirs)
    ours = own_vocabulary(new)
    assert (ours.version, ours.vocabulary.concepts) == (theirs.version, theirs.vocabulary.concepts)


def test_another_library_takes_only_the_concepts_that_it_lacks(rich, new_library, knowledge, carry):
    theirs, new = own_vocabulary(rich, **THEIRS), new_library()
    fill(new, knowledge, 1)
    before = own_vocabulary(new, figures="id,label\nulla,Ulla\n")
    carry(rich, new, ours=before, theirs=theirs)
    after = own_vocabulary(new).vocabulary
    assert after.concepts == before.vocabulary.concepts | {id_: theirs.vocabulary[id_] for id_ in ("odo", "loaf_tin")}
    assert after.targets("odo", Relation.HAS_ATTRIBUTE) == {"keys": 0.5, "loaf_tin": 1.0}
    assert after.meanings[-1].text == "charity"


@pytest.mark.parametrize("name", ["../outside.csv", "/outside.csv", "code.py"])
def test_an_export_cannot_write_outside_the_vocabulary(rich, new_library, carry, name):
    own_vocabulary(rich, symbols=THEIRS["symbols"])
    new = new_library()
    with pytest.raises(InputError, match="not the name of a vocabulary file"):
        carry(rich, new, edit=lambda data: data.replace(b'"symbols.csv"', f'"{name}"'.encode()))
    assert all(path.name.startswith("library.sqlite") for path in new.folder.iterdir())


@pytest.mark.parametrize(
    ("format", "edit", "cause"),
    [
        ("turtle", lambda data: b"", "not a library"),
        ("turtle", lambda data: b"<urn:a> <urn:b> <urn:c> .", "not a library"),
        ("turtle", lambda data: b"_:a a <urn:emile:schema:Figure> .", "not a library"),
        ("linked-art", lambda data: data, "emile ingest"),
        ("csv", lambda data: data, "not a library"),
        ("turtle", lambda data: data[: len(data) // 2], "cut short"),
        ("jsonld", lambda data: data[:-1], "cut short"),
        ("nquads", lambda data: b"".join(data.splitlines(keepends=True)[:-1]), "cut short"),
        ("nquads", lambda data: data + data.replace(b"example.org", b"example.com"), "2 libraries"),
        ("turtle", lambda data: data.replace(b"emile:format 1", b"emile:format 2"), "upgrade Emile"),
        ("turtle", lambda data: data.replace(b'"0.999"', b'"9.9"'), "not between 0 and 1"),
        ("turtle", lambda data: data.replace(b"emile:width 800", b'emile:width "wide"'), "width .* wrong type"),
        ("turtle", lambda data: data.replace(b'"' + b"a" * 64, b'"../a'), "SHA-256"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(rich, new_library, carry, format, edit, cause):
    new = new_library()
    with pytest.raises(InputError, match=f"(?s)export.txt: .*{cause}"):
        carry(rich, new, format, edit)
    assert (new.change, new.meta("base_iri")) == (0, new.base_iri)
    assert not any(record(new).values())


def test_a_missing_file_is_named(new_library, bare, tmp_path):
    with pytest.raises(InputError, match=re.escape("gone.ttl: No such file")):
        import_rdf(new_library(), bare, tmp_path / "gone.ttl")


def test_no_context_is_fetched_or_read(rich, new_library, carry, tmp_path):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    (tmp_path / "context.json").write_text('{"@context": {}}')
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            for address in (f"http://127.0.0.1:{server.server_port}/c", (tmp_path / "context.json").as_uri()):
                scoped = {"term": {"@id": "urn:a", "@context": address}}
                for context in (address, [{}, address], [[address]], {"@import": address}, scoped):
                    start = f'{{"@context": {json.dumps(context)}, "@graph": '.encode()
                    with pytest.raises(InputError, match="never fetches"):
                        carry(rich, new_library(), "jsonld", lambda data, start=start: start + data + b"}")
        finally:
            server.shutdown()
    assert requests == []
