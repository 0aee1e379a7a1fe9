import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from emile.ontology.errors import UsageError


def test_an_empty_library_is_sound(works, tmp_path):
    (tmp_path / "empty").mkdir()
    works.ingest(tmp_path / "empty")
    assert works.check().empty and works.duplicates().empty
    assert works.status().query("count > 0")["what"].tolist() == ["skipped"]


def test_status_counts_coverage(works, ingest, picture, table):
    picture("a.png", 1)
    ingest(table("id;file;title", "1;a.png;", "2;;Saint Peter", "3;lost.png;", "4;;"))
    works.review.accept("2", "lily")
    status = works.status().set_index("what")
    assert status.loc[["artworks", "pictures", "decisions", "skipped"], "count"].tolist() == [4, 1, 1, 1]
    assert status.loc[["artworks with a picture", "artworks with a symbol"], "detail"].tolist() == ["25%", "25%"]
    assert "lost.png: No such file" in status.loc["skipped", "detail"]


def test_remove_takes_all_or_none_and_leaves_the_files(works, ingest, picture):
    paths = picture("a.png", 1), picture("b.png", 2)
    ingest(*paths)
    works.review.accept("a.png", "peter")
    files = "MATCH (a:Artwork) RETURN a.file AS file ORDER BY file"
    with pytest.raises(UsageError, match=r"c\.png"):
        works.remove("a.png", "c.png")
    assert works.cypher(files)["file"].tolist() == ["a.png", "b.png"]
    assert len(works.remove("a.png", paths[0])) == 1
    assert works.cypher(files)["file"].tolist() == ["b.png"] and works.review.history().empty
    assert ingest(*paths).pictures_read == 1


def test_check_names_damage_and_changed_files(works, ingest, picture, emile):
    ingest(picture("a.png", 1))
    assert "No problems" in emile("check", "--library", works.folder).stderr
    picture("a.png", 2)
    with closing(sqlite3.connect(works.folder / "library.sqlite")) as sql, sql:
        sql.execute("DELETE FROM embedding")
        sql.execute("INSERT INTO alias VALUES ('old', 'nothing')")
    found = emile("check", "--library", works.folder, status=1).stdout
    assert all(words in found for words in ("a.png has moved or changed", "no embedding", "missing artwork"))


def test_duplicates_finds_a_second_photograph_and_a_shared_file(library, drawings, table, tmp_path):
    assert library.duplicates().empty
    with Image.open(drawings[0]) as image:
        image.convert("RGB").crop((3, 3, image.width, image.height)).save(tmp_path / "again.jpg", quality=90)
    library.ingest(tmp_path / "again.jpg", table("id;file", f"1;{drawings[1]}", f"2;{drawings[1]}"))
    pairs = [{row.file, row.other_file} for row in library.duplicates().itertuples()]
    assert pairs == [{drawings[1].name}, {drawings[0].name, "again.jpg"}]
    assert library.duplicates(1.0)[["artwork", "other_artwork"]].to_numpy().tolist() == [["1", "2"]]
