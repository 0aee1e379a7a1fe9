"""Which artwork a file or a row is, over several ingests."""

import shutil

import pytest
from PIL import Image

from emile.kg.artworks import get_entry, get_views
from emile.ontology.errors import UsageError


@pytest.fixture
def held(works):
    """Each artwork's title and file names, by id."""

    def held():
        store = works._shelf.store
        assert not store.column("SELECT id FROM picture WHERE id NOT IN (SELECT picture FROM artwork_picture)")
        return {
            id_: (get_entry(store, id_).artwork.title, *(view.name for view in get_views(store, id_)))
            for id_ in store.column("SELECT id FROM artwork")
        }

    return held


@pytest.fixture
def settle(works, ingest):
    """Ingests twice, and holds the second to writing nothing."""

    def settle(*sources, **options):
        report, change = ingest(*sources, **options), works._shelf.store.change
        again = ingest(*sources, **options)
        assert (again.changed, again.pictures_read, works._shelf.store.change) == (0, 0, change)
        return report

    return settle


def decided(works, name):
    return works.review.history(name)["concept"].tolist()


def test_a_renamed_or_moved_file_is_the_same_picture(works, settle, held, picture, tmp_path):
    settle(picture("a.png", 1).parent)
    [id_] = held()
    works.review.accept("a.png", "peter")
    (tmp_path / "in/a.png").rename(tmp_path / "in/b.png")
    (tmp_path / "in").rename(tmp_path / "moved")
    assert "has moved" in works.check()["problem"].item()
    assert settle(tmp_path / "moved").pictures_read == 0
    assert held() == {id_: ("", "b.png")}
    assert decided(works, "b.png") == ["peter"] and works.check().empty
    with pytest.raises(UsageError):
        works.show("a.png")


def test_a_copy_is_the_same_work_under_either_name(works, settle, held, picture):
    first, copy = picture("a.png", 1), picture("copy of a.png", 1)
    assert settle(first.parent).pictures_read == 1
    assert list(held().values()) == [("", "a.png")]
    assert works._id(copy) == works._id("copy of a.png") == works._id("a.png")


def test_renumbered_files_keep_their_works(works, settle, held, picture, monkeypatch):
    monkeypatch.setattr("emile.filing.SAME_WORK", -1)  # however alike the pictures are
    settle(picture("1.png", 1), picture("2.png", 2))
    works.review.accept("1.png", "peter")
    assert settle(picture("1.png", 0), picture("2.png", 1), picture("3.png", 2)).pictures_read == 1
    assert sorted(held().values()) == [("", "1.png"), ("", "2.png"), ("", "3.png")]
    assert [decided(works, f"{number}.png") for number in "123"] == [[], ["peter"], []]


def test_a_new_photograph_keeps_the_work_and_another_painting_does_not(works, held, drawings, tmp_path):
    path = shutil.copy(drawings[0], tmp_path / "panel.png")
    works.ingest(path, effort="fast")
    [id_] = held()
    works.review.accept(id_, "peter")
    with Image.open(drawings[0]) as image:
        image.crop((4, 4, image.width - 4, image.height - 4)).save(path)
    assert works.ingest(path, effort="fast").pictures_read == 1
    assert held() == {id_: ("", "panel.png")} and decided(works, path) == ["peter"]
    works.ingest(shutil.copy(drawings[-1], path), effort="fast")
    assert len(held()) == 2 and decided(works, path) == [] and decided(works, id_) == ["peter"]


def test_a_catalogue_takes_over_loose_files_with_their_decisions(works, settle, held, picture, table):
    folder = picture("a.png", 1).parent
    settle(folder)
    [minted] = held()
    works.review.reject(minted, "peter", who="Ada")
    table("id;file;title", "0042;a.png;Saint Peter")
    assert settle(folder).pictures_read == 0
    assert held() == {"0042": ("Saint Peter", "a.png")}
    claim = works.show(minted).claims.set_index("concept").loc["peter"]
    assert (claim["artwork"], claim["asserted"], claim["source"]) == ("0042", False, "review")
    settle(table("id;title", f"{minted};Saint Paul", name="old export.csv"))
    assert held() == {"0042": ("Saint Paul", "a.png")}


def test_two_records_share_a_picture(works, settle, held, picture, table):
    picture("a.png", 1), picture("b.png", 1)
    assert settle(table("id;file;title", "1;a.png;Left", "2;a.png;Right", "3;b.png;Copy")).pictures_read == 1
    assert held() == {"1": ("Left", "a.png"), "2": ("Right", "a.png"), "3": ("Copy", "b.png")}
    assert works._id("b.png") == works._id(picture("b.png", 1)) == "3"
    with pytest.raises(UsageError, match=r"could be 2 artworks.*1, 2"):
        works.show("a.png")
    works.remove("1", "3")
    assert held() == {"2": ("Right", "a.png")} and works.show("2").readings


def test_rows_with_no_ids_that_share_a_picture_each_get_their_own_id_later(works, settle, held, picture, table):
    picture("a.png", 1)
    settle(table("file;title", "a.png;Left", "a.png;Right"))
    works.review.accept(next(id_ for id_, (title, _) in held().items() if title == "Right"), "peter")
    settle(table("id;file;title", "R;a.png;Right", "L;a.png;Left"))
    assert held() == {"L": ("Left", "a.png"), "R": ("Right", "a.png")}
    assert (decided(works, "L"), decided(works, "R")) == ([], ["peter"])


def test_rows_of_one_id_are_one_work(works, settle, held, picture, table, monkeypatch):
    notes = []
    monkeypatch.setattr(works._progress, "note", notes.append)
    for seed, name in enumerate(["front.png", "back.png", "detail.png"]):
        picture(name, seed)
    rows = "1;front.png;Panel;lily", "1;back.png;;dove", "2;;Lost;", "1;detail.png;Detail;"
    assert settle(table("id;file;title;subject", *rows)).artworks == 2
    assert held() == {"1": ("Panel", "front.png", "back.png", "detail.png"), "2": ("Lost",)}
    assert works.show("back.png").artwork.subjects == ("lily", "dove")
    assert "repeat an id under another title: 1" in notes[-1] and "row 5" in notes[-1]


@pytest.mark.parametrize("header", ["id;file;title", "shelf;file;title"])
def test_a_missing_picture_is_reported_and_can_come_and_go(works, settle, held, picture, table, header):
    catalogue = table(header, "1;a.png;Saint Peter")
    assert [error.cause for error in settle(catalogue).skipped] == ["No such file or directory"]
    [id_] = held()
    works.review.accept(id_, "paul")
    path = picture("a.png", 1)
    assert not settle(catalogue).skipped and "skipped" not in works.status()["what"].tolist()
    path.unlink()
    assert settle(catalogue).skipped
    assert held() == {id_: ("Saint Peter", "a.png")} and decided(works, id_) == ["paul"]


def test_a_row_with_no_id_joins_its_picture_that_came_on_its_own(works, settle, held, picture, table):
    catalogue = table("file;title", "a.png;Saint Peter")
    settle(catalogue)
    works.review.accept(*held(), "paul")
    settle(picture("a.png", 1))
    settle(catalogue)
    assert list(held().values()) == [("Saint Peter", "a.png")] and decided(works, "a.png") == ["paul"]


@pytest.mark.parametrize("header", ["id;file;title", "shelf;file;title"])
def test_an_edited_title_changes_the_evidence_and_reads_nothing(works, settle, held, picture, table, header):
    picture("a.png", 1)
    settle(table(header, "1;a.png;Saint Peter"))
    [id_] = held()
    report = settle(table(header, "1;a.png;Saint Jerome"))
    assert (report.changed, report.pictures_read) == (1, 0) and held() == {id_: ("Saint Jerome", "a.png")}
    assert works.show(id_).terms.query("reason == 'catalogue'")["concept"].tolist() == ["jerome"]


def test_a_corrected_image_cell_replaces_the_picture(works, settle, held, picture, table):
    folder = picture("wrong.png", 1).parent
    table("id;file;title", "1;wrong.png;Panel")
    settle(folder)
    works.review.accept("1", "peter")
    table("id;file;title", "1;right.png;Panel")
    assert settle(folder).skipped and held() == {"1": ("Panel", "wrong.png")}
    picture("right.png", 2)
    assert settle(folder).pictures_read == 1
    assert sorted(held().values()) == [("", "wrong.png"), ("Panel", "right.png")] and decided(works, "1") == ["peter"]


def test_another_catalogue_adds_pictures_and_its_blanks_erase_nothing(settle, held, picture, table):
    picture("front.png", 1), picture("back.png", 2)
    fronts = table("id;file;title", "1;front.png;Panel")
    for catalogue in (fronts, table("id;file;title", "1;back.png;", name="backs.csv"), fronts):
        settle(catalogue)
    assert held() == {"1": ("Panel", "front.png", "back.png")}


def test_two_catalogued_files_can_exchange_their_contents(works, settle, held, picture, table):
    picture("a.png", 1), picture("b.png", 2)
    catalogue = table("id;file", "1;a.png", "2;b.png")
    settle(catalogue)
    first = works.show("1").views[0].picture
    picture("a.png", 2), picture("b.png", 1)
    report = settle(catalogue)
    assert (report.skipped, report.pictures_read) == ([], 0)
    assert held() == {"1": ("", "a.png"), "2": ("", "b.png")} and works.show("2").views[0].picture == first


def test_a_work_is_found_by_its_accession_number_or_the_end_of_its_path(works, settle, picture, table):
    picture("north/1.png", 1), picture("south/1.png", 2)
    rows = "RP-F-00-44;Rijksmuseum;north/1.png", "7;Prado;south/1.png", "7;Louvre;"
    settle(table("Object Number;Museum;file", *rows))
    assert works._id("RP-F-00-44") == works._id("north\\1.png") == "Rijksmuseum/RP-F-00-44"
    for name in ("7", "1.png"):
        with pytest.raises(UsageError, match="could be 2"):
            works.show(name)


def test_an_export_saved_beside_the_pictures_is_no_catalogue(works, settle, held, picture):
    folder = picture("a.png", 1).parent
    settle(folder, collection="Prado")
    works.review.accept("a.png", "peter")
    for format in ("works", "csv"):
        works.export(format, folder / f"{format}.csv")
    assert settle(folder).changed == 0 and works.show("a.png").artwork.collection == "Prado"
    assert "Emile's own claims" in settle(folder / "works.csv").skipped[0].cause


def test_an_id_gets_its_collection_once(settle, held, table):
    settle(table("id;title", "1;Panel", "Prado/2;Frame"), collection="Prado")
    assert list(held()) == ["Prado/1", "Prado/2"]


def test_a_catalogue_names_the_copy_that_it_takes_over(settle, held, picture, table):
    settle(picture("scan 7.png", 1))
    picture("panel.png", 1)
    settle(table("id;file", "1;panel.png").parent)
    assert held() == {"1": ("", "panel.png")}
