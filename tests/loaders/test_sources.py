import io
import os
import zipfile

import pytest

from emile.loaders.sources import load
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Artwork


def names(records):
    return [[picture.name for picture in record.pictures] for record in records]


def test_a_wrong_call_is_refused_before_anything_is_read(downloader, write, tmp_path):
    table = str(write("a.csv", "title,file\nA,a.jpg\n"))
    for sources, columns, cause in [
        ([table, str(tmp_path / "gone")], None, "gone: no such file"),
        ([""], None, "no such file"),
        (["ftp://example.org/a.jpg"], None, "only http"),
        ([table], {"colour": "title"}, "'colour' is not"),
        ([table], {"artist": "Maler"}, "no column 'Maler'; its columns are title, file"),
    ]:
        with pytest.raises(UsageError, match=cause):
            load(sources, downloader, columns)


def test_a_folder_gives_its_pictures_in_order_and_passes_over_the_rest(loaded, write, tmp_path, jpeg):
    wanted = ["1939.1.218", "A.JPG", "b [1].Tiff", "e\u0301 100%.heic", "sub/c.jp2"]
    clutter = [
        ".hidden.jpg",
        ".git/a.jpg",
        "__MACOSX/a.jpg",
        "Thumbs.db",
        "lib/library.sqlite",
        "lib/x/a.jpg",
        "~$a.xlsx",
    ]
    for name in clutter + wanted[::-1]:
        write(name, jpeg)
    others = {"README.txt": "title\nhi", "LICENSE": "x", "a.json": '{"name": "x"}', "b.json": "// no", "c.xml": "<a/>"}
    for name, text in (others | {"labels.csv": "file,label\nA.JPG,cat\nx,y,z", "empty.csv": ""}).items():
        write(name, text)
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    records, errors = loaded(tmp_path)
    assert ([r.pictures[0].location for r in records], errors) == ([str(tmp_path / name) for name in wanted], [])
    assert {(r.catalogued, r.artwork == Artwork("")) for r in records} == {(False, True)}


def test_catalogues_come_first_and_claim_their_pictures(loaded, write, tmp_path, jpeg):
    write("a.jpg", jpeg), write("b.jpg", jpeg)
    write("z/works.csv", "id,file\n1,../B.JPG\n")
    write("z/cut.json", '{"title": "Noli me')
    records, errors = loaded(tmp_path)
    assert (names(records), [r.catalogued for r in records]) == ([["b.jpg"], ["a.jpg"]], [True, False])
    assert len(errors) == 1 and "cut.json: not valid JSON" in errors[0]


def test_a_bad_source_is_named_and_the_rest_goes_on(loaded, write, tmp_path, jpeg):
    (tmp_path / "nothing").mkdir()
    os.mkfifo(tmp_path / "pipe.csv")
    bad = {
        tmp_path / "nothing": "holds no pictures",
        tmp_path / "pipe.csv": "not a regular file",
        write("a.csv", ""): "empty",
        write("b.csv", "<html>"): "web page",
        write("c.zip", "PK"): "not a zip",
        write("d.xml", "<a/>"): "not LIDO",
        write("e.json", "[" * 100_000): "nested too deeply",
        write("f.pdf", "%PDF"): "PDF",
    }
    records, errors = loaded(*bad, write("scan", jpeg))
    assert names(records) == [["scan"]]
    for (path, cause), error in zip(bad.items(), errors, strict=True):
        assert error.startswith(f"{path}: ") and cause in error


def test_a_location_is_the_same_however_it_is_typed(loaded, write, tmp_path, monkeypatch, jpeg):
    path = write("sub/a.jpg", jpeg)
    monkeypatch.chdir(tmp_path)
    assert {r.pictures[0].location for r in loaded("sub/../sub/a.jpg", "./sub/", ".")[0]} == {str(path)}


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("route", ["", "/set.zip", "/download?id=1"])
def test_a_zip_is_read_as_a_folder_that_no_path_leaves(loaded, downloader, write, server, jpeg, route):
    outside = write("outside.jpg", jpeg)
    table = f"id,image\n1,Pics\\A.jpg\n2,{outside}\n3,../../outside.jpg\n"
    content = archive({"s/pics/a.jpg": jpeg, "s/b!.jpg": jpeg, "s/c.csv": table, "__MACOSX/s/._b.jpg": b""})
    server.routes[route] = content
    records, errors = loaded(server.url + route if route else write("set.zip", content))
    assert ([r.artwork.id for r in records], errors) == (["1", "2", "3", ""], [])
    assert [downloader.fetch(records[n].pictures[0]).read_bytes() for n in (0, 3)] == [jpeg, jpeg]
    for record in records[1:3]:
        with pytest.raises(InputError, match="no such file in the archive"):
            downloader.fetch(record.pictures[0])
    assert len(server.requests) == bool(route)


def test_picture_addresses_are_downloaded_once(loaded, downloader, server, jpeg):
    server.routes = {"/a.jpg": jpeg, "/image?id=2": jpeg}
    for _ in range(2):
        records, errors = loaded(*(server.url + path for path in [*server.routes, "/gone"]))
        assert [downloader.fetch(r.pictures[0]).read_bytes() for r in records] == [jpeg, jpeg]
        assert errors == [f"{server.url}/gone: the server answered 404 Not Found"]
    assert sorted(server.requests) == ["/a.jpg", "/gone", "/gone", "/image?id=2"]


def test_a_remote_table_is_read_anew_and_not_trusted(loaded, downloader, serve, write, jpeg):
    site, other = serve(), serve()
    local = write("a.jpg", jpeg)
    table = f"id,image\n1,a.jpg\n2,{other.url}/a.jpg\n3,{local.as_uri()}\n4,{local}\n"
    site.routes = {"/list": lambda h: h.answer(302, Location="/v/c"), "/v/c": table.encode(), "/v/a.jpg": jpeg}
    other.routes["/a.jpg"] = jpeg
    first, *others = (record.pictures[0] for record in loaded(f"{site.url}/list")[0])
    assert downloader.fetch(first).read_bytes() == jpeg
    for picture, cause in zip(others, ["private address", "only http", "404"], strict=True):
        with pytest.raises(InputError, match=cause):
            downloader.fetch(picture)
    assert other.connections == 0
    assert downloader.fetch(loaded(write("own.csv", table))[0][1].pictures[0]).read_bytes() == jpeg
    site.routes["/v/c"] = b"id,name\n1,x\n"
    assert loaded(f"{site.url}/list")[1][0].startswith(f"{site.url}/list: not a catalogue")
