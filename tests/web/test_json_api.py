import io
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openapi_spec_validator import validate
from PIL import Image
from starlette.testclient import TestClient

from benchmarks.explorer import serving
from emile import Library
from emile.web.app import create_app


@pytest.fixture(scope="module")
def asserted(museum):
    """By concept, the works that the export says show it."""
    with Library(museum) as library:
        claims = library.claims().query("asserted and kind in ['figure', 'scene', 'symbol']")
    return claims.groupby("concept")["artwork"].agg(set).to_dict()


def local(folder):
    return TestClient(create_app(folder), "http://localhost", client=("127.0.0.1", 1))


def test_the_description_is_valid_and_shown(client):
    description = client.get("/api/openapi.json").json()
    validate(description)
    assert {"/api/analyse", "/sparql"} <= description["paths"].keys()
    assert "POST /api/analyse" in client.get("/api").text


@given(data=st.data())
def test_results_and_counts_agree_with_the_export(client, asserted, data):
    chosen = data.draw(st.lists(st.sampled_from(sorted(asserted)), min_size=1, max_size=2, unique=True))
    sort = data.draw(st.sampled_from(["best", "date", "title", "artist", "newest"]))
    found = client.get("/api/artworks", params={"concept": chosen, "sort": sort}).json()
    expected = set.intersection(*(asserted[concept] for concept in chosen))
    assert found["total"] == len(expected) and {work["id"] for work in found["works"]} <= expected
    for choice in (c for f in found["filters"] if f["name"] in {"figure", "scene", "symbol"} for c in f["choices"]):
        assert choice["count"] == len(expected & asserted[choice["value"]])


@given(
    path=st.sampled_from(["/", "/api/artworks", "/review", "/api/graph", "/concepts", "/concepts/halo", "/query"]),
    name=st.sampled_from(["q", "concept", "artist", "century", "years", "page", "skip", "kind", "artwork", "starter"]),
    text=st.text(max_size=30) | st.integers(-5, 2**70).map(str),
)
def test_no_parameter_breaks_a_page(client, path, name, text):
    assert client.get(path, params={name: text}).status_code in {200, 400, 404}


def test_orders(client):
    def works(**asked):
        return client.get("/api/artworks", params={"artist": "Émile Dürer", **asked}).json()["works"]

    assert [work["date"] for work in works(sort="date")] == ["1410", "1470", "1530", "1590", "1650"]
    assert [work["title"] for work in works(sort="title")] == ["A mother", "A visit", "Calvary", "Fruit", "Saint Peter"]
    assert [work["date"] for work in works(century=16, sort="date")] == ["1530", "1590"]
    assert [work["id"] for work in works(q="11H(PETER)")] == ["drawing-4"]


def test_an_artists_spellings_are_one_choice(tmp_path):
    (tmp_path / "works.csv").write_text("id,title,artist\n1,A,El greco\n2,B,El Greco\n3,C,El Greco\n4,D,Goya\n5,E,\n")
    with Library(tmp_path / "library") as library:
        library.ingest(tmp_path / "works.csv")
    with serving(library.folder) as (address, _):
        found = httpx.get(f"{address}/api/artworks", params={"artist": "EL GRECO"}, trust_env=False).json()
    [choices] = [one["choices"] for one in found["filters"] if one["name"] == "artist"]
    assert found["total"] == 3
    assert [(c["label"], c["count"], c["chosen"]) for c in choices] == [("El Greco", 3, True), ("Goya", 1, False)]


def test_a_reading_has_the_terms_that_show_gives(client, museum):
    with Library(museum) as library:
        terms = library.show("drawing-4").terms.query("concept == 'peter'").set_index("sentence")["value"]
    peter = client.get("/api/artworks/drawing-4").json()["figures"]["findings"][0]
    assert (peter["concept"]["id"], peter["standing"], peter["catalogued"]) == ("peter", "sure", True)
    assert peter["reasons"] and all(r["weight"] == round(terms[r["text"]], 2) for r in peter["reasons"])


def test_every_kind_of_work_and_concept_has_a_page(client, hostile, vocabulary):
    for id_ in ("diptych", "sitter", "sketch", "work-000003", hostile[0]):
        for page in ("/artworks/", "/related/", "/api/artworks/", "/review?artwork="):
            assert client.get(page + quote(id_, safe="")).status_code == 200
    for concept in (*{c.kind: c.id for c in vocabulary.concepts.values()}.values(), "duck.wing", "who.man"):
        assert client.get(f"/concepts/{concept}").status_code == 200


def test_the_queue_begins_with_doubt_and_a_decision_leaves_it(client):
    queue = client.get("/api/review?limit=200").json()
    first, last = queue["questions"][0], queue["questions"][-1]
    assert abs(first["confidence"] - 0.5) < abs(last["confidence"] - 0.5)
    decision = {"artwork": first["work"]["id"], "concept": first["concept"]["id"], "verdict": "reject", "who": "Ada"}
    [made] = client.post("/api/decisions", json=decision).json()
    assert client.post("/api/decisions", json=decision).json() == []
    left = client.get("/api/review?limit=200").json()["questions"]
    assert (first["work"]["id"], first["concept"]) not in [(q["work"]["id"], q["concept"]) for q in left]
    assert client.delete(f"/api/decisions/{made['number']}").json()["undone"]
    assert "no decision" in client.delete(f"/api/decisions/{made['number']}").json()["error"]


def test_questions_and_queries(client):
    assert {"sparql", "cypher"} == {question["language"] for question in client.get("/api/questions").json()}
    for question in client.get("/api/questions").json():
        if question["language"] == "sparql":
            assert client.post(f"/api/questions/{question['name']}").json()["rows"], question["name"]
    assert client.post("/api/questions/seen_with", json={"concept": "nimbus", "limit": 2}).json()["rows"][1]
    asked = {"language": "cypher", "query": "RETURN $n AS n, date('2020-01-02') AS day", "parameters": {"n": [1]}}
    assert client.post("/api/query", json=asked).json() == {"columns": ["n", "day"], "rows": [[[1], "2020-01-02"]]}


def test_analysing_keeps_nothing_and_agrees_with_the_library(client, drawings):
    held = client.get("/api/artworks").json()["held"]
    found = client.post("/api/analyse", files={"picture": ("../../Saint Jerome.png", drawings[2].read_bytes())}).json()
    known = client.get("/api/artworks/drawing-3").json()
    for part in ("figures", "scenes"):
        new, old = (lesson[part]["findings"][0] for lesson in (found["lesson"], known))
        assert new["concept"] == old["concept"] and new["confidence"] == pytest.approx(old["confidence"], abs=0.05)
    assert [work["id"] for work in found["held"]] == ["drawing-3"] and found["lesson"]["title"] == "Saint Jerome.png"
    assert client.get("/api/artworks").json()["held"] == held


@pytest.mark.parametrize("path", ["/api/analyse", "/api/artworks", "/api/sketch"])
def test_an_upload_must_be_a_whole_picture(client, drawings, museum, path):
    catalogue = f"file\n{drawings[0]}\n".encode()
    for name, content in (("a.csv", catalogue), ("b.png", b""), ("c.png", drawings[0].read_bytes()[:9000])):
        answer = client.post(path, files={"picture": (name, content)})
        assert answer.status_code == 400 and answer.json()["error"].startswith(f"{name}: ")
    assert not list(museum.glob("pictures/added/*/[abc].*"))


def test_adding_a_picture_again_changes_no_work(client, drawings):
    answer = client.post("/api/artworks", files={"picture": ("a.png", drawings[3].read_bytes())}, data={"title": "X"})
    assert answer.json() == {"error": "a.png: it is in the library already, as drawing-4"}
    assert client.head("/artworks/drawing-4").status_code == 200


def test_only_the_librarys_own_pictures_and_boxes_are_served(read_folder, drawings, tmp_path):
    folder = shutil.copytree(read_folder, tmp_path / "library")
    with local(folder) as client, Library(folder) as library:
        [work] = client.get("/api/artworks?q=drawing 4 png").json()["works"]
        crop = client.get("/api" + work["url"]).json()["symbols"][0]["crop"]
        for address in (work["image"], crop):
            assert max(Image.open(io.BytesIO(client.get(address).content)).size) <= 560
        stem = f"/pictures/{work['picture']}"
        for address in (
            f"{stem}/0.1000_0.1000_0.1234_0.2000.jpg", f"{stem}/huge.jpg", "/pictures/..%2Flibrary.sqlite/small.jpg",
            "/static/..%2Fapp.py", f"/artworks/{quote(str(drawings[3]), safe='')}", "/artworks/drawing-4.png",
        ):  # fmt: skip
            assert client.get(address).status_code == 404, address
        library.remove(work["id"])
        assert {client.get(address).status_code for address in (work["url"], work["image"], crop)} == {404}
        assert client.get("/api/artworks").json()["total"] == 4


def test_a_library_that_is_yet_to_be_made_is_empty_until_works_arrive(tmp_path):
    folder, catalogue = tmp_path / "later", tmp_path / "works.csv"
    with local(folder) as client, Library(folder, pack="mixtec") as library:
        for page in ("/", "/concepts", "/concepts/lily", "/graph", "/review", "/query?starter=who_is_depicted"):
            assert client.get(page).status_code == 200
        assert "no works here yet" in client.get("/").text and not folder.exists()
        for rows, titles in (("1,Río", ["Río"]), ("2,Rios\n1,Hill", ["Rios"])):
            catalogue.write_text(f"id,title\n{rows}\n", "utf-8")
            library.ingest(catalogue)
            assert [work["title"] for work in client.get("/api/artworks?q=rio").json()["works"]] == titles
        assert client.get("/concepts/lily").status_code == 404
        for page in ("/artworks/1", "/concepts", "/concepts/skirt", "/graph", "/review", "/query?language=cypher"):
            assert client.get(page).status_code == 200


def test_twenty_clients_get_no_error_while_another_process_writes(client, museum):
    pages = ["/", "/artworks/drawing-1", "/related/drawing-2", "/concepts/halo", "/review"]

    def visit(number):
        return [client.get(pages[(number + step) % len(pages)]).status_code for step in range(2)]

    with ThreadPoolExecutor(20) as pool, Library(museum) as library:
        visits = pool.map(visit, range(20))
        library.review.accept("drawing-1", "lily")
        library.review.undo()
        assert Counter(status for statuses in visits for status in statuses) == {200: 40}
