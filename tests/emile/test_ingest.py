import io
import json
import os
import re
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pandas as pd
import pytest
import rdflib
from defusedxml import ElementTree

from benchmarks.faults import Command
from emile import EmileError, Library
from emile.ontology.errors import UsageError

ODD_NAMES = ["Sant'Anna.png", "study [2] (recto).PNG", "100% 50%20.png", "Ge\u0301ro\u0302me.png", '=a&b#c?<d>"e".png']


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serves the folder `site/` on loopback."""
    monkeypatch.setenv("no_proxy", "*")
    (folder := tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        server.folder, server.requests, server.url = folder, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def exported(library, format):
    library.export(format, out := io.BytesIO())
    return out.getvalue().decode()


def skipped(library):
    return library.status().query("what == 'skipped'")["detail"].tolist()


def test_a_second_ingest_loads_no_model_and_writes_nothing(works, ingest, picture, table):
    folder = picture("a.png", 1).parent
    picture("b.png", 2), table("id;file;title", "1;a.png;Saint Peter"), (folder / "empty.jpg").touch()
    ingest(folder)
    change = works._shelf.store.change
    command = [sys.executable, "-X", "importtime", "-m", "emile", "ingest", folder, "--effort", "fast"]
    done = subprocess.run([*command, "--library", works.folder], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Artworks: 2 (0 new or changed). Pictures read: 0. Skipped: 1." in done.stderr
    assert "emile.ingest" in done.stderr and " torch" not in done.stderr
    assert works._shelf.store.change == change


def test_less_effort_keeps_what_more_found(library, drawings):
    assert library.ingest(*drawings, effort="fast", pixels_only=True).changed == 0


def test_an_encoder_named_by_a_relative_path_is_found_from_elsewhere(works, tiny_folder, tiny, picture, monkeypatch):
    monkeypatch.chdir(tiny_folder)
    works.ingest(picture("a.png", 1), effort="fast", encoder="encoder")
    monkeypatch.chdir(works.folder)
    assert works.ingest(picture("a.png", 1), picture("b.png", 2), effort="fast").pictures_read == 1


def test_bad_files_are_named_and_forgiven_once_mended_or_gone(works, ingest, picture):
    folder = picture("good.jpg", 1).parent
    (folder / "cut.jpg").write_bytes(picture("cut.jpg", 2).read_bytes()[:900])
    (folder / "empty.png").touch()
    (folder / "login.jpg").write_text("<html>Please log in</html>")
    picture("png.png", 3).rename(folder / "mislabelled.jpg")
    report = ingest(folder)
    assert (report.artworks, len(report.skipped)) == (2, 3)
    for line, cause in zip(
        skipped(works), ["cut.jpg: .*truncated", "empty.png: .*empty", "login.jpg: .*web page"], strict=True
    ):
        assert re.search(cause, line)
    ingest(picture("cut.jpg", 2))
    assert len(skipped(works)) == 2
    (folder / "empty.png").unlink()
    ingest(folder)
    assert len(skipped(works)) == 1


def test_every_bad_row_is_listed_until_the_catalogue_is_mended(works, table):
    works.ingest(table("id;title;file", "1;One;;extra", "2;Two;/nowhere/tpyo.jpg", "3;Three;;extra"))
    assert len(skipped(works)) == 3
    works.ingest(table("id;title;file", "1;One;", "2;Two;", "3;Three;"))
    assert skipped(works) == []


def test_exit_codes(tmp_path, table):
    (tmp_path / "empty").mkdir()
    run = partial(Command, "ingest", "--library", tmp_path / "library")
    status, messages = run(tmp_path / "nothing.csv").wait()
    assert status == 2 and "nothing.csv: no such file" in messages and not (tmp_path / "library").exists()
    status, messages = run(tmp_path / "empty").wait()
    assert status == 1 and "empty: holds no pictures and no catalogue" in messages
    assert run(table("id;title", "1;Panel")).wait()[0] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"effort": "most"}, "the effort is one of"),
        ({"columns": {"title": "Titel"}}, "Titel"),
        ({"columns": {"colour": "title"}}, "not a column's role"),
        ({"detector": "nothing.pt"}, "no such detector"),
        ({"scheduler": "nonsense://here"}, "cannot reach a Dask scheduler"),
    ],
)
def test_a_wrong_call_leaves_no_library(works, table, options, cause):
    with pytest.raises(UsageError, match=cause):
        works.ingest(table("id;title", "1;Panel"), **options)
    assert not works.folder.exists()


def test_a_wrong_encoder_base_iri_or_name_leaves_no_library(works, picture, tmp_path):
    path = picture("a.png", 1)
    with pytest.raises((EmileError, OSError)):
        works.ingest(path, encoder=str(tmp_path))
    with pytest.raises(UsageError, match="not an IRI"):
        Library(works.folder, base_iri="my museum").ingest(path)
    with pytest.raises(UsageError, match="not UTF-8"):
        works.ingest(path.rename(path.with_name(os.fsdecode(b"caf\xe9.png"))))
    assert not works.folder.exists()


def test_odd_names_work_everywhere(works, ingest, picture, emile, tmp_path):
    paths = [picture(f"l'été [1]/{name}", seed) for seed, name in enumerate(ODD_NAMES)]
    assert not ingest(paths[0].parent).skipped
    for path in paths:
        assert works.show(path.name).file == path.name and works.show(path).draw(tmp_path / "drawn")
        assert works.review.accept(path.name, "lily")["artwork"].item() == works._id(path)
    assert works.show("Gérôme.png").file == ODD_NAMES[3]
    assert set(works.related(ODD_NAMES[0])["file"]) == set(ODD_NAMES[1:])
    assert set(works.search("lily")["file"]) == set(works.cypher("MATCH (a:Artwork) RETURN a.file AS file")["file"])
    assert len(works.path(ODD_NAMES[1], ODD_NAMES[2]))
    for format in ("csv", "works"):
        files = pd.read_csv(io.StringIO(exported(works, format)))["file"]
        assert {name.removeprefix("'") for name in files} == set(ODD_NAMES)
    literals = {str(o) for o in rdflib.Graph().parse(data=exported(works, "turtle"), format="turtle").objects()}
    assert literals >= set(ODD_NAMES)
    assert {node.text for node in ElementTree.fromstring(exported(works, "graphml")).iter()} >= set(ODD_NAMES)
    for format in ("annotations", "iiif", "linked-art"):
        text = json.dumps(json.loads(exported(works, format)), ensure_ascii=False)
        assert all(json.dumps(name, ensure_ascii=False) in text for name in ODD_NAMES), format
    works.export("nquads", tmp_path / "all [100%].nq")
    with Library(tmp_path / "copy") as copy:
        copy.import_rdf(tmp_path / "all [100%].nq")
        assert [copy._id(name) for name in ODD_NAMES] == [works._id(name) for name in ODD_NAMES]
    assert ODD_NAMES[3] in emile("show", "Gérôme.png", "--library", works.folder).stdout
    assert len(works.remove(*ODD_NAMES)) == 5


def test_a_zip_and_an_address_are_kept_and_move_with_the_library(works, ingest, picture, site, tmp_path):
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.write(picture("a.png", 1), "inner/a.png")
    picture("b.png", 2).rename(site.folder / ODD_NAMES[0])
    sources = tmp_path / "more.zip", f"{site.url}/{quote(ODD_NAMES[0])}"
    assert ingest(*sources).pictures_read == 2
    encoder = works._shelf.encoder
    works.cypher("MATCH (a:Artwork) RETURN a.id")
    works.close()
    with Library(works.folder.rename(tmp_path / "moved")) as moved:
        assert moved.check().empty and moved.show(ODD_NAMES[0]).draw(tmp_path / "drawn")
        assert moved.ingest(*sources, effort="fast", encoder=encoder).changed == 0
        assert len(moved.cypher("MATCH (a:Artwork) RETURN a.id")) == 2
    assert len(site.requests) == 1


def test_iiif_regions_go_back_in_canvas_coordinates(library, drawings, site):
    def canvas(name, part=""):
        id_, body = f"{site.url}/{name}", {"id": f"{site.url}/picture.png", "type": "Image"}
        painting = {"type": "Annotation", "motivation": "painting", "body": body, "target": id_ + part}
        return {"id": id_, "type": "Canvas", "width": 4000, "height": 5000, "items": [{"items": [painting]}]}

    (site.folder / "picture.png").write_bytes(drawings[0].read_bytes())
    canvases = [canvas("whole"), canvas("part", "#xywh=1000,2000,800,1000")]
    (site.folder / "manifest").write_text(json.dumps({"id": site.url, "type": "Manifest", "items": canvases}))
    report = library.ingest(f"{site.url}/manifest", pixels_only=True)
    assert (report.artworks, report.skipped) == (2, [])
    symbol = library.claims().query("kind == 'symbol' and artwork.str.endswith('whole')").iloc[0]
    targets = []
    for name in ("whole", "part"):
        library.review.accept(f"{site.url}/{name}", symbol["concept"])
    for item in (item for page in json.loads(exported(library, "iiif")) for item in page["items"]):
        if item["body"][0]["value"] == library.vocabulary[symbol["concept"]].label:
            targets.append(item["target"])
    for name, (x, y, width, height) in {"whole": (0, 0, 4000, 5000), "part": (1000, 2000, 800, 1000)}.items():
        target = next(target for target in targets if target.startswith(f"{site.url}/{name}#xywh="))
        size = (symbol["x1"] - symbol["x0"]) * width, (symbol["y1"] - symbol["y0"]) * height
        expected = x + symbol["x0"] * width, y + symbol["y0"] * height, *size
        assert list(map(int, target.partition("=")[2].split(","))) == pytest.approx(expected, abs=2)


def test_a_real_catalogue_with_no_pictures_goes_in_whole(works, shared):
    sample = shared / "catalogues/met/MetObjects_excel_resaved.csv"
    report = works.ingest(sample)
    assert (report.artworks, report.skipped) == (150, []) and works.ingest(sample).changed == 0
