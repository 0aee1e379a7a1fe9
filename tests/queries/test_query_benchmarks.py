import json
import re
from contextlib import closing

import pytest

from benchmarks import links, queries
from benchmarks.copies import multiply
from emile.kg.artworks import get_claims
from emile.kg.cypher_index import CypherIndex
from emile.ontology.values import Kind
from emile.queries.linking import blend, related
from emile.queries.scoring import probabilities, terms

SCORER = 'HOLY_PAIR = {"virgin_mary"}\ndef merged(scene): return {"pieta": "lamentation"}.get(scene, scene)\n'


def test_copies_are_whole_works_with_nearly_the_same_claims(store):
    multiply(store, 3)
    assert store.rows("SELECT count(DISTINCT artwork), count(DISTINCT picture) FROM artwork_picture") == [(180, 180)]
    original, copy = ({c.concept: c.confidence for c in get_claims(store, f"{n}work-000007")} for n in ("", "0002-"))
    assert copy != original
    assert copy == pytest.approx(original, rel=0.03, abs=1e-6)


def test_rdflib_has_every_triple_that_its_answers_need(store, knowledge):
    work = "work-000003"
    rival = queries.Rdflib(store, knowledge, [work])
    with closing(CypherIndex(store)) as index:
        graph = index.engine(knowledge)
        linked, scenes = related(graph, knowledge.vocabulary, work), terms(graph, Kind.SCENE, work)
    theirs = rival.related(work)
    assert list(theirs["artwork"]) == list(linked["artwork"])
    assert list(theirs["score"]) == pytest.approx(list(linked["score"]), abs=1e-5)
    ours, theirs = (probabilities(rows, Kind.SCENE) for rows in (scenes, rival.terms(Kind.SCENE, work)))
    assert list(theirs["log_odds"]) == pytest.approx(list(ours["log_odds"]))


def test_the_speed_benchmark_reports_each_query(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("EMILE_CACHE", str(tmp_path))
    monkeypatch.delenv("EMILE_NEO4J_URI", raising=False)
    monkeypatch.setattr(queries, "SCORED", 4)
    queries.main(["--works", "8", "--no-rdflib"])
    printed = capsys.readouterr().out
    assert printed.startswith("8 works")
    assert re.findall(r"Ladybug, (.*): median", printed) == [queries.SCENES, queries.RELATED, queries.PATH]


@pytest.fixture
def labelled(store, tmp_path):
    """Works 0 to 5 show one scene under two names, 6 to 11 share only Mary, and 12 and 13 share a saint."""
    with store.writing():
        store.sql.execute("UPDATE artwork SET pixels_only = 1")
        store.sql.execute("INSERT INTO file SELECT location, name, location, 0, 0, picture FROM artwork_picture")
    subjects = [",pieta"] * 3 + [",lamentation"] * 3 + ["virgin_mary,"] * 6 + ["virgin_mary;jerome,", "jerome,"]
    rows = [f"val/work-{number:06}.jpg,{cells},1" for number, cells in enumerate(subjects)]
    (tmp_path / "val.csv").write_text("\n".join(["file,figures,scene,religious", *rows]))
    (tmp_path / "score.py").write_text(SCORER)
    return tmp_path / "val.csv", tmp_path / "score.py"


def test_partners_share_a_scene_or_a_saint_other_than_the_commonest(store, labelled):
    labels = links.read_labels(store, *labelled)
    assert labels.with_enough_partners() == [f"work-{number:06}" for number in range(6)]
    assert labels.are_partners("work-000012", "work-000013")
    assert links.precision(lambda _: {"artwork": ["work-000004", "work-000006"]}, labels, ["work-000000"]) == 0.2


def test_tuning_climbs_to_the_best_weights():
    best = links.tune(lambda weights: -abs(weights["scene"] - 4) - abs(weights["figure"] - 2))
    assert best == {**blend(), "scene": 4, "figure": 2}


def test_the_links_benchmark_writes_weights_and_figures(store, labelled, tmp_path, capsys):
    fitted = tmp_path / "linking.json"
    links.main(list(map(str, [store.folder, labelled[0], "--scorer", labelled[1], "--tune", fitted, "--sample", 1])))
    figures = json.loads("{" + capsys.readouterr().out.rpartition("{")[2])
    assert (figures["works_with_five_partners"], figures["religious_works_with_five_links"]) == (6, 1)
    assert json.loads(fitted.read_text())["weights"].keys() == blend().keys()


def test_the_links_benchmark_refuses_a_library_that_read_titles(store, tmp_path):
    with pytest.raises(SystemExit, match="--pixels-only"):
        links.main([str(store.folder), str(tmp_path / "val.csv")])
