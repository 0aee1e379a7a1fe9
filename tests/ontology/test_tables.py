import csv
import datetime
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from emile.ontology import tables
from emile.ontology.errors import InputError
from emile.ontology.tables import column_key, read_chunks, read_table, read_text

is_known = {"id", "title"}.__contains__
CLEAN = "id,title\n007,Pietà – study\n1939.10,NA\n"
ROWS = [{"id": "007", "title": "Pietà – study"}, {"id": "1939.10", "title": "NA"}]


@pytest.fixture
def table(tmp_path):
    def table(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return table


def test_column_key():
    assert [column_key(h) for h in ["", " Object Number ", "Anne\u0301e:"]] == ["", "object_number", "année"]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", " , "]),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", "\n,\n"]),
        "Works, by title\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("à", "a\u0300"),
        CLEAN.replace("1939", "id,title\n1939"),
        CLEAN.replace("study", "study,,"),
        CLEAN.rstrip(),
        CLEAN.replace("study", "study\0\u200b"),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_table_as_people_save_it(table, content):
    assert read_table(table(content), is_known).to_dict("records") == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(table):
    frame = read_table(table('My list\r\nid,title\r\n1,"two\r\nlines"\r\n\r\n2\r\n3,"Ecce" Homo 5"\r\n'), is_known)
    assert frame.title.to_dict() == {3: "two\nlines", 5: "", 6: 'Ecce Homo 5"'}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "no row near the top"),
        (b"id,title\n1,\x81\x8d\x8f\n", "not text"),
        ("id,title\n1,a,b\n", "row 2 has more cells"),
        ('id,title\n1,"a\n', "row 2 opens a quotation mark"),
        ("id,title\n1," + "a" * 200_000, "row 2 has a cell of more than"),
        (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(table, content, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read_table(table(content), is_known)


def test_an_open_quote_costs_only_its_own_row(table):
    error, frame = read_chunks(table('id,title\n1,"open\n2,b\n3,"c, d"\n4,e\n'), is_known)
    assert "row 2 opens" in str(error)
    assert frame.title.to_dict() == {3: "b", 4: "c, d", 5: "e"}


def test_chunks_join_up(table, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_ROWS", 2)
    path = table("id\n" + "".join(f"{n}\n" for n in range(5)))
    assert [len(chunk) for chunk in read_chunks(path, is_known)] == [2, 2, 1]
    assert read_table(path, is_known).id.to_dict() == {n + 2: str(n) for n in range(5)}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(table, encoding):
    text = "plain line\n" * 120_000 + "Dürer\n"
    assert read_text(table(text.encode(encoding))) == text


def test_a_workbook_gives_its_best_sheet_as_text(tmp_path):
    book = Workbook()
    book.active.append(["id"])
    sheet = book.create_sheet("Works")
    for row in [[], ["A list"], [None, "id", "title"], [None, "007", 1480], [None, 8, datetime.datetime(1950, 5, 3)]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    frame = read_table(tmp_path / "a.xlsx", is_known)
    assert frame[["id", "title"]].T.to_dict("list") == {4: ["007", "1480"], 5: ["8", "1950-05-03"]}


cells = st.text('ab0 ,;\t|"\néß€–', max_size=8).map(str.strip)


@given(
    st.lists(st.tuples(cells.filter(bool), cells), max_size=6),
    st.sampled_from(tables.SEPARATORS),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_is_written_is_read_back(tmp_path_factory, rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "title"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert list(read_table(path, is_known).itertuples(index=False, name=None)) == rows
