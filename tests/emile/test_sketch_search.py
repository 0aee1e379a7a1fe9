import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from benchmarks.doodles import doodle, drawing, photograph
from benchmarks.sketch_queries import sketch
from emile import Library
from emile.ontology.errors import InputError, UsageError
from emile.progress import Progress


class Heard(Progress):
    def __init__(self):
        self.totals, self.notes = set(), []

    def advance(self, task, done, total):
        self.totals.add(total)

    def note(self, message):
        self.notes.append(message)


@pytest.fixture
def pad(tmp_path):
    """A boat in ink on a transparent square."""
    alpha = np.pad(255 * (doodle("boat", 5) > 0).astype(np.uint8), ((20, 180), (120, 80)))
    Image.fromarray(np.dstack([0 * alpha] * 3 + [alpha])).save(tmp_path / "pad.png")
    return tmp_path / "pad.png"


@pytest.fixture
def gallery(works, ingest, table, picture, tmp_path):
    picture("blots.png", 0)
    for category in ("tree", "boat"):
        photograph(category, 0).save(tmp_path / "in" / f"{category}.png")
    ingest(table("file;artist;date", "boat.png;Vroom;1600", "tree.png;Ruisdael;1660", "blots.png;Ruisdael;1670"))
    return works


def indexed(library):
    [path] = (library.folder / "index").glob("sketch*.sqlite")
    with closing(sqlite3.connect(path)) as sql:
        return [sql.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("coarse", "fine")]


def test_the_command_finds_the_work_with_no_model_and_filters_apply(gallery, pad):
    assert not list(gallery.folder.glob("index/sketch*"))
    command = ["-X", "importtime", "-m", "emile", "search", "--sketch", pad, "--format", "json", "--library"]
    done = subprocess.run([sys.executable, *command, gallery.folder], capture_output=True, text=True, check=True)
    rows = json.loads(done.stdout)
    assert rows[0]["file"] == "boat.png"
    assert 1 >= rows[0]["score"] > rows[1]["score"] >= rows[2]["score"] >= 0
    assert " torch\n" not in done.stderr
    assert set(gallery.search(sketch=pad, artist="ruisdael")["file"]) == {"tree.png", "blots.png"}
    assert list(gallery.search(sketch=pad, date="1665-1700")["file"]) == ["blots.png"]
    assert gallery.search(sketch=pad, artist="nobody").empty
    assert len(gallery.search(sketch=pad, confidence=rows[1]["score"])) == 2


def test_the_index_follows_the_library(gallery, ingest, pad, tmp_path):
    (tmp_path / "in" / "tree.png").rename(tmp_path / "away.png")
    heard = Heard()
    with Library(gallery.folder, progress=heard) as library:
        assert set(library.search(sketch=pad)["file"]) == {"boat.png", "blots.png"}
        assert "gone or changed: 1" in heard.notes[0]
        (tmp_path / "away.png").rename(tmp_path / "in" / "tree.png")
        library.remove("boat.png")
        drawing("boat", 1).save(tmp_path / "in" / "drawn.png")
        ingest(tmp_path / "in" / "drawn.png")
        assert list(library.search(sketch=pad, limit=1)["file"]) == ["drawn.png"]
        assert heard.totals == {3, 2}
        assert indexed(library) == [3, 3]
        for path in (tmp_path / "in").iterdir():
            path.unlink()
        assert len(library.search(sketch=pad)) == 3


def test_first_searches_at_once_and_a_damaged_index(gallery, pad):
    def search(_):
        with Library(gallery.folder) as library:
            return library.search(sketch=pad).to_dict("records")

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(search, range(3))
    assert others == [first, first]
    next(gallery.folder.glob("index/sketch*.sqlite")).write_bytes(b"damaged" * 999)
    assert search(0) == first


def test_what_is_no_sketch(works, ingest, picture, pad, tmp_path):
    with pytest.raises(UsageError, match="no library"):
        works.search(sketch=pad)
    ingest(picture("a.png", 0))
    Image.new("RGBA", (300, 300)).save(tmp_path / "blank.png")
    with pytest.raises(InputError, match=r"blank\.png: shows no lines"):
        works.search(sketch=tmp_path / "blank.png")
    with pytest.raises(InputError, match=r"absent\.png"):
        works.search(sketch=tmp_path / "absent.png")
    works.remove("a.png")
    assert works.search(sketch=pad).empty


def test_a_warped_tracing_finds_its_painting(shared, works, ingest, tmp_path):
    paintings = sorted((shared / "paintings" / "train").iterdir())[-12:]
    ingest(*paintings)
    for path in paintings[:4]:
        sketch(Image.open(path).convert("RGB"), "Canny", "full", np.random.default_rng(0)).save(tmp_path / "pad.png")
        assert works.search(sketch=tmp_path / "pad.png")["file"][0] == path.name
