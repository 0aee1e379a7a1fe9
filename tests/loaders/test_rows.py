import pytest
from openpyxl import Workbook

from emile.ontology.values import Artwork


def test_a_row_becomes_an_artwork(loaded, write, tmp_path):
    path = write(
        "a.csv",
        "Object ID,Object Number,Title,Artist Display Name,Object Date,Tags,Iconclass,Medium,File name\n"
        '5,0042,"Noli me\ntangere",Titian,c. 1514,Christ|Garden; Tree,73 E 31,Oil,gone.jpg\n6,,Untitled,,,,,,\n',
    )
    (first, second), errors = loaded(path)
    subjects, fields = ("Christ", "Garden", "Tree", "73E31"), {"Object ID": "5", "Medium": "Oil"}
    assert first.artwork == Artwork("0042", "Noli me tangere", "Titian", "c. 1514", 1514, 1514, "", subjects, fields)
    assert (first.pictures[0].location, first.origin) == (str(tmp_path / "gone.jpg"), f"{path}, row 2")
    assert (second.artwork.id, second.pictures, errors) == ("", (), [])


def test_named_columns_outrank_the_usual_ones(loaded, write):
    path = write("a.csv", "Nr;Sujet;Title;Scan;file\n1;Pietà;Dr;a.jpg;b.jpg\n")
    (record,), _ = loaded(path, columns={"id": "nr", "title": "Sujet", "image": "Scan"}, collection="Ghent")
    assert record.artwork == Artwork("Ghent/1", "Pietà", collection="Ghent", fields={"Title": "Dr", "file": "b.jpg"})
    assert [picture.name for picture in record.pictures] == ["a.jpg"]


def test_a_further_row_of_a_work_keeps_its_collection(loaded, write):
    records, _ = loaded(write("a.csv", "id,museum,image\n1,Prado,a.jpg\n1,,b.jpg\n2,,c.jpg\n"))
    assert [record.artwork.id for record in records] == ["Prado/1", "Prado/1", "2"]


def test_stated_years_outrank_the_written_date(loaded, write):
    records, _ = loaded(write("a.csv", "title,date,BeginDate,EndDate\nA,c. 1500,1.495,1505\nB,1480s,0,0\n"))
    assert [(r.artwork.earliest, r.artwork.latest) for r in records] == [(1495, 1505), (1480, 1489)]


FILES = ["a.jpg", "1939.1.218.jpg", "Sub/Pie\u0301ta 1.JPG", "images/b.png", "x; y, z.jpg", "100%25.jpg"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("", []),
        ("N/A", []),
        ("./A.JPG", [0]),
        ("1939.1.218.jpg", [1]),
        ("1939.1.218", [1]),
        ("sub\\piéta 1.jpg", [2]),
        ("Sub/Pi%C3%A9ta%201.JPG", [2]),
        ("C:\\Users\\me\\Sub\\Piéta 1.jpg", [2]),
        ("file://{folder}/a.jpg", [0]),
        ("{folder}/a.jpg", [0]),
        ("b.png", [3]),
        ("x; y, z.jpg", [4]),
        ("100%25.jpg", [5]),
        ("a.jpg; images/b.png | a.jpg", [0, 3]),
        ("a.jpg, x; y, z.jpg", [0, 4]),
    ],
)
def test_image_cells(loaded, write, tmp_path, cell, expected):
    paths = [str(write(name, b"x")) for name in FILES]
    (record,), _ = loaded(write("a.csv", f'title,image\nA,"{cell.format(folder=tmp_path)}"\n'))
    assert [picture.location for picture in record.pictures] == [paths[n] for n in expected]


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("Image 1,Image 2", "a.jpg,b.jpg", ["a.jpg", "b.jpg"]),
        ("image_url,file", "http://example.org/c.jpg,a.jpg", ["a.jpg"]),
        ("image_url,file", "http://example.org/c.jpg,gone.jpg", ["http://example.org/c.jpg"]),
        (
            "image",
            '"http://example.org/1;v=2,3; http://example.org/2"',
            ["http://example.org/1;v=2,3", "http://example.org/2"],
        ),
        ("URL", "http://example.org/page", []),
        ("URL", "https://www.wga.hu/html/a/b/c.html", ["https://www.wga.hu/art/a/b/c.jpg"]),
        ("id", "A", ["a.jpg"]),
    ],
)
def test_which_column_gives_the_pictures(loaded, write, tmp_path, header, row, expected):
    write("a.jpg", b"x")
    (record,), _ = loaded(write("a.csv", f"title,{header}\nA,{row}\n"))
    assert [picture.location.removeprefix(f"{tmp_path}/") for picture in record.pictures] == expected


def test_a_bad_row_costs_only_itself(loaded, write):
    path = write("a.csv", "id,title\n1,A\n2,B, with a comma\n3,C\n")
    records, (error,) = loaded(path)
    assert [record.artwork.id for record in records] == ["1", "3"]
    assert error.startswith(f"{path}: row 3 has more cells")


def test_rows_that_are_not_works(loaded, write):
    records, (error,) = loaded(write("a.csv", "title,artist,height\n,,cm\nTotal,Anon,30\nTotal,,30\n"))
    assert [record.artwork.artist for record in records] == ["Anon"]
    assert error.endswith("row 2: has no id, title, artist or image")


def test_every_sheet_of_artworks_is_read(loaded, tmp_path):
    book = Workbook()
    for name, header in {"People": ["id", "name"], "Panels": ["id", "title"], "Prints": ["Titel", "Inv. Nr."]}.items():
        sheet = book.create_sheet(name)
        sheet.append(header)
        sheet.append([1, 2])
    book.save(tmp_path / "a.xlsx")
    records, errors = loaded(tmp_path / "a.xlsx")
    assert ([(r.artwork.id, r.artwork.title) for r in records], errors) == ([("1", "2"), ("2", "1")], [])
    assert records[1].origin.endswith("a.xlsx, sheet Prints, row 2")
