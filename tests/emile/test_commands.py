"""The commands that read a library, on drawings that the real models have read."""

import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import rdflib
from PIL import Image

from benchmarks.stand_ins import tiny_encoder
from emile import Library

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def run(emile, library):
    return lambda *arguments, **options: emile(*arguments, "--library", library.folder, **options)


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def test_show_gives_the_scene_with_its_reasons(run, drawings):
    page = run("show", drawings[0].name).stdout
    assert re.search(r"Scene\n  Crucifixion: .*sure\n +\+\d+\.\d the whole picture looks like", page)
    assert "Crucifixion comes before" in page
    assert "stands for" in page


def test_show_draws_boxes_heat_and_crops(run, drawings, tmp_path):
    claims = json.loads(run("show", drawings[0], "--draw", tmp_path / "out", "--format", "json").stdout)
    names = {path.name.split(".")[1] for path in (tmp_path / "out").iterdir()}
    assert {"boxes", "heat-crucifixion"} <= names
    assert {f"crop-{c['concept']}" for c in claims if c["kind"] == "symbol" and c["asserted"]} <= names
    with Image.open(tmp_path / "out" / f"{drawings[0].stem}.boxes.png") as drawn, Image.open(drawings[0]) as original:
        assert drawn.width / drawn.height == pytest.approx(original.width / original.height, abs=0.01)


def test_a_secular_picture_gets_no_saint_and_no_scene(library, drawings):
    claims = library.show(drawings[-1]).claims
    assert claims.query("asserted and kind in ('figure', 'scene')").empty


def test_the_csv_export_keeps_the_contract(run, drawings):
    done = run("export", "--format", "csv")
    assert done.stdout.splitlines()[0] == "artwork,file,kind,concept,confidence,asserted,source,x0,y0,x1,y1"
    for drawing in drawings:
        kinds = [row["kind"] for row in rows(done) if row["file"] == drawing.name]
        assert kinds.count("figure") >= 10
        assert kinds.count("scene") >= 5
    assert {"symbol", "person"} <= {row["kind"] for row in rows(done)}


def test_both_languages_and_the_export_agree_on_what_is_asserted(run, library, tmp_path):
    (tmp_path / "q.rq").write_text("SELECT ?id WHERE { ?work emile:depicts/emile:id ?id }")
    by_sparql = rows(run("sparql", f"@{tmp_path / 'q.rq'}", "--format", "csv"))
    by_cypher = rows(run("cypher", "-", "--format", "csv", input="MATCH (:Artwork)-[:DEPICTS]->(c) RETURN c.id AS id"))
    asserted = sorted(library.claims().query("asserted and kind == 'figure'")["concept"])
    assert sorted(row["id"] for row in by_sparql) == sorted(row["id"] for row in by_cypher) == asserted != []
    graph = rdflib.Graph().parse(data=run("export", "--format", "turtle").stdout, format="turtle")
    assert len(list(graph.subject_objects(rdflib.URIRef("urn:emile:schema:depicts")))) == len(asserted)


def test_an_export_comes_back_with_the_same_claims(run, emile, library, tmp_path):
    run("export", "--format", "nquads", "--output", tmp_path / "all.nq")
    emile("import", tmp_path / "all.nq", "--library", tmp_path / "copy")
    with Library(tmp_path / "copy") as copy:
        assert copy.claims().round(3).equals(library.claims().round(3))


def test_concept_needs_no_library(emile, tmp_path):
    found = rows(emile("concept", "San Girolamo", "--format", "csv", "--library", tmp_path / "none"))
    assert {("has_attribute", "lion"), ("associated_with", "lion")} <= {(r["relation"], r["concept"]) for r in found}
    assert all(-1 <= float(row["weight"]) <= 1 for row in found)
    assert not (tmp_path / "none").exists()


def test_search_by_name_code_words_and_picture(run, library, drawings):
    assert [row["file"] for row in rows(run("search", "Kreuzigung", "--format", "csv"))] == [drawings[0].name]
    assert list(library.search("73D")["file"]) == [drawings[0].name]
    assert library.search("a man nailed to a wooden beam")["file"][0] == drawings[0].name
    assert tuple(library.search(picture=drawings[1]).iloc[0][["file", "score"]]) == (
        drawings[1].name,
        pytest.approx(1, abs=0.01),
    )
    assert library.search("crucifixion", artist="Giotto").empty


def test_related_and_named_questions(run, drawings):
    assert len(rows(run("related", drawings[1].name, "--by", "look", "--limit", "2", "--format", "csv"))) == 2
    assert drawings[2].name in [
        row["file"] for row in rows(run("related", drawings[1].name, "--by", "figure", "--format", "csv"))
    ]
    assert len(rows(run("queries", "--format", "csv"))) >= 15


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["show", "nothing.jpg"], 2, "no artwork"),
        (["concept", "jerom"], 2, "did you mean jerome"),
        (["export", "--format", "pdf"], 2, "no export format"),
        (["sparql", "@missing.rq"], 2, "missing.rq"),
        (["search", "lion", "--date", "long ago"], 2, "cannot read the date"),
        (["cypher", "MATCH (a:Artwork) DETACH DELETE a"], 1, "DELETE|DETACH"),
        (["sparql", "SELEC"], 1, "Error"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(run, arguments, status, message):
    done = run(*arguments, status=status)
    assert re.search(message, done.stderr)
    assert "Traceback" not in done.stderr
    assert done.stdout == ""


def test_users_text_stays_text(run):
    query = "RETURN $text AS text"
    assert "\x1b" not in run("cypher", query, "--param", "text=\x1b[2J[red]x").stdout
    assert rows(run("cypher", query, "--param", "text==1+1", "--format", "csv")) == [{"text": "'=1+1"}]


def test_commands_that_need_no_model_import_none(library, drawings):
    script = f"""
import sys
from benchmarks.stand_ins import tiny_encoder
from emile import Library
library = Library({str(library.folder)!r})
library.show({drawings[0].name!r}), library.concept("lion"), library.related({drawings[0].name!r}), library.claims()
library.search("Our Lady"), library.cypher("RETURN 1"), library.sparql("ASK {{}}"), library.status()
library.ingest({str(drawings[0])!r}, pixels_only=True)
print({{"torch", "transformers", "gensim", "mediapipe", "owlready2"}} & set(sys.modules))
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


def test_a_new_saint_is_scored_without_the_pixels(tmp_path, drawings):
    picture = Path(tmp_path, "a.png")
    picture.write_bytes(drawings[3].read_bytes())
    [table] = re.findall(r"```csv figures.csv\n(.*?)```", (ROOT / "docs" / "vocabulary.md").read_text(), re.S)
    with Library(tmp_path / "library") as library:
        library.ingest(picture, pixels_only=True)
        picture.unlink()
        (library.folder / "vocabulary").mkdir()
        keeper = "keeper,Keeper of the Keys,a drawing of an old saint with two big keys,apostle,keys=1,\n"
        (library.folder / "vocabulary" / "figures.csv").write_text(table + keeper)
        assert "keeper" in [claim.concept for claim in library.show("a.png").concluded]
        assert "candle" in set(library.concept("Sainte Geneviève")["concept"])


def test_the_example_of_the_python_page_runs(tmp_path, monkeypatch, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "Virgin Mary" in capsys.readouterr().out
    assert "Cataloguing" in (tmp_path / "library.ttl").read_text()


def test_another_encoder_runs_every_extractor_and_asserts_no_symbol(works, tmp_path, monkeypatch, drawings):
    monkeypatch.setenv("EMILE_CACHE", str(tmp_path / "cache"))
    works.ingest(drawings[0], encoder=tiny_encoder(tmp_path / "encoder", side_px=256), pixels_only=True)
    seen = works.show(drawings[0]).observations
    assert {"classifier", "detr", "layout"} <= set(seen["extractor"])
    assert not seen.query("extractor in ('regions', 'cam', 'pose')")["asserted"].any()
