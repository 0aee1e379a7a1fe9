import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.loaders import sources
from emile.loaders.image_service import image_url

V2, V3 = ({"@context": f"http://iiif.io/api/image/{n}/context.json", "width": 4000, "height": 3000} for n in (2, 3))
SIZES = [{"width": width, "height": width * 3 // 4} for width in (500, 2000, 1200)]


def canvas(id_, body, label="", target=""):
    annotation = {"type": "Annotation", "body": {"type": "Image", **body}, "target": id_ + target}
    page = {"type": "AnnotationPage", "items": [annotation]}
    return {"id": id_, "type": "Canvas", "label": {"none": [label]}, "width": 4000, "height": 3000, "items": [page]}


def manifest(id_, *canvases, **metadata):
    pairs = [{"label": {"en": [name]}, "value": {"en": [value]}} for name, value in metadata.items()]
    label = {"fr": ["Heures"], "en": ["Hours"]}
    return {"id": id_, "type": "Manifest", "label": label, "metadata": pairs, "items": list(canvases)}


def collection(*ids):
    return {"type": "Collection", "items": [{"id": id_, "type": "Manifest"} for id_ in ids]}


@pytest.mark.parametrize(
    ("info", "size"),
    [
        (V3 | {"profile": "level0"}, "max"),
        (V3 | {"profile": "level0", "sizes": SIZES}, "1200,900"),
        (V3 | {"profile": "level0", "sizes": SIZES[:1]}, "500,375"),
        (V3 | {"profile": "level1", "sizes": SIZES[:1]}, "1024,"),
        (V3 | {"profile": "level2", "sizes": SIZES, "maxWidth": 800}, "800,"),
        (V3 | {"profile": "level2", "width": 600, "height": 400}, "max"),
        (V2 | {"profile": ["http://iiif.io/api/image/2/level0.json"]}, "full"),
        (V2 | {"profile": ["http://iiif.io/api/image/2/level0.json"], "sizes": SIZES}, "1200,"),
        (V2 | {"profile": ["http://iiif.io/api/image/2/level1.json", {"maxArea": 120_000}]}, "400,"),
    ],
)
def test_the_size_asked_for(info, size):
    assert image_url("s", info) == f"s/full/{size}/0/default.jpg"


@given(st.integers(200, 20_000), st.integers(200, 20_000), st.integers(150, 3000))
def test_a_size_is_never_beyond_the_picture_or_the_servers_limit(width, height, limit):
    size = image_url("s", V3 | {"profile": "level1", "width": width, "height": height, "maxWidth": limit}).split("/")[2]
    asked = width if size == "max" else int(size.rstrip(","))
    assert asked <= width and max(asked, round(asked * height / width)) <= min(limit, 1024)


def test_a_manifest_is_fetched_at_a_listed_size_and_regions_go_back_to_the_canvas(loaded, downloader, server, jpeg):
    body = {"id": f"{server.url}/huge.jpg", "service": [{"id": f"{server.url}/i", "type": "ImageService3"}]}
    server.routes = {
        "/m": manifest("urn:m", canvas("urn:c", body), Artist="<b>Jean</b> &amp; Paul", Date="c. 1412", Medium="Ink"),
        "/i/info.json": V3 | {"profile": "level0", "sizes": SIZES},
        "/i/full/1200,900/0/default.jpg": jpeg,
    }
    (record,), _ = loaded(f"{server.url}/m")
    work, (picture,) = record.artwork, record.pictures
    assert (work.id, work.title, work.artist, work.latest) == ("urn:m", "Hours", "Jean & Paul", 1412)
    assert work.fields == {"Medium": "Ink"}
    assert [downloader.fetch(picture).read_bytes() for _ in range(2)] == [jpeg, jpeg]
    assert server.requests == list(server.routes)
    assert (picture.canvas, picture.canvas_wh) == ("urn:c", (4000, 3000))


def test_version_2_with_a_dead_service_and_a_picture_on_part_of_the_canvas(loaded, downloader, server, write, jpeg):
    service = {"@id": f"{server.url}/dead", "profile": "http://iiif.io/api/image/2/level1.json"}
    choice = {
        "@type": "oa:Choice",
        "default": {"@id": f"{server.url}/a.jpg", "service": service},
        "item": ["x-ray.jpg"],
    }
    page = {"@id": "c", "width": "900", "height": 900, "images": [{"resource": choice, "on": "c#xywh=100,200,400,200"}]}
    label = [{"@language": "de", "@value": "Tafel"}, {"@language": "en-GB", "@value": "Panel"}]
    server.routes["/a.jpg"] = jpeg
    (record,), _ = loaded(
        write("m.json", {"@type": "sc:Manifest", "label": label, "sequences": [{"canvases": [page]}]})
    )
    (picture,) = record.pictures
    assert (record.artwork.title, downloader.fetch(picture).read_bytes()) == ("Panel", jpeg)
    assert picture.canvas_xywh == (100, 200, 400, 200)


def test_a_book_has_a_work_on_each_canvas_and_an_object_is_one_work(loaded, write):
    pages = canvas("c1", {"id": "a.jpg"}, "f. 3v"), canvas("c2", {"id": "b.jpg"}, "The Nativity")
    records, _ = loaded(write("book.json", manifest("m", *pages, Date="1412", Subject="Passion")))
    found = [(r.artwork.id, r.artwork.title, r.artwork.earliest, r.artwork.subjects) for r in records]
    assert found == [("c1", "Hours, f. 3v", 1412, ()), ("c2", "The Nativity", 1412, ())]
    (record,), _ = loaded(write("panel.json", manifest("m", *pages, **{"Accession number": "1.2"})))
    assert (len(record.pictures), record.artwork.fields) == (2, {"Accession number": "1.2"})


def test_collections_are_followed_in_order_through_pages_cycles_and_gaps(loaded, server):
    server.routes = {
        "/top": {"@type": "sc:Collection", "first": f"{server.url}/page1"},
        "/page1": {"@type": "sc:Collection", "collections": [{"@id": "inner"}], "next": "page2"},
        "/inner": collection("a", "top", "gone", "b"),
        "/page2": {"@type": "sc:Collection", "manifests": [{"@id": "c"}, {"@id": "a"}]},
    } | {f"/{id_}": manifest(id_) for id_ in "abc"}
    records, errors = loaded(f"{server.url}/top")
    assert [record.artwork.id for record in records] == ["a", "b", "c"]
    assert errors == [f"{server.url}/gone: the server answered 404 Not Found"]


def test_an_endless_collection_ends(loaded, server, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINKED_DOCUMENTS", 3)
    server.routes = {f"/{n}": collection(str(n + 1)) for n in range(9)}
    assert "stopped after 3 documents" in loaded(f"{server.url}/0")[1][0]
    assert len(server.requests) == 4


def test_a_remote_collection_reaches_no_local_file_or_other_private_origin(loaded, serve, write):
    site, other = serve(), serve()
    local = write("m.json", manifest("local"))
    site.routes["/c"] = collection(f"{other.url}/m", f"{other.url}/a.zip!m.json", local.as_uri(), "file:///a.zip!m")
    records, errors = loaded(f"{site.url}/c")
    assert (records, ["refused" in error for error in errors], other.connections) == ([], [True] * 4, 0)
    assert loaded(write("c.json", collection("m.json")))[0][0].artwork.id == "local"


def test_a_selector_turns_the_picture_and_text_in_no_language_comes_before_a_foreign_one(loaded, server):
    source = {"id": f"{server.url}/huge.jpg", "service": [{"id": f"{server.url}/i", "type": "ImageService3"}]}
    body = {"type": "SpecificResource", "source": source, "selector": {"type": "ImageApiSelector", "rotation": "90"}}
    label = {"label": {"de": ["Stunden"], "none": ["MS 65"]}}
    server.routes = {"/m": manifest("urn:m", canvas("urn:c", body)) | label}
    (record,), _ = loaded(f"{server.url}/m")
    assert (record.artwork.title, record.pictures[0].location) == ("MS 65", f"{server.url}/i/full/max/90/default.jpg")
